// What happens in a launch under each cause, in one clause.
#pragma once

#include <string>

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

std::string causeText(const Facts& facts, CauseId id);

}  // namespace warpsim::explain
