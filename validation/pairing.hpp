// Finds each traced launch among the launches that a profiler measured in another run.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <warpsim/traces/trace.hpp>
#include <warpsim/validation/profiles/measured.hpp>

namespace warpsim::validation {

struct Pairing {
  /// For each traced launch, its index among the measured ones.
  std::vector<std::optional<size_t>> measuredIndex;
  /// Why some have none, and what to do about it. Empty if all are paired.
  std::string message;
  /// For each traced launch that is paired, the indexes of the later launches that it stands for.
  std::vector<std::vector<size_t>> repeatIndexes;
};

/// Pairs by name, shape and occurrence. Where the two runs launched a kernel in one shape a different number
/// of times, none of those launches is paired. So pass all of a capture's launches, and select afterwards.
/// A capture that lacks launches, as it was `interrupted` or its numbers have gaps, is paired by number if
/// each of its launches agrees with the measured one in that place.
Pairing pairLaunches(std::span<const traces::Launch> traced, std::span<const MeasuredLaunch> measured,
                     bool interrupted = false);

}  // namespace warpsim::validation
