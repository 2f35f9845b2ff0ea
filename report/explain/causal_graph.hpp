#pragma once

#include <warpsim/explain/explanation.hpp>
#include <warpsim/report/format/dot.hpp>

namespace warpsim::report {

/// Draws the chain from the launch's resources through their limits to the theoretical occupancy, and on
/// through the causes to the counters.
void addCausalGraph(DotGraph& graph, const explain::Explanation& explanation);

}  // namespace warpsim::report
