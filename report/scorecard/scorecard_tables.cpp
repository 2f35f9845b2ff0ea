#include <warpsim/report/scorecard/scorecard.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

using namespace validation;
using Row = std::vector<std::string>;

constexpr size_t kNameColumns = 32;

std::string decimal(std::optional<double> value) { return value ? fmt::format("{:.1f}", *value) : ""; }
std::string withSign(std::optional<double> value) { return value ? fmt::format("{:+.1f}", *value) : ""; }
std::string whole(std::optional<double> value) { return value ? grouped(*value) : ""; }

std::string cellOf(const std::optional<Spread>& spread, double Spread::*member) {
  return spread ? fmt::format("{:.2f}", *spread.*member) : "";
}

void append(Row& row, const Row& more) { row.insert(row.end(), more.begin(), more.end()); }

Row namingRow(const Comparison& comparison, const ComparedLaunch& launch, const Row& cells) {
  Row row{launchLabel(comparison, launch), shortName(launch.function, kNameColumns)};
  append(row, cells);
  return row;
}

const Row kLaunchHeadings = {"<launch",       "<kernel", "occupancy %", "simulated",      "error",
                             "active cycles", "error %", "elapsed %",   "instructions %", "<"};

Row launchRow(const Comparison& comparison, const ComparedLaunch& launch) {
  const Figures measured = launch.measured.value_or(Figures{});
  const Errors errors = errorsOf(launch);
  const auto& simulated = launch.replayed.simulated;
  const char* remark = !simulated                      ? "failed"
                       : !launch.measured              ? "no counters"
                       : launch.replayed.notes.empty() ? ""
                                                       : "approximate";
  return namingRow(
      comparison, launch,
      {decimal(measured.achievedOccupancyPct), simulated ? decimal(simulated->achievedOccupancyPct) : "",
       withSign(errors.occupancyPoints), whole(measured.activeCycles), withSign(errors.activeCyclesPct),
       withSign(errors.elapsedCyclesPct), withSign(errors.instructionsPct), remark});
}

Table worstTable(const Comparison& comparison, const Scorecard& card) {
  Table table{kLaunchHeadings};
  if (card.worst.size() == comparison.launches.size()) return table;
  for (const size_t index : card.worst) table.add(launchRow(comparison, comparison.launches[index]));
  return table;
}

Table failuresTable(const Comparison& comparison) {
  Table table{{"<launch", "<kernel", "<reason"}};
  for (const ComparedLaunch& launch : comparison.launches) {
    if (!launch.replayed.simulated) table.add(namingRow(comparison, launch, {launch.replayed.failure}));
  }
  return table;
}

Table intermediateTable(const Scorecard& card) {
  Table table{{"<counter", "launches", "mean", "bias", "<unit"}};
  for (const IntermediateError& error : card.intermediate) {
    table.add({error.key, std::to_string(error.launches), decimal(error.mean), withSign(error.bias),
               error.inPoints ? "points" : "% of the total"});
  }
  return table;
}

Table changeTable(const Comparison& comparison, const Score& score) {
  Table table{{"<launch", "<kernel", "measured %", "simulated %"}};
  for (const ComparedLaunch& launch : comparison.launches) {
    if (!launch.origin || !launch.origin->memoryBound) continue;
    const Change change = changeOf(launch);
    table.add(namingRow(comparison, launch, {withSign(change.measuredPct), withSign(change.simulatedPct)}));
  }
  if (score.changePoints) {
    table.add({"mean error", "warpsim, points", "", cellOf(score.changePoints, &Spread::mean)});
    table.add({"", "copied counters, points", "", cellOf(score.copiedChangePoints, &Spread::mean)});
  }
  return table;
}

const Row kAccuracyHeadings = {"occupancy, points", "90th", "active cycles, %", "90th",
                               "elapsed cycles, %", "90th"};

Row accuracyRow(Row row, const Accuracy& accuracy) {
  for (const auto& spread : {accuracy.occupancyPoints, accuracy.activeCyclesPct, accuracy.elapsedCyclesPct}) {
    append(row, {cellOf(spread, &Spread::mean), cellOf(spread, &Spread::percentile90)});
  }
  return row;
}

Table accuracyTable(Row headings) {
  append(headings, kAccuracyHeadings);
  return {headings};
}

Table groupsTable(const Scorecard& card) {
  Table table = accuracyTable({"<group", "launches", "failed"});
  for (const Score& group : card.groups) {
    table.add(accuracyRow({group.name, std::to_string(group.launches), std::to_string(group.failures)},
                          group.simulator));
  }
  return table;
}

Table summaryTable(const Score& score) {
  Table table = accuracyTable({"<prediction"});
  table.add(accuracyRow({"warpsim"}, score.simulator));
  if (score.copied.occupancyPoints) table.add(accuracyRow({"copied counters"}, score.copied));
  table.add(accuracyRow({"wave model"}, score.waveModel));
  table.add(accuracyRow({"theoretical"}, score.theoretical));
  return table;
}

}  // namespace

std::string scoreHeadline(const Comparison& comparison, const Score& score) {
  std::set<std::string> gpus;
  for (const ComparedCapture& capture : comparison.captures) gpus.insert(capture.scenario.gpu.name);
  return fmt::format("{} launch{} of {} kernel{} on {}, {} failed{}", score.launches,
                     score.launches == 1 ? "" : "es", score.kernels, score.kernels == 1 ? "" : "s",
                     fmt::join(gpus, " and "), score.failures,
                     score.unmeasured ? fmt::format(", {} without counters", score.unmeasured) : "");
}

std::string launchLabel(const Comparison& comparison, const ComparedLaunch& launch) {
  return fmt::format("{}/{}", comparison.captures[launch.capture].name, comparison.inputOf(launch).index);
}

Table launchesTable(const Comparison& comparison) {
  Table table{kLaunchHeadings};
  for (const ComparedLaunch& launch : comparison.launches) table.add(launchRow(comparison, launch));
  return table;
}

std::vector<TitledTable> scorecardTables(const Comparison& comparison, const Scorecard& card) {
  std::vector<TitledTable> tables = {
      {"Failures, each counted as an error of 100", failuresTable(comparison)},
      {"The worst launches", worstTable(comparison, card)},
      {"Errors of intermediate counters", intermediateTable(card)},
      {"Change in the elapsed cycles of memory-bound launches", changeTable(comparison, card.all)},
      {"Errors by group: mean and 90th percentile", groupsTable(card)},
      {"Errors over " + scoreHeadline(comparison, card.all), summaryTable(card.all)}};
  std::erase_if(tables, [](const TitledTable& titled) { return titled.table.rows.empty(); });
  return tables;
}

std::string scorecardText(const Comparison& comparison, const Scorecard& card, bool withLaunches) {
  std::string text = withLaunches ? launchesTable(comparison).text() : "";
  for (const TitledTable& titled : scorecardTables(comparison, card)) {
    text += (text.empty() ? "" : "\n") + printable(titled.title) + "\n" + titled.table.text("  ");
  }
  return text;
}

}  // namespace warpsim::report
