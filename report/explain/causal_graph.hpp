#pragma once

#include <warpsim/explain/explanation.hpp>
#include <warpsim/report/format/dot.hpp>

namespace warpsim::report {

/// From the launch's resources through their limits to the ceiling, and through the causes to the counters.
void addCausalGraph(DotGraph& graph, const explain::Explanation& explanation);

}  // namespace warpsim::report
