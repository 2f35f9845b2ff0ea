#include <warpsim/cli/views/explain/launch_table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include <warpsim/cli/views/explain/wording.hpp>
#include <warpsim/cli/views/format/text.hpp>

namespace warpsim::cli {
namespace {

using namespace validation;

constexpr size_t kAchievedColumn = 6;
constexpr size_t kCauseColumn = 8;
constexpr size_t kInputColumn = 9;

/// Launches of one kernel in one shape.
struct Group {
  const Explanation* longest = nullptr;
  uint64_t launches = 0;
  double ns = 0;
};

std::vector<Group> groupsByTime(const std::vector<Explanation>& explanations) {
  std::map<decltype(explanations[0].kind()), size_t> positions;
  std::vector<Group> groups;
  for (const Explanation& one : explanations) {
    const auto [known, isNew] = positions.try_emplace(one.kind(), groups.size());
    if (isNew) groups.push_back({&one});
    Group& group = groups[known->second];
    if (one.durationNs > group.longest->durationNs) group.longest = &one;
    group.launches += one.weight;
    group.ns += one.totalNs();
  }
  std::ranges::stable_sort(groups, std::greater(), &Group::ns);
  return groups;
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

/// The length of the folder that all inputs' paths start with.
size_t commonFolderOf(const std::vector<Group>& groups) {
  std::string_view common = groups.front().longest->source;
  for (const Group& group : groups) {
    common = {common.begin(), std::ranges::mismatch(common, group.longest->source).in1};
  }
  return common.rfind('/') + 1;
}

std::string legendOf(const Table& table, size_t rowsLeftOut) {
  const auto shows = [&](char mark, size_t column) {
    return std::ranges::any_of(table.rows,
                               [&](const auto& row) { return row[column].find(mark) != std::string::npos; });
  };
  std::string legend =
      "A row is a kernel in one shape, with the time of all its launches and the figures of the longest.";
  if (shows('?', kCauseColumn)) legend += " ? is undecided.";
  if (shows('!', kCauseColumn)) legend += " ! is an impossible reading.";
  if (shows('~', kAchievedColumn)) legend += " ~ is inferred, not measured.";
  if (rowsLeftOut > 0) legend += fmt::format(" Left out: {}.", counted(rowsLeftOut, "shorter row"));
  return legend;
}

}  // namespace

bool hasImpossibleReading(const Explanation& explanation) {
  return !explanation.findings.empty() && explanation.findings[0].severity == Severity::Impossible;
}

LaunchTable launchTable(const std::vector<Explanation>& explanations, size_t mostRows, size_t nameColumns) {
  const std::vector<Group> groups = groupsByTime(explanations);
  const size_t rows = std::min(groups.size(), mostRows);
  double all = 0;
  for (const Group& group : groups) all += group.ns;
  const bool oneInput = explanations.front().source == explanations.back().source;
  const size_t folder = commonFolderOf(groups);
  Table table{{"launch", "<kernel", "calls", "time", "share", "theor.", "achieved", "<matters",
               "<largest cause", "<input"}};
  for (const Group& group : std::span(groups).first(rows)) {
    const Explanation& one = *group.longest;
    const Matters matters = one.verdict.matters;
    table.add({std::to_string(one.launch), shortName(one.name, nameColumns),
               grouped(static_cast<double>(group.launches)), group.ns > 0 ? durationText(group.ns) : "",
               all > 0 ? fmt::format("{:.0f}%", 100 * group.ns / all) : "",
               one.theoreticalPct ? percentText(*one.theoreticalPct) : "", achievedText(one),
               matters == Matters::Unknown ? "" : std::string(nameOf(matters)), largestCauseText(one),
               oneInput ? "" : one.source.substr(folder)});
  }
  table.dropIfEmpty(kInputColumn);
  std::string legend = legendOf(table, groups.size() - rows);
  return {std::move(table), std::move(legend), groups.front().longest};
}

}  // namespace warpsim::cli
