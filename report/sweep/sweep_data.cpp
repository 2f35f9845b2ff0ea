// A sweep's every launch at every point, as JSON and as CSV.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include <warpsim/base/text.hpp>
#include <warpsim/report/kernel_json.hpp>
#include <warpsim/report/sweep/sweep_report.hpp>
#include <warpsim/validation/caveats.hpp>

namespace warpsim::report {
namespace {

using namespace validation;

struct LaunchAtPoint {
  size_t input;
  const Scenario& scenario;
  const InputLaunch& launch;
  const SweepOutcome& outcome;
  std::optional<double> speedup;
};

template <class Visit>
void forEachLaunch(const SweepReport& report, size_t point, Visit visit) {
  for (size_t input = 0; input < report.plan.inputs().size(); ++input) {
    const Scenario scenario = report.plan.scenarioAt(point, input);
    const std::vector<InputLaunch>& launches = report.plan.inputs()[input].launches;
    for (size_t position = 0; position < launches.size(); ++position) {
      const SweepOutcome& outcome = *report.results.points[point][input][position];
      const SweepOutcome& baseline = *report.results.points[report.plan.baseline()][input][position];
      visit(LaunchAtPoint{input, scenario, launches[position], outcome,
                          speedupOf(durationOf(baseline), durationOf(outcome))});
    }
  }
}

Json valueJson(const Setting& setting) {
  constexpr double kLargestExact = 1e15;
  const auto number = setting.key == kGpuKey ? std::nullopt : parseNumber(setting.value);
  if (!number) return setting.value;
  return *number == std::round(*number) && std::abs(*number) < kLargestExact ? Json(std::llround(*number))
                                                                             : Json(*number);
}

Json settingsJson(const PointSettings& settings) {
  Json json;
  for (const Setting& setting : settings) json.set(setting.key, valueJson(setting));
  return json;
}

Json launchJson(const LaunchAtPoint& at) {
  const ReplayedLaunch replayed{.shape = at.scenario.launch.applyTo(at.launch.info.shape),
                                .simulated = at.outcome.simulated,
                                .failure = at.outcome.failure,
                                .notes = at.outcome.notes};
  // The counters are of another GPU than this point's.
  const InputLaunch unmeasured{static_cast<const traces::Launch&>(at.launch), at.launch.index};
  Json json = kernelJson(at.scenario.gpu, unmeasured, replayed);
  json.set("input", at.input).set("speedup", at.speedup);
  if (!at.outcome.simulated) return json;
  Json causes = Json::array();
  for (const Cause& cause : at.outcome.causes) {
    causes.push(
        Json{}.set("id", nameOf(cause.id).id).set("points", cause.points).set("basis", nameOf(cause.basis)));
  }
  return json.set("bound_by", at.outcome.boundBy).set("causes", std::move(causes));
}

Json pointJson(const SweepReport& report, const PointSummary& point) {
  Json json;
  json.set("set", settingsJson(report.plan.settingsAt(point.point)));
  json.set(point.failure.empty() ? "bound_by" : "error",
           point.failure.empty() ? point.boundBy : point.failure);
  json.set("duration_ns", point.durationNs)
      .set("speedup", point.speedup)
      .set("geomean_speedup", point.geomeanSpeedup);
  json.set("theoretical_occupancy_pct", point.theoreticalPct)
      .set("achieved_occupancy_pct", point.achievedPct);
  if (!point.caveats.empty()) json.set("caveats", point.caveats);
  Json inputs = Json::array();
  for (const InputSummary& input : point.inputs) {
    inputs.push(Json{}.set("duration_ns", input.durationNs).set("speedup", input.speedup));
  }
  Json kernels = Json::array();
  forEachLaunch(report, point.point, [&](const LaunchAtPoint& at) { kernels.push(launchJson(at)); });
  return json.set("inputs", std::move(inputs)).set("kernels", std::move(kernels));
}

Json rankingJson(const std::vector<Sensitivity>& ranking) {
  Json list = Json::array();
  for (const Sensitivity& entry : ranking) {
    list.push(Json{}
                  .set("resource", entry.resource)
                  .set("id", entry.id.empty() ? std::nullopt : std::optional(std::string(entry.id)))
                  .set("spread", entry.spread)
                  .set("halved_speedup", entry.halved.speedup)
                  .set("doubled_speedup", entry.doubled.speedup)
                  .set("halved_point", entry.halved.point)
                  .set("doubled_point", entry.doubled.point));
  }
  return list;
}

std::string numberText(std::optional<double> number) { return number ? fmt::format("{:.15g}", *number) : ""; }

std::string notesText(const LaunchAtPoint& at) {
  std::vector<std::string> notes = at.outcome.notes;
  if (auto caveat = evidenceCaveat(at.scenario)) notes.push_back(std::move(*caveat));
  return fmt::to_string(fmt::join(notes, " "));
}

std::vector<std::string> csvCells(const SweepReport& report, const PointSummary& point,
                                  const LaunchAtPoint& at) {
  const PointSettings& settings = report.plan.settingsAt(point.point);
  std::vector<std::string> cells;
  for (size_t axis = 0; axis < report.axes.size(); ++axis) cells.push_back(settings[axis].value);
  if (report.axes.empty()) cells.push_back(settingsText(settings));
  cells.insert(cells.end(), {report.plan.inputs()[at.input].path.string(), fmt::to_string(at.launch.index),
                             at.launch.info.name, fmt::to_string(at.launch.weight),
                             at.outcome.simulated ? numberText(at.outcome.theoreticalPct) : ""});
  const Figures figures = at.outcome.simulated.value_or(Figures{});
  for (const FigureName& name : kFigureNames) cells.push_back(numberText(figures.*name.member));
  cells.insert(cells.end(), {at.outcome.boundBy, numberText(at.speedup), numberText(point.speedup),
                             numberText(point.geomeanSpeedup), at.outcome.failure,
                             fmt::to_string(fmt::join(point.caveats, " ")), notesText(at)});
  return cells;
}

}  // namespace

std::string sweepCsv(const SweepReport& report) {
  std::vector<std::string> headings;
  for (const SweepAxis& axis : report.axes) headings.push_back(axis.key);
  if (report.axes.empty()) headings.emplace_back("set");
  headings.insert(headings.end(), {"input", "launch", "name", "weight", "theoretical_occupancy_pct"});
  for (const FigureName& name : kFigureNames) headings.emplace_back(name.key);
  headings.insert(headings.end(), {"bound_by", "speedup", "point_speedup", "point_geomean_speedup", "error",
                                   "point_caveats", "notes"});
  // Line by line, since a Table of a million rows would take gigabytes.
  std::string csv = csvLine(headings);
  for (const PointSummary& point : report.summary.points) {
    forEachLaunch(report, point.point,
                  [&](const LaunchAtPoint& at) { csv += csvLine(csvCells(report, point, at)); });
  }
  return csv;
}

void writeSweepJson(const SweepReport& report, const std::function<void(std::string_view)>& write) {
  Json inputs = Json::array();
  for (const Input& input : report.plan.inputs()) inputs.push(inputJson(input));
  Json document = jsonDocument();
  document.set("gpu", report.plan.scenarioAt(report.plan.baseline(), 0).gpu.name)
      .set("inputs", std::move(inputs));
  document.set("set", settingsJson(report.plan.request().settings));
  setReplayOptions(document, report.plan.request().replay);
  if (!report.summary.evidence.empty()) document.set("notes", report.summary.evidence);
  if (report.axes.empty()) document.set("sensitivity", rankingJson(report.ranking));
  const std::string opening = document.set("baseline", pointJson(report, report.summary.baseline)).text();

  write(opening.substr(0, opening.rfind("\n}")) + ",\n  \"points\": [");
  const char* separator = "\n";
  for (const PointSummary& point : report.summary.points)
    write(std::exchange(separator, ",") + pointJson(report, point).text());
  write("]}\n");
}

}  // namespace warpsim::report
