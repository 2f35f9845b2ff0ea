// Which of a scheduler's pipes an instruction takes, and for how long.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <warpsim/sim/decode/code.hpp>

namespace warpsim::sim {

/// The fields of Op that have these names.
struct PipeUse {
  Unit unit = kNoUnit;
  uint16_t interval = 1;
  uint16_t latency = 0;
  uint8_t freeze = 0;
  bool sharesMultiplier = false;
};

/// Unset for work that takes no pipe, such as a memory access.
std::optional<PipeUse> pipeUseOf(traces::Work work, std::string_view opcode, const arch::Timing& timing);

}  // namespace warpsim::sim
