// What `warpsim explain` prints.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <warpsim/explain/explanation.hpp>
#include <warpsim/report/format/json.hpp>

namespace warpsim::report {

struct ExplainReport {
  std::vector<Json> inputs;  ///< Paths and hashes.
  std::vector<std::string> notes;
  std::vector<explain::Explanation> explanations;  ///< Input by input, in launch order.
};

/// Up to a few launches in full. More become a table by time, with only its first row in full. `details`
/// prints every launch, with all of its findings.
std::string explainText(const ExplainReport& report, bool details, size_t columns);

/// One launch. What its input lacks is left to explainText, which says it once for all launches.
std::string explanationText(const explain::Explanation& explanation, bool details, size_t columns);

/// Hands the JSON over in pieces, so that the whole need never be in memory.
void writeExplainJson(const ExplainReport& report, const std::function<void(std::string_view)>& write);

}  // namespace warpsim::report
