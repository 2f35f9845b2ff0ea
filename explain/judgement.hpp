// The words of an explanation, from its facts.
#pragma once

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

/// Sets the figures, the limits, the verdict, the findings, the causes' texts and the advice.
void judge(const Facts& facts, Explanation& explanation);

}  // namespace warpsim::explain
