#pragma once

#include <string>

#include <warpsim/explain/explanation.hpp>
#include <warpsim/sim/observers/timeline.hpp>

namespace warpsim::report {

/// One launch's part of the page. Without a timeline it has no pictures over time.
std::string explanationHtml(const explain::Explanation& explanation, const sim::Timeline* timeline);

}  // namespace warpsim::report
