#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <warpsim/traces/chunk.hpp>
#include <warpsim/traces/description/expression.hpp>

namespace warpsim::traces::description {

/// An index, split so that a loop over it can become a stride.
struct Address {
  Address(Expression formula, uint64_t start, uint32_t width, Space where);

  Expression index;
  uint64_t base;
  uint32_t bytes;
  Space space;
  std::vector<Expression::Term> ofWarp;  ///< In bytes, as are the next two.
  std::vector<Expression::Term> ofLane;
  std::array<uint64_t, Step::kMaxLoopDepth> strides{};
  uint32_t irregularLoops = 0;  ///< The loops from this depth on enter only through their strides.

  uint64_t sum(const std::vector<Expression::Term>& terms, const Values& values) const;
};

}  // namespace warpsim::traces::description
