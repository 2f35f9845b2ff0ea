// The files that explain's --html, --dot, --svg and --timeline write.
#pragma once

#include <string>
#include <vector>

#include <warpsim/explain/explanation.hpp>
#include <warpsim/report/explain/recordings.hpp>

namespace warpsim::report {

/// `notes` are of the inputs as a whole.
std::string explanationPage(const std::vector<explain::Explanation>& explanations,
                            const Recordings& recordings, const std::vector<std::string>& notes = {});

/// Each pictured launch's causal graph and, where its program is known, its control flow.
std::string explanationDot(const std::vector<explain::Explanation>& explanations);
/// Throws an Error that says what to do, if Graphviz's dot is not installed.
void requireGraphviz();
std::string explanationSvg(const std::vector<explain::Explanation>& explanations);

/// In the Trace Event format, which Perfetto opens.
std::string explanationTimeline(const std::vector<explain::Explanation>& explanations,
                                const Recordings& recordings);

}  // namespace warpsim::report
