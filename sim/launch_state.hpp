#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/sim/approximations.hpp>
#include <warpsim/sim/arena.hpp>
#include <warpsim/sim/chip.hpp>
#include <warpsim/sim/code.hpp>
#include <warpsim/sim/front_end.hpp>
#include <warpsim/sim/memory/l2.hpp>
#include <warpsim/sim/signals.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::sim {

/// What all SMs share during one replay.
struct LaunchState {
  LaunchState(const arch::Gpu& gpuToUse, const traces::Trace& traceToRun, Chip& itsChip, L2Contents& contents,
              bool useControlBits);

  const arch::Gpu& gpu;
  const traces::Trace& trace;
  Chip& chip;
  Arena arena;
  Code code;
  L2 l2;
  CodeOnChip codeOnChip;
  Footprints footprints;
  Signals globalSignals;
  /// The stalls that the issue loop does not count in the Op itself.
  std::vector<InstructionProfile> profiles;
  MemoryTraffic traffic;
  UnmodelledEvents unmodelled;
  uint64_t passedOver = 0;  ///< Times that an eligible warp was not the one chosen.
  uint64_t drainWithoutInstructions = 0;
  uint64_t loadedTensorLines = 0;
  uint64_t storedTensorLines = 0;
  Cycle floor = 0;  ///< The start of the chip's window.
};

}  // namespace warpsim::sim
