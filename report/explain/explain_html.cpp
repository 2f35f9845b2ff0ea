#include <warpsim/report/explain/explain_html.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <warpsim/report/explain/staircase_figures.hpp>
#include <warpsim/report/explain/timeline_figures.hpp>
#include <warpsim/report/explain/wording.hpp>
#include <warpsim/report/format/chart.hpp>
#include <warpsim/report/format/html.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/report/launch_text.hpp>

namespace warpsim::report {
namespace {

using explain::Explanation;
using explain::Severity;
using validation::Cause;
using validation::CauseId;
using validation::FigureUnit;

std::string causeLabel(const Cause& cause) { return std::string(nameOf(cause.id).label); }

std::string titled(std::string_view title, Table table) {
  for (size_t column = table.headings.size(); column-- > 1;) table.dropIfEmpty(column);
  return table.rows.empty() ? "" : htmlText("h3", title) + htmlTable(table);
}

std::string headlines(const Explanation& explanation) {
  std::vector<Headline> figures;
  if (explanation.theoreticalPct)
    figures.push_back({percentText(*explanation.theoreticalPct), "theoretical occupancy"});
  if (explanation.achievedPct) {
    figures.push_back({percentText(*explanation.achievedPct),
                       fmt::format("achieved, {}", nameOf(explanation.achievedBasis))});
  }
  if (explanation.blocksPerSm) figures.push_back({std::to_string(*explanation.blocksPerSm), "blocks per SM"});
  if (explanation.durationNs) {
    const bool simulated = explanation.achievedBasis == validation::Basis::Simulated;
    figures.push_back(
        {durationText(*explanation.durationNs), simulated ? "duration, simulated" : "duration"});
  }
  if (explanation.weight > 1) figures.push_back({std::to_string(explanation.weight), "launches like it"});
  if (explanation.gpu) figures.push_back({explanation.gpu->name, smsText(explanation)});
  return htmlHeadlines(figures);
}

std::string waterfallFigure(const Explanation& explanation) {
  if (!explanation.theoreticalPct) return "";
  double level = *explanation.theoreticalPct;
  std::vector<Bar> bars = {{"all warp slots", 0, 100, "100%", "grey"}};
  std::vector<std::string> binding;
  for (const auto& limit : explanation.limits) {
    if (limit.binds) binding.push_back(inWords(limit.id));
  }
  if (level < 100) {
    bars.push_back({binding.size() == 1 ? "limit of " + binding.front() : "limits", 100, level,
                    fmt::format("{:+.1f}", level - 100), "orange",
                    binding.empty() ? "" : fmt::format("limited by {}", fmt::join(binding, " and "))});
  }
  bars.push_back({"theoretical", 0, level, percentText(level)});
  for (const Cause& cause : explanation.causes) {
    const char* colour = cause.id == CauseId::Unexplained ? "grey" : cause.points < 0 ? "red" : "green";
    if (isWorthShowing(cause))
      bars.push_back(
          {causeLabel(cause), level, level + cause.points, pointsText(cause.points), colour, cause.text});
    level += cause.points;
  }
  if (const auto achieved = explanation.achievedPct)
    bars.push_back({"achieved", 0, *achieved, percentText(*achieved)});
  return htmlFigure("From all slots to the counter", barChart({"occupancy, %"}, bars));
}

std::string stallsFigure(const Explanation& explanation) {
  std::vector<Bar> bars;
  for (const auto& [reason, sharePct] : explanation.stalls) {
    if (sharePct >= 0.5)
      bars.push_back({reason, 0, sharePct, percentText(sharePct), reason == "drain" ? "orange" : "blue",
                      stallWords(reason)});
  }
  if (bars.empty()) return "";
  return htmlFigure(fmt::format("What warps wait for ({})", nameOf(explanation.stallBasis)),
                    barChart({"share of warp-cycles, %"}, bars));
}

std::string causesHtml(const Explanation& explanation) {
  Table table{{"<cause", "points", "<basis", "<what happens"}};
  for (const Cause& cause : explanation.causes) {
    if (isWorthShowing(cause))
      table.add({causeLabel(cause), pointsText(cause.points), std::string(nameOf(cause.basis)), cause.text});
  }
  std::vector<std::string> remarks;
  if (explanation.undecided) remarks.push_back(undecidedText(*explanation.undecided));
  for (const auto& aside : explanation.asides) {
    if (isNotable(aside)) remarks.push_back(aside.text);
  }
  return titled("Causes", table) + htmlList(remarks);
}

std::string findingsHtml(const Explanation& explanation, Severity severity) {
  std::vector<std::string> texts;
  for (const auto& finding : explanation.findings) {
    if (finding.severity == severity && !finding.restatesCause) texts.push_back(finding.text);
  }
  return htmlList(texts, severity == Severity::Note ? "" : "warning");
}

Table adviceTable(const Explanation& explanation, bool worthIt) {
  Table table{{"<change", "theoretical", "achieved", "time", "<basis", "<caveat"}};
  for (const auto& advice : explanation.advice) {
    if (savesNoTime(advice) == worthIt) continue;
    table.add({advice.change, advice.shape == explanation.shape ? "" : percentText(advice.theoreticalPct),
               figureText(advice.achievedPct, FigureUnit::Percent),
               advice.timeChangePct ? pointsText(*advice.timeChangePct) + "%" : "",
               advice.checked ? "simulated" : "", advice.caveat});
  }
  return table;
}

Table hotSpotTable(const std::vector<explain::HotSpot>& spots) {
  Table table{{"share", "<instruction", "<reason", "<source"}};
  for (const auto& spot : spots) {
    table.add({percentText(spot.sharePct),
               spot.instruction ? fmt::format("{:04x} {}", spot.pc, spot.text) : "", spot.stall,
               placeOf(spot)});
  }
  return table;
}

}  // namespace

std::string explanationHtml(const Explanation& explanation, const sim::Timeline* timeline) {
  std::string html;
  if (shortName(explanation.name) != explanation.name) html += htmlText("p", explanation.name, "name");
  html += htmlText(
      "p", (explanation.shape ? shapeText(*explanation.shape) + ", from " : "From ") + explanation.source,
      "note");
  html += htmlText("p", explanation.verdict.text, "lead") + htmlText("p", explanation.failure, "warning");
  html += findingsHtml(explanation, Severity::Impossible) + headlines(explanation) +
          findingsHtml(explanation, Severity::Caution) +
          htmlList(explanation.notes, explanation.simulated ? "warning" : "note");

  std::string figures = waterfallFigure(explanation);
  const bool drawn = timeline && timeline->bins() > 0;
  if (drawn)
    figures += warpsOverTimeFigure(*timeline) + smMapFigure(*timeline) + blocksOfOneSmFigure(*timeline);
  html += htmlFigures(figures);
  if (drawn && std::ranges::count(explanation.causes, validation::Basis::Inferred, &Cause::basis) > 0) {
    html += htmlText("p",
                     "The pictures over time show a model fitted to the profile's totals, and perhaps scaled "
                     "down. They are no record of the launch.",
                     "note");
  }
  html += causesHtml(explanation) + findingsHtml(explanation, Severity::Note) +
          titled("What to try", adviceTable(explanation, true)) +
          titled("Not worth it", adviceTable(explanation, false));

  figures = stallsFigure(explanation);
  if (explanation.gpu && explanation.shape) figures += staircaseFigures(*explanation.gpu, *explanation.shape);
  html += htmlFigures(figures) +
          titled("Where warps wait" + samplesText(explanation), hotSpotTable(explanation.waits));
  html += titled("What they wait for", hotSpotTable(explanation.awaited)) +
          titled("By source line", hotSpotTable(explanation.lines)) +
          titled("Where warps exit early", hotSpotTable(explanation.earlyExits));
  if (!explanation.missing.empty()) html += htmlText("h3", "Missing") + htmlList(explanation.missing);
  return html;
}

}  // namespace warpsim::report
