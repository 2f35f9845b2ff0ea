// Whether more resident warps could make a launch faster.
#pragma once

#include <warpsim/validation/explain/facts.hpp>

namespace warpsim::validation {

Verdict verdictOn(const Facts& facts);

}  // namespace warpsim::validation
