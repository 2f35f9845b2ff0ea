// What to change in a launch. The advice has no figures until changed_replays.cpp has replayed it.
#pragma once

#include <vector>

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

/// Needs facts.hasCeiling. Where the verdict leaves nothing to gain, it gives only advice that a replay can
/// test.
std::vector<Advice> adviceFor(const Facts& facts, const Verdict& verdict);

}  // namespace warpsim::explain
