#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <warpsim/traces/chunk.hpp>
#include <warpsim/traces/description/expression.hpp>

namespace warpsim::traces::description {

/// The lowest and the highest of some offsets into an array, in bytes. As constructed, it has none.
struct Extent {
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;

  bool empty() const { return lowest > highest; }
  void cover(Extent other) { *this = {std::min(lowest, other.lowest), std::max(highest, other.highest)}; }
};

/// What the lanes' own variables add to an address.
struct LanePlaces {
  int64_t first = 0;  ///< For the lowest lane.
  Extent extent;
};

/// An index, split so that a loop over it can become a stride.
struct Address {
  /// Global arrays lie this far apart at least, and each may reach a quarter of that below its start.
  static constexpr int64_t kArrayBytes = int64_t{1} << 38;

  Address(Expression formula, std::string name, uint64_t start, uint32_t width, Space where);

  Expression index;
  std::string array;
  uint64_t base;
  uint32_t bytes;
  Space space;
  std::vector<Expression::Term> ofWarp;  ///< In bytes, as are the next two.
  std::vector<Expression::Term> ofLane;
  std::array<int64_t, Step::kMaxLoopDepth> strides{};
  uint32_t irregularLoops = 0;  ///< The loops from this depth on enter only through their strides.

  int64_t sum(const std::vector<Expression::Term>& terms, const Values& values) const;
  /// `extent` must not be empty.
  Extent shifted(Extent extent, int64_t shift) const {
    return {index.add(extent.lowest, shift), index.add(extent.highest, shift)};
  }
  /// `offsets` gets each lane's distance from the first.
  LanePlaces placeLanes(const Values& values, const ActiveLanes& lanes, LaneValues& offsets) const;
};

}  // namespace warpsim::traces::description
