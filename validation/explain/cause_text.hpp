// What happens in a launch under each cause, in one clause.
#pragma once

#include <string>

#include <warpsim/validation/explain/facts.hpp>

namespace warpsim::validation {

std::string causeText(const Facts& facts, CauseId id);

}  // namespace warpsim::validation
