// How many registers each operand of an opcode spans. SASS names only the first.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace warpsim::traces {

struct OperandWidths {
  uint32_t destination = 1;
  std::array<uint32_t, 4> sources{1, 1, 1, 1};  ///< By position; the last stands for all later ones.
  uint32_t address = 1;
  bool takesAddress = false;

  uint32_t source(size_t position) const { return sources[std::min(position, sources.size() - 1)]; }
};

OperandWidths operandWidths(std::string_view opcode);

}  // namespace warpsim::traces
