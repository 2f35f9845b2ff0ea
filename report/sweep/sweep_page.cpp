#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include <warpsim/base/text.hpp>
#include <warpsim/report/format/chart.hpp>
#include <warpsim/report/format/html.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/report/sweep/sweep_report.hpp>
#include <warpsim/validation/setting.hpp>

namespace warpsim::report {
namespace {

using validation::PointSummary;
using validation::SweepAxis;

constexpr size_t kMaxCurves = 7;
constexpr size_t kMaxTicks = 9;
constexpr size_t kMaxHeatMaps = 8;
constexpr size_t kMaxTableRows = 2000;

struct Measure {
  std::string title;
  std::function<std::optional<double>(const PointSummary&)> value;
  std::function<std::string(double)> text;
};

std::vector<Measure> measures() {
  return {{"Time (microseconds)",
           [](const PointSummary& point) {
             return point.durationNs ? std::optional(*point.durationNs / 1000) : std::nullopt;
           },
           [](double value) { return fmt::format("{:.{}f}", value, value < 100 ? 1 : 0); }},
          {"Achieved occupancy (%)", &PointSummary::achievedPct,
           [](double value) { return fmt::format("{:.0f}", value); }}};
}

/// Finds points by their places on the axes.
class Grid {
 public:
  using Place = std::vector<size_t>;

  explicit Grid(const SweepReport& report) : report_(report), points_(report.plan.baseline()) {
    for (const PointSummary& point : report.summary.points) points_[point.point] = &point;
  }

  const std::vector<SweepAxis>& axes() const { return report_.axes; }

  /// Null where another shard has the point.
  const PointSummary* at(const Place& place) const {
    size_t number = 0;
    for (size_t axis = 0; axis < place.size(); ++axis)
      number = number * axes()[axis].values.size() + place[axis];
    return points_[number];
  }

  /// Up to `most` combinations of the axes that are not `shown`, evenly spread over all of them.
  std::vector<Place> slices(const std::vector<size_t>& shown, size_t most) const {
    const size_t total = sliceCount(shown);
    const size_t count = std::min(total, most);
    std::vector<Place> places(count, Place(axes().size()));
    for (size_t slice = 0; slice < count; ++slice) {
      size_t number = count == 1 ? 0 : slice * (total - 1) / (count - 1);
      for (size_t axis = axes().size(); axis-- > 0;) {
        if (std::ranges::count(shown, axis) > 0) continue;
        places[slice][axis] = number % axes()[axis].values.size();
        number /= axes()[axis].values.size();
      }
    }
    return places;
  }

  size_t sliceCount(const std::vector<size_t>& shown) const {
    size_t total = points_.size();
    for (const size_t axis : shown) total /= axes()[axis].values.size();
    return total;
  }

  std::string sliceName(const Place& place, const std::vector<size_t>& shown) const {
    validation::PointSettings fixed;
    for (size_t axis = 0; axis < place.size(); ++axis) {
      if (std::ranges::count(shown, axis) == 0)
        fixed.push_back({axes()[axis].key, axes()[axis].values[place[axis]]});
    }
    return settingsText(fixed);
  }

  std::string tipOf(const PointSummary& point) const {
    const std::string name = settingsText(report_.plan.settingsAt(point.point));
    if (!point.failure.empty()) return fmt::format("{}: {}", name, point.failure);
    return fmt::format("{}: {}, speed-up {}, occupancy {}, bound by {}", name,
                       durationText(point.durationNs.value_or(0)), speedupText(point.speedup),
                       percentText(point.achievedPct.value_or(0)), point.boundBy);
  }

