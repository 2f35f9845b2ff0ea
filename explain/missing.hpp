// What a profile lacks for a whole explanation, and how to get it.
#pragma once

#include <string_view>

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

/// The command that counts achieved occupancy, for a user of this profiler.
std::string_view counterCommand(validation::Profiler profiler);

/// Adds to `explanation.missing`.
void listWhatIsMissing(const Facts& facts, Explanation& explanation);

}  // namespace warpsim::explain
