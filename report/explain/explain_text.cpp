#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include <warpsim/report/explain/explain_report.hpp>
#include <warpsim/report/explain/launch_table.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

using namespace explain;
using namespace validation;

constexpr size_t kMostInFull = 3;
constexpr size_t kMostRows = 25;

/// Names the launches with impossible readings, which must not hide among those that are not printed.
std::string impossibleText(const std::vector<Explanation>& explanations, size_t columns) {
  const auto first = std::ranges::find_if(explanations, hasImpossibleReading);
  if (first == explanations.end()) return "";
  const auto count = static_cast<uint64_t>(std::ranges::count_if(explanations, hasImpossibleReading));
  return wrapped(printable(fmt::format("{} of {} launches, the first being launch {}. {}", count,
                                       explanations.size(), first->launch, first->findings[0].text)),
                 columns, "Impossible: ");
}

/// What the inputs lack and what was approximated, each said once.
std::string remarksText(const ExplainReport& report, bool details, size_t columns) {
  constexpr size_t kMostRemarks = 12;
  std::set<std::string_view> said;
  std::string text;
  const auto say = [&](std::string_view lead, const std::string& remark) {
    if (said.insert(remark).second && (details || said.size() <= kMostRemarks))
      text += wrapped(printable(remark), columns, lead);
  };
  for (const std::string& remark : report.notes) say("Note: ", remark);
  for (const Explanation& one : report.explanations) {
    for (const std::string& remark : one.missing) say("Missing: ", remark);
  }
  for (const Explanation& one : report.explanations) {
    if (one.simulated) continue;  // A replay's notes stand with its launch.
    for (const std::string& remark : one.notes) say("Note: ", remark);
  }
  if (!details && said.size() > kMostRemarks)
    text += fmt::format("--details gives {}.\n", counted(said.size() - kMostRemarks, "more remark"));
  return text.empty() ? text : "\n" + text;
}

/// Launches of one shape need not do the same work, so the one that is shown comes with their range.
std::string rangeText(const LaunchGroup& group, const Explanation& typical, size_t columns) {
  if (group.longestNs <= group.shortestNs) return "";
  return wrapped(fmt::format("Launch {} is the median of the first row's {}, which take from {} to {}.",
                             typical.launch, counted(group.launches, "call"), durationText(group.shortestNs),
                             durationText(group.longestNs)),
                 columns);
}

}  // namespace

std::string explainText(const ExplainReport& report, bool details, size_t columns) {
  const std::vector<Explanation>& explanations = report.explanations;
  std::string text;
  std::string_view source;
  const auto addInFull = [&](const Explanation& one) {
    if (!text.empty()) text += "\n";
    if (report.inputs.size() > 1 && std::exchange(source, one.source) != one.source)
      text += fmt::format("In {}:\n", printable(one.source));
    text += explanationText(one, details, columns);
  };
  if (explanations.size() > kMostInFull) {
    const size_t nameColumns = std::clamp<size_t>(columns, 104, 140) - 80;
    const auto [table, legend, first] =
        launchTable(explanations, details ? explanations.size() : kMostRows, nameColumns);
    text = table.text() + "\n" +
           wrapped(legend + " --launch N explains one launch, and --details all.", columns) +
           impossibleText(explanations, columns);
    if (!details) {
      text += rangeText(first, explanations[first.typical], columns);
      addInFull(explanations[first.typical]);
    }
  }
  if (details || explanations.size() <= kMostInFull) std::ranges::for_each(explanations, addInFull);
  return text + remarksText(report, details, columns);
}

}  // namespace warpsim::report
