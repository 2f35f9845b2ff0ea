// The files that explain's --html, --dot, --svg and --timeline write.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <warpsim/validation/explain/explanation.hpp>

namespace warpsim::cli {

/// Pictures are drawn of this many launches at most: those that take longest.
inline constexpr size_t kMostPictured = 12;

/// Positions of the launches that get pictures, longest first.
std::vector<size_t> picturedLaunches(const std::vector<validation::Explanation>& explanations);

std::string explanationPage(const std::vector<validation::Explanation>& explanations, unsigned jobs);

/// Each pictured launch's causal graph and, where its program is known, its control flow.
std::string explanationDot(const std::vector<validation::Explanation>& explanations);
/// Needs Graphviz's dot.
std::string explanationSvg(const std::vector<validation::Explanation>& explanations);

/// In the Trace Event format, which Perfetto opens.
std::string explanationTimeline(const std::vector<validation::Explanation>& explanations, unsigned jobs);

}  // namespace warpsim::cli
