// What to change. Only a replay says what a change would gain (changed_replays.cpp); this gives directions.
#pragma once

#include <vector>

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

/// Needs a ceiling. Where the verdict leaves nothing to gain, only advice that a replay can test is given.
std::vector<Advice> adviceFor(const Facts& facts, const Verdict& verdict);

}  // namespace warpsim::explain
