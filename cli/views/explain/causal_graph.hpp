#pragma once

#include <warpsim/cli/views/format/dot.hpp>
#include <warpsim/validation/explain/explanation.hpp>

namespace warpsim::cli {

/// From the launch's resources through their limits to the ceiling, and through the causes to the counters.
void addCausalGraph(DotGraph& graph, const validation::Explanation& explanation);

}  // namespace warpsim::cli
