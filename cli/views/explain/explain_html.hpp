#pragma once

#include <optional>
#include <string>
#include <vector>

#include <warpsim/sim/observers/timeline.hpp>
#include <warpsim/validation/explain/explanation.hpp>

namespace warpsim::cli {

/// One launch's part of the page.
std::string explanationHtml(const validation::Explanation& explanation,
                            const std::optional<sim::Timeline>& timeline);

/// A table of the launches at these positions.
std::string launchesHtml(const std::vector<validation::Explanation>& explanations,
                         const std::vector<size_t>& positions);

}  // namespace warpsim::cli
