// Where in a program warps wait, and where they exit early.
#pragma once

#include <warpsim/explain/explanation.hpp>

namespace warpsim::explain {

uint64_t cyclesOf(const sim::StallCycles& stalls);

/// The instruction at `index`, as a place where warps wait.
HotSpot waitAt(const traces::Program& program, uint32_t index, const sim::StallCycles& stalls,
               double sharePct);

/// Sets `waits`, `lines` and `earlyExits` from `program` and `instructions`.
void findHotSpots(Explanation& explanation);

}  // namespace warpsim::explain
