#pragma once

#include <string>

#include <warpsim/sim/observers/timeline.hpp>
#include <warpsim/validation/explain/explanation.hpp>

namespace warpsim::cli {

/// One launch's part of the page. Without a timeline it has no pictures over time.
std::string explanationHtml(const validation::Explanation& explanation, const sim::Timeline* timeline);

}  // namespace warpsim::cli
