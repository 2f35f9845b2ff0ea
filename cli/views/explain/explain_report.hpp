// What `warpsim explain` prints.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <warpsim/cli/views/format/json.hpp>
#include <warpsim/validation/explain/explanation.hpp>

namespace warpsim::cli {

struct ExplainReport {
  std::vector<Json> inputs;  ///< Paths and hashes.
  std::vector<std::string> notes;
  std::vector<validation::Explanation> explanations;  ///< Input by input, in launch order.
};

/// A few launches in full; of more, a table by time and the longest in full. `details` prints all of
/// everything.
std::string explainText(const ExplainReport& report, bool details, size_t columns);

/// The causes are undecided, and large enough for that to matter.
bool isWorthDeciding(const validation::Explanation& explanation);

/// One launch. What its input lacks is left to explainText, which says it once for all launches.
std::string explanationText(const validation::Explanation& explanation, bool details, size_t columns);

std::string explainJson(const ExplainReport& report);

}  // namespace warpsim::cli
