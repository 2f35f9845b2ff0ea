// Fills in an explanation from the facts, in the same way for a trace and for a profile.
#pragma once

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

/// Sets the figures, the limits, the verdict, the findings, the causes' texts and the advice.
void judge(const Facts& facts, Explanation& explanation);

}  // namespace warpsim::explain
