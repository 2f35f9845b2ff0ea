// What follows from theoretical and achieved occupancy alone, where the input has no grid or names no GPU.
#pragma once

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

/// Adds findings on the theoretical occupancy and on the gap below it, and lists the gap's possible causes as
/// undecided.
void readBareFigures(const Facts& facts, Explanation& explanation);

}  // namespace warpsim::explain
