#include <warpsim/report/scorecard/scorecard.hpp>

#include <fmt/format.h>

#include <warpsim/report/format/chart.hpp>
#include <warpsim/report/format/html.hpp>

namespace warpsim::report {
namespace {

using namespace validation;
using Member = std::optional<double> Figures::*;

template <class Predict>
Series seriesOf(std::string name, const Comparison& comparison, Member member, Predict predict) {
  Series series{std::move(name)};
  for (const ComparedLaunch& launch : comparison.launches) {
    const std::optional<double> measured = valueOf(launch.measured, member);
    const std::optional<double> predicted = predict(launch);
    if (measured > 0 && predicted > 0) {
      series.points.push_back(
          {*measured, *predicted, launchLabel(comparison, launch) + " " + launch.function});
    }
  }
  return series;
}

Series simulatedSeries(const Comparison& comparison, Member member) {
  return seriesOf("warpsim", comparison, member,
                  [&](const ComparedLaunch& launch) { return valueOf(launch.replayed.simulated, member); });
}

std::string scatterFigures(const Comparison& comparison) {
  const auto occupancy = [](std::string_view title, const std::vector<Series>& series) {
    return htmlFigure(title, scatterChart({"measured, %", 0, 100}, {"predicted, %", 0, 100}, series));
  };
  const auto baseline = [&](std::string name, std::optional<double> ComparedLaunch::*percent) {
    return seriesOf(std::move(name), comparison, &Figures::achievedOccupancyPct,
                    [&](const ComparedLaunch& launch) { return launch.*percent; });
  };
  const auto cycles = [&](std::string_view title, Member member) {
    return htmlFigure(title, scatterChart({.title = "measured", .logarithmic = true},
                                          {.title = "predicted", .logarithmic = true},
                                          {simulatedSeries(comparison, member)}));
  };
  return htmlFigures(
      occupancy("Achieved occupancy", {simulatedSeries(comparison, &Figures::achievedOccupancyPct)}) +
      occupancy("The baselines", {baseline("wave model", &ComparedLaunch::waveModelPct),
                                  baseline("theoretical", &ComparedLaunch::theoreticalPct)}) +
      cycles("Active cycles", &Figures::activeCycles) + cycles("Elapsed cycles", &Figures::elapsedCycles));
}

std::string headlinesOf(const Accuracy& accuracy) {
  std::vector<Headline> headlines;
  const auto add = [&](const std::optional<Spread>& spread, std::string_view unit, std::string_view counter) {
    if (spread)
      headlines.push_back(
          {fmt::format("{:.1f}{}", spread->mean, unit), fmt::format("mean error of {}", counter)});
  };
  add(accuracy.occupancyPoints, " points", "achieved occupancy");
  add(accuracy.activeCyclesPct, "%", "active cycles");
  add(accuracy.elapsedCyclesPct, "%", "elapsed cycles");
  return htmlHeadlines(headlines);
}

}  // namespace

std::string scorecardPage(const Comparison& comparison, const Scorecard& card) {
  std::string html = htmlSection(scoreHeadline(comparison, card.all),
                                 headlinesOf(card.all.simulator) + scatterFigures(comparison));
  const std::vector<TitledTable> tables = scorecardTables(comparison, card);
  for (auto titled = tables.rbegin(); titled != tables.rend(); ++titled) {
    html += htmlSection(titled->title, htmlTable(titled->table));
  }
  return htmlPage("Replays against the hardware's counters",
                  html + htmlSection("All launches", htmlTable(launchesTable(comparison))));
}

}  // namespace warpsim::report
