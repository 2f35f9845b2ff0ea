// Why a replay's figures may mislead: a what-if that would change the trace, a GPU that was never checked, or
// counters beside it that were read otherwise.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <warpsim/validation/input.hpp>
#include <warpsim/validation/replayed.hpp>
#include <warpsim/validation/scenario.hpp>

namespace warpsim::validation {

/// The GPU that the input was recorded on, if it names one that warpsim knows.
std::optional<arch::Gpu> recordedGpu(const Input& input);

/// Why the replay under `scenario` of a launch recorded with `shape` cannot be trusted, a sentence each.
std::vector<std::string> whatIfCaveats(const std::optional<arch::Gpu>& recorded, const Shape& shape,
                                       const Scenario& scenario);

/// Says so if no hardware was held against the times of this scenario's GPU.
std::optional<std::string> evidenceCaveat(const Scenario& scenario);

/// Says so if a description changes its own GPU, while `gpu`, as scenarioFor takes it, names another.
std::optional<std::string> droppedSettingsCaveat(const Input& input, const std::optional<std::string>& gpu);

/// Says so if the counters were read at locked or throttled clocks, which this scenario does not share.
std::optional<std::string> clockCaveat(const Input& input, const Scenario& scenario);

/// How a replay differs from the run that the input's counters are of, a sentence each.
std::vector<std::string> unlikeCountersCaveats(const Input& input, const Scenario& scenario, L2Start l2);

}  // namespace warpsim::validation
