#include <warpsim/report/explain/launch_table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <warpsim/report/explain/wording.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

using namespace explain;
using namespace validation;

constexpr size_t kLaunchColumn = 0;
constexpr size_t kAchievedColumn = 6;
constexpr size_t kCauseColumn = 8;
constexpr size_t kInputColumn = 9;

/// Whether its figures come with a warning that the table has no room for.
bool isMarked(const Explanation& explanation) {
  constexpr std::array<std::string_view, 3> kWarnings = {"model_error", "what_if", "guessed_sm_count"};
  return explanation.approximate || std::ranges::any_of(explanation.findings, [&](const Finding& finding) {
           return std::ranges::count(kWarnings, finding.id) != 0;
         });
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
size_t commonFolderOf(const std::vector<Explanation>& explanations) {
  std::string_view common = explanations.front().source;
  for (const Explanation& one : explanations) {
    common = {common.begin(), std::ranges::mismatch(common, one.source).in1};
  }
  return common.rfind('/') + 1;
}

std::string legendOf(const Table& table, size_t rowsLeftOut) {
  const auto shows = [&](char mark, size_t column) {
    return std::ranges::any_of(table.rows,
                               [&](const auto& row) { return row[column].find(mark) != std::string::npos; });
  };
  std::string legend =
      "A row is a kernel in one shape, with the time of all its launches and the figures of the median one.";
  if (shows('*', kLaunchColumn)) legend += " * has a warning, which its explanation gives.";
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
  const std::vector<LaunchGroup> groups = groupsByTime(explanations);
  const size_t rows = std::min(groups.size(), mostRows);
  double all = 0;
  for (const LaunchGroup& group : groups) all += group.totalNs;
  const bool oneInput = explanations.front().source == explanations.back().source;
  const size_t folder = commonFolderOf(explanations);
  Table table{{"launch", "<kernel", "calls", "time", "share", "theor.", "achieved", "<matters",
               "<largest cause", "<input"}};
  for (const LaunchGroup& group : std::span(groups).first(rows)) {
    const Explanation& one = explanations[group.typical];
    const Matters matters = one.verdict.matters;
    table.add({fmt::format("{}{}", isMarked(one) ? "*" : "", one.launch), shortName(one.name, nameColumns),
               grouped(static_cast<double>(group.launches)),
               group.totalNs > 0 ? durationText(group.totalNs) : "",
               all > 0 ? fmt::format("{:.0f}%", 100 * group.totalNs / all) : "",
               one.theoreticalPct ? percentText(*one.theoreticalPct) : "", achievedText(one),
               matters == Matters::Unknown ? "" : std::string(nameOf(matters)), largestCauseText(one),
               oneInput ? "" : one.source.substr(folder)});
  }
  table.dropIfEmpty(kInputColumn);
  std::string legend = legendOf(table, groups.size() - rows);
  return {std::move(table), std::move(legend), groups.front()};
}

}  // namespace warpsim::report
