#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include <warpsim/cli/views/explain/explain_report.hpp>
#include <warpsim/cli/views/format/table.hpp>
#include <warpsim/cli/views/format/text.hpp>

namespace warpsim::cli {
namespace {

using namespace validation;

constexpr size_t kMostInFull = 3;
constexpr size_t kMostRows = 25;

/// Launches of one kernel in one shape.
struct Group {
  const Explanation* longest = nullptr;
  uint64_t launches = 0;
  double ns = 0;
};

std::vector<Group> groupsByTime(const std::vector<Explanation>& explanations) {
  std::map<std::tuple<std::string_view, std::string_view, uint64_t, uint64_t, uint64_t, bool>, size_t>
      positions;
  std::vector<Group> groups;
  for (const Explanation& one : explanations) {
    const Shape shape = one.shape.value_or(Shape());
    const auto [known, isNew] =
        positions.try_emplace({one.source, one.name, shape.grid.count(), shape.block.count(),
                               shape.sharedBytes(), one.failure.empty()},
                              groups.size());
    if (isNew) groups.push_back({&one});
    Group& group = groups[known->second];
    if (one.durationNs > group.longest->durationNs) group.longest = &one;
    group.launches += one.weight;
    group.ns += one.durationNs.value_or(0) * static_cast<double>(one.weight);
  }
  std::ranges::stable_sort(groups, std::greater(), &Group::ns);
  return groups;
}

bool hasImpossibleReading(const Explanation& explanation) {
  return !explanation.findings.empty() && explanation.findings[0].severity == Severity::Impossible;
}

std::string largestCauseText(const Explanation& explanation) {
  if (!explanation.failure.empty()) return "failed";
  const auto cause = std::ranges::find_if(explanation.causes,
                                          [](const Cause& any) { return any.id != CauseId::Unexplained; });
  std::string text = cause == explanation.causes.end() || std::abs(cause->points) < 0.5
                         ? ""
                         : fmt::format("{} {:+.0f}", nameOf(cause->id).label, cause->points);
  if (!text.empty() && isWorthDeciding(explanation) && explanation.achievedBasis == Basis::Measured)
    text += " ?";
  return hasImpossibleReading(explanation) ? text + " !" : text;
}

std::string achievedText(const Explanation& explanation) {
  if (!explanation.achievedPct) return "";
  return (explanation.achievedBasis == Basis::Inferred ? "~" : "") + percentText(*explanation.achievedPct);
}

std::string tableText(const std::vector<Group>& groups, size_t rows, size_t columns) {
  double all = 0;
  for (const Group& group : groups) all += group.ns;
  Table table{
      {"launch", "<kernel", "calls", "time", "share", "theor.", "achieved", "<matters", "<largest cause"}};
  for (const Group& group : std::span(groups).first(rows)) {
    const Explanation& one = *group.longest;
    const Matters matters = one.verdict.matters;
    table.add({std::to_string(one.launch), shortName(one.name, std::clamp<size_t>(columns, 104, 140) - 80),
               grouped(static_cast<double>(group.launches)), group.ns > 0 ? durationText(group.ns) : "",
               all > 0 ? fmt::format("{:.0f}%", 100 * group.ns / all) : "",
               one.theoreticalPct ? percentText(*one.theoreticalPct) : "", achievedText(one),
               matters == Matters::Unknown ? "" : std::string(kMattersNames[static_cast<size_t>(matters)]),
               largestCauseText(one)});
  }
  std::string legend = "A row is the longest of a kernel's launches in one shape.";
  const auto shows = [&](std::string_view mark, size_t column) {
    return std::ranges::any_of(table.rows,
                               [&](const auto& row) { return row[column].find(mark) != std::string::npos; });
  };
  if (shows("?", 8)) legend += " ? is undecided.";
  if (shows("!", 8)) legend += " ! is an impossible reading.";
  if (shows("~", 6)) legend += " ~ is inferred, not measured.";
  if (rows < groups.size())
    legend +=
        fmt::format(" {} shorter rows are left out.", grouped(static_cast<double>(groups.size() - rows)));
  return table.text() + "\n" +
         wrapped(legend + " --launch N explains one launch, and --details all.", columns);
}

/// Impossible readings must not hide among the launches that are not printed.
std::string impossibleText(const std::vector<Explanation>& explanations, size_t columns) {
  const auto first = std::ranges::find_if(explanations, hasImpossibleReading);
  if (first == explanations.end()) return "";
  const auto count = static_cast<uint64_t>(std::ranges::count_if(explanations, hasImpossibleReading));
  return wrapped(printable(fmt::format("{} of {} launches, the first being launch {}. {}", count,
                                       explanations.size(), first->launch, first->findings[0].text)),
                 columns, "Impossible: ");
}

/// What the inputs lack and what was approximated, each said once.
std::string remarksText(const ExplainReport& report, size_t columns) {
  constexpr size_t kMostRemarks = 12;
  std::set<std::string_view> said;
  std::string text;
  const auto say = [&](std::string_view lead, const std::string& remark) {
    if (said.size() < kMostRemarks && said.insert(remark).second)
      text += wrapped(printable(remark), columns, lead);
  };
  for (const Explanation& one : report.explanations) {
    for (const std::string& remark : one.missing) say("Missing: ", remark);
  }
  for (const std::string& remark : report.notes) say("Note: ", remark);
  for (const Explanation& one : report.explanations) {
    if (one.simulated) continue;  // A replay's notes stand with its launch.
    for (const std::string& remark : one.notes) say("Note: ", remark);
  }
  return text.empty() ? text : "\n" + text;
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
    const std::vector<Group> groups = groupsByTime(explanations);
    text = tableText(groups, details ? groups.size() : std::min(groups.size(), kMostRows), columns) +
           impossibleText(explanations, columns);
    if (!details) addInFull(*groups[0].longest);
  }
  if (details || explanations.size() <= kMostInFull) std::ranges::for_each(explanations, addInFull);
  return text + remarksText(report, columns);
}

}  // namespace warpsim::cli
