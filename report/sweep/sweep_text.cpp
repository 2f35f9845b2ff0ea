#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <warpsim/report/format/text.hpp>
#include <warpsim/report/sweep/sweep_report.hpp>

namespace warpsim::report {
namespace {

using validation::PointSummary;

constexpr size_t kMaxInputColumns = 6;
constexpr size_t kMaxNotes = 8;

/// Each distinct caveat, in order of appearance. Its mark is its place, from 1.
std::vector<std::string> caveatsOf(const SweepReport& report) {
  std::vector<std::string> caveats = report.summary.baseline.caveats;
  for (const PointSummary& point : report.summary.points) {
    for (const std::string& caveat : point.caveats) {
      if (std::ranges::count(caveats, caveat) == 0) caveats.push_back(caveat);
    }
  }
  return caveats;
}

std::string marksOf(const PointSummary& point, const std::vector<std::string>& caveats) {
  std::string marks;
  for (size_t index = 0; index < caveats.size(); ++index) {
    if (std::ranges::count(point.caveats, caveats[index]) > 0) marks += fmt::format(" [{}]", index + 1);
  }
  return marks;
}

std::string causeText(const PointSummary& point, const std::vector<std::string>& caveats) {
  return point.failure.empty() ? point.boundBy + marksOf(point, caveats) : "fails: " + point.failure;
}

std::string optionalText(std::optional<double> value, std::string (*text)(double)) {
  return value ? text(*value) : "-";
}

Table pointTable(const SweepReport& report, const std::vector<std::string>& caveats) {
  const std::vector<validation::Input>& inputs = report.plan.inputs();
  const bool byInput = inputs.size() > 1 && inputs.size() <= kMaxInputColumns;
  const bool withMean = inputs.size() > 1 || inputs[0].launches.size() > 1;
  Table table;
  for (const validation::SweepAxis& axis : report.axes) table.headings.push_back(axis.key);
  table.headings.insert(table.headings.end(), {"time", "speed-up"});
  for (size_t input = 0; byInput && input < inputs.size(); ++input) {
    table.headings.push_back(" " + shortName(inputs[input].path.string(), 24));
  }
  if (withMean) table.headings.push_back("geomean");
  table.headings.insert(table.headings.end(), {"theoretical", "achieved", "<bound by"});

  for (const PointSummary& point : report.summary.points) {
    std::vector<std::string>& row = table.rows.emplace_back();
    for (const validation::Setting& setting : report.plan.settingsAt(point.point))
      row.push_back(setting.value);
    row.insert(row.end(), {optionalText(point.durationNs, durationText), speedupText(point.speedup)});
    for (size_t input = 0; byInput && input < inputs.size(); ++input)
      row.push_back(speedupText(point.inputs[input].speedup));
    if (withMean) row.push_back(speedupText(point.geomeanSpeedup));
    row.insert(row.end(), {optionalText(point.theoreticalPct, percentText),
                           optionalText(point.achievedPct, percentText), causeText(point, caveats)});
  }
  return table;
}

std::string timeChangeText(const PointSummary& point) {
  return point.speedup ? fmt::format("{:+.1f}%", 100 / *point.speedup - 100) : "-";
}

Table rankingTable(const SweepReport& report, const std::vector<std::string>& caveats) {
  Table table{{"<resource", "time if halved", "if doubled", "spread", "<bound by, if doubled", "<if halved"}};
  for (const validation::Sensitivity& entry : report.ranking) {
    table.add({std::string(entry.resource), timeChangeText(entry.halved), timeChangeText(entry.doubled),
               speedupText(entry.spread), causeText(entry.doubled, caveats),
               causeText(entry.halved, caveats)});
  }
  return table;
}

}  // namespace

std::string speedupText(std::optional<double> speedup) {
  return speedup ? fmt::format("{:.3f}x", *speedup) : "-";
}

std::string settingsText(const validation::PointSettings& settings) {
  std::vector<std::string> words;
  for (const auto& [key, value] : settings) words.push_back(key + "=" + value);
  return fmt::to_string(fmt::join(words, " "));
}

std::string baselineText(const SweepReport& report) {
  std::set<std::string> gpus;
  for (size_t input = 0; input < report.plan.inputs().size(); ++input) {
    gpus.insert(report.plan.scenarioAt(report.plan.baseline(), input).gpu.name);
  }
  validation::PointSettings settings = report.plan.request().settings;
  for (const validation::Setting& setting : report.plan.request().baseline) {
    if (setting.key != validation::kGpuKey) settings.push_back(setting);
  }
  const std::string name = fmt::format("{}{}{}", fmt::join(gpus, " and "), settings.empty() ? "" : " with ",
                                       settingsText(settings));
  const PointSummary& baseline = report.summary.baseline;
  if (!baseline.failure.empty()) return fmt::format("{}, fails: {}", name, baseline.failure);
  return fmt::format("{}, takes {} at {} occupancy, bound by {}", name,
                     optionalText(baseline.durationNs, durationText),
                     optionalText(baseline.achievedPct, percentText), causeText(baseline, caveatsOf(report)));
}

Table sweepTable(const SweepReport& report) {
  const std::vector<std::string> caveats = caveatsOf(report);
  return report.axes.empty() ? rankingTable(report, caveats) : pointTable(report, caveats);
}

std::vector<std::string> sweepFootnotes(const SweepReport& report) {
  std::vector<std::string> footnotes;
  for (const std::string& caveat : caveatsOf(report))
    footnotes.push_back(fmt::format("[{}] {}", footnotes.size() + 1, caveat));
  footnotes.insert(footnotes.end(), report.summary.evidence.begin(), report.summary.evidence.end());
  const std::vector<std::string>& notes = report.summary.notes;
  for (size_t index = 0; index < std::min(notes.size(), kMaxNotes); ++index)
    footnotes.push_back("Note: " + notes[index]);
  if (notes.size() > kMaxNotes)
    footnotes.push_back(fmt::format("--json has {} more notes.", notes.size() - kMaxNotes));
  return footnotes;
}

std::string sweepText(const SweepReport& report, size_t columns) {
  std::string text = wrapped(printable("The baseline, " + baselineText(report)), columns);
  text += '\n' + sweepTable(report).text();
  const std::vector<std::string> footnotes = sweepFootnotes(report);
  if (!footnotes.empty()) text += '\n';
  for (const std::string& footnote : footnotes) text += wrapped(printable(footnote), columns);
  return text;
}

}  // namespace warpsim::report
