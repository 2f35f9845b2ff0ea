// What a launch's warps wait for.
#pragma once

#include <warpsim/explain/explanation.hpp>
#include <warpsim/validation/profiles/measured.hpp>

namespace warpsim::explain {

// Both set the stall reasons, and the draining share beside them.
void setStalls(Explanation& explanation, const sim::StallCycles& simulated);
void setStalls(Explanation& explanation, const validation::MeasuredLaunch& measured);

}  // namespace warpsim::explain
