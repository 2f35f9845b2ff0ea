// What a profile lacks for a whole explanation, and how to get it.
#pragma once

#include <string_view>

#include <warpsim/validation/explain/facts.hpp>

namespace warpsim::validation {

/// The command that counts achieved occupancy, for a user of this profiler.
std::string_view counterCommand(Profiler profiler);

/// Adds to `explanation.missing`.
void listWhatIsMissing(const Facts& facts, Explanation& explanation);

}  // namespace warpsim::validation
