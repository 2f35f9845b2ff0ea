// A trace fixes what the program and its compiler decided. These are the what-ifs that would change that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <warpsim/validation/input.hpp>
#include <warpsim/validation/scenario.hpp>

namespace warpsim::validation {

/// The GPU that the input was recorded on, if it names one that warpsim knows.
std::optional<arch::Gpu> recordedGpu(const Input& input);

/// Why the replay under `scenario` of a launch recorded with `shape` cannot be trusted, a sentence each.
std::vector<std::string> whatIfCaveats(const std::optional<arch::Gpu>& recorded, const Shape& shape,
                                       const Scenario& scenario);

}  // namespace warpsim::validation
