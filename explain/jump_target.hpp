// Where a jump goes.
#pragma once

#include <cstdint>
#include <optional>

#include <warpsim/base/text.hpp>
#include <warpsim/traces/program.hpp>

namespace warpsim::explain {

/// The address that ends its operands, if one does.
inline std::optional<uint64_t> jumpTarget(const traces::Instruction& jump) {
  const size_t at = jump.operands.rfind("0x");
  return at == std::string::npos ? std::nullopt : parseCount(std::string_view(jump.operands).substr(at));
}

}  // namespace warpsim::explain
