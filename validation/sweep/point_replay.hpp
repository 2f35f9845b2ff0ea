#pragma once

#include <vector>

#include <warpsim/validation/replayed.hpp>
#include <warpsim/validation/sweep/outcome.hpp>

namespace warpsim::validation {

/// One outcome for each of the input's launches. A scenario that makes no sense is every launch's failure.
std::vector<SweepOutcome> replayPoint(const Input& input, const Scenario& scenario, ReplayOptions options);

}  // namespace warpsim::validation
