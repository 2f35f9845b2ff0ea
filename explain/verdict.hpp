// Whether more resident warps could make a launch faster.
#pragma once

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

Verdict verdictOn(const Facts& facts);

}  // namespace warpsim::explain