 private:
  const SweepReport& report_;
  std::vector<const PointSummary*> points_;
};

/// Numbers stand where they belong, and names at equal steps.
std::vector<double> positionsOf(const SweepAxis& axis) {
  std::vector<double> positions;
  const bool multiples = validation::multipleOf(axis.values.front()).has_value();
  for (const std::string& value : axis.values) {
    auto number = multiples ? validation::multipleOf(value) : parseNumber(value);
    if (const auto count = parseCount(value); count && !multiples) number = static_cast<double>(*count);
    if (number) positions.push_back(*number);
  }
  if (positions.size() == axis.values.size()) return positions;
  positions.clear();
  while (positions.size() < axis.values.size()) positions.push_back(static_cast<double>(positions.size()));
  return positions;
}

Axis horizontalAxis(const SweepAxis& axis, const std::vector<double>& positions) {
  const auto [least, most] = std::ranges::minmax(positions);
  const double margin = most > least ? (most - least) / 20 : 1;
  Axis x{.title = axis.key, .least = least - margin, .most = most + margin};
  const double room = (most - least) / (2 * kMaxTicks);
  for (size_t index = 0; index < positions.size(); index += divideUp(positions.size(), kMaxTicks)) {
    if (!x.ticks.empty() && std::abs(positions[index] - x.ticks.back().value) < room) continue;
    x.ticks.push_back({positions[index], shortName(axis.values[index], 14)});
  }
  return x;
}

std::string curves(const Grid& grid, size_t axis, const Measure& measure) {
  const std::vector<double> positions = positionsOf(grid.axes()[axis]);
  std::vector<Series> series;
  for (Grid::Place place : grid.slices({axis}, kMaxCurves)) {
    Series& curve = series.emplace_back(Series{grid.sliceName(place, {axis})});
    for (place[axis] = 0; place[axis] < positions.size(); ++place[axis]) {
      if (const PointSummary* point = grid.at(place)) {
        curve.points.push_back(
            {positions[place[axis]], measure.value(*point).value_or(NAN), grid.tipOf(*point)});
      }
    }
    std::ranges::stable_sort(curve.points, {}, &Point::x);
  }
  const size_t all = grid.sliceCount({axis});
  return htmlFigure(measure.title,
                    lineChart(horizontalAxis(grid.axes()[axis], positions), {.title = measure.title}, series),
                    all > series.size() ? fmt::format("{} of the {} curves.", series.size(), all) : "");
}

/// Heat maps over the sweep's last two axes.
std::string heatMaps(const Grid& grid) {
  const size_t across = grid.axes().size() - 1;
  const size_t up = across - 1;
  std::string html;
  for (Grid::Place place : grid.slices({across, up}, kMaxHeatMaps)) {
    const std::string slice = grid.sliceName(place, {across, up});
    for (const Measure& measure : measures()) {
      HeatMap map{grid.axes()[across].key, grid.axes()[up].key, grid.axes()[across].values,
                  grid.axes()[up].values};
      for (place[up] = 0; place[up] < map.rows.size(); ++place[up]) {
        for (place[across] = 0; place[across] < map.columns.size(); ++place[across]) {
          const PointSummary* point = grid.at(place);
          const auto value = point ? measure.value(*point) : std::nullopt;
          map.cells.push_back({value, value ? measure.text(*value) : "", point ? grid.tipOf(*point) : ""});
        }
      }
      html += htmlFigure(measure.title, heatMapChart(map), slice);
    }
  }
  return htmlSection(fmt::format("{} and {}", grid.axes()[up].key, grid.axes()[across].key),
                     htmlFigures(html));
}

std::string axisSections(const SweepReport& report) {
  const Grid grid(report);
  std::string html = report.axes.size() > 1 ? heatMaps(grid) : "";
  for (size_t axis = 0; axis < report.axes.size(); ++axis) {
    std::string figures;
    for (const Measure& measure : measures()) figures += curves(grid, axis, measure);
    html += htmlSection("Along " + report.axes[axis].key, htmlFigures(figures));
  }
  return html;
}

std::string rankingSection(const SweepReport& report) {
  std::string figures;
  for (const auto& [title, member] : {std::pair("Halved", &validation::Sensitivity::halved),
                                      std::pair("Doubled", &validation::Sensitivity::doubled)}) {
    std::vector<Bar> bars;
    for (const validation::Sensitivity& entry : report.ranking) {
      const PointSummary& point = entry.*member;
      const double change = 100 / point.speedup.value_or(1) - 100;
      bars.push_back(
          {std::string(entry.resource), 0, change, point.speedup ? fmt::format("{:+.1f}%", change) : "fails",
           change > 0 ? "orange" : "blue", point.speedup ? "bound by " + point.boundBy : point.failure});
    }
    figures += htmlFigure(title, barChart({.title = "change in time (%)"}, bars));
  }
  return htmlSection("What each resource does to the time", htmlFigures(figures));
}

std::string headlines(const SweepReport& report) {
  const std::vector<PointSummary>& points = report.summary.points;
  std::vector<Headline> row = {{grouped(static_cast<double>(points.size())), "points"}};
  const auto best = std::ranges::max_element(points, {}, &PointSummary::speedup);
  if (best != points.end() && best->speedup) {
    row.push_back({speedupText(best->speedup),
                   "best speed-up, with " + settingsText(report.plan.settingsAt(best->point))});
  }
  const auto failed =
      std::ranges::count_if(points, [](const PointSummary& point) { return !point.failure.empty(); });
  if (failed > 0) row.push_back({grouped(static_cast<double>(failed)), "cannot run"});
  return htmlHeadlines(row);
}

std::string tableSection(const SweepReport& report) {
  Table table = sweepTable(report);
  std::vector<std::string> footnotes = sweepFootnotes(report);
  if (table.rows.size() > kMaxTableRows) {
    table.rows.resize(kMaxTableRows);
    footnotes.push_back(fmt::format("These are the first {} points; --csv writes them all.", kMaxTableRows));
  }
  return htmlSection("Every point, and the cause that binds there",
                     htmlTable(table) + htmlList(footnotes, "note"));
}

}  // namespace

std::string sweepPage(const SweepReport& report) {
  const std::vector<validation::Input>& inputs = report.plan.inputs();
  const std::string title =
      fmt::format("Sweep of {}{}", inputs.front().path.string(),
                  inputs.size() > 1 ? fmt::format(" and {} more", inputs.size() - 1) : "");
  return htmlPage(title, htmlText("p", fmt::format("The baseline, {}.", baselineText(report)), "lead") +
                             headlines(report) +
                             (report.axes.empty() ? rankingSection(report) : axisSections(report)) +
                             tableSection(report));
}

}  // namespace warpsim::report
