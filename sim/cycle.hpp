#pragma once

#include <cstdint>

namespace warpsim::sim {

/// SM cycles. The first block starts at 0.
using Cycle = int64_t;

inline constexpr Cycle kNever = Cycle{1} << 60;
/// A replay that gets this far stops. The bits above are free for a warp's scoreboard to count in.
inline constexpr Cycle kLastCycle = Cycle{1} << 42;

/// An SM's schedulers, and the SMs of a cluster, take turns in steps of this many cycles: about a trip to
/// shared memory, the quickest way in which they affect each other. Steps are aligned, so that windows do not
/// move them.
inline constexpr Cycle kStepCycles = 32;

constexpr Cycle endOfStep(Cycle cycle) { return (cycle | (kStepCycles - 1)) + 1; }

}  // namespace warpsim::sim
