#include <warpsim/report/format/chart.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <warpsim/base/shape.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

std::string_view colourOf(size_t series) {
  constexpr std::array<std::string_view, 8> kColours = {"blue",   "orange", "green", "red",
                                                        "purple", "teal",   "brown", "grey"};
  return kColours[series % kColours.size()];
}

std::vector<double> coordinates(const std::vector<Series>& series,
                                std::initializer_list<double Point::*> members) {
  std::vector<double> values;
  for (const Series& one : series) {
    for (const Point& point : one.points) {
      for (const auto member : members) values.push_back(point.*member);
    }
  }
  return values;
}

void drawDots(Plot& plot, const std::vector<Series>& series, double radius) {
  for (size_t i = 0; i < series.size(); ++i) {
    for (const Point& point : series[i].points) {
      if (std::isfinite(point.y)) plot.dot(point, colourOf(i), radius);
    }
    if (!series[i].name.empty()) plot.legend(series[i].name, colourOf(i));
  }
}

/// Cell n spans n to n + 1. At most `mostTicks` of them are labelled.
Axis cellAxis(const std::string& title, const std::vector<std::string>& labels, size_t mostTicks) {
  Axis axis{title, 0, static_cast<double>(labels.size())};
  for (size_t i = 0; i < labels.size(); i += divideUp(labels.size(), mostTicks)) {
    axis.ticks.push_back({static_cast<double>(i) + 0.5, shortName(labels[i], 32)});
  }
  return axis.covering({});
}

size_t widestLabel(const Axis& axis) {
  size_t widest = 1;
  for (const Tick& tick : axis.ticks) widest = std::max(widest, columnsOf(tick.label));
  return widest;
}

double roomFor(const Axis& y) {
  constexpr double kLabelCharacterWidth = 6.8;
  return (y.title.empty() ? 14 : 32) + kLabelCharacterWidth * static_cast<double>(widestLabel(y));
}

}  // namespace

std::string lineChart(const Axis& x, const Axis& y, const std::vector<Series>& series) {
  Plot plot(x.covering(coordinates(series, {&Point::x})), y.covering(coordinates(series, {&Point::y})));
  for (size_t i = 0; i < series.size(); ++i) {
    const auto isGap = [](const Point& point) { return !std::isfinite(point.y); };
    const auto& points = series[i].points;
    for (auto first = points.begin(); first != points.end();) {
      const auto last = std::find_if(first, points.end(), isGap);
      plot.line({first, last}, colourOf(i));
      first = std::find_if_not(last, points.end(), isGap);
    }
  }
  drawDots(plot, series, 3);
  return plot.svg();
}

std::string scatterChart(const Axis& x, const Axis& y, const std::vector<Series>& series) {
  const std::vector<double> values = coordinates(series, {&Point::x, &Point::y});
  const Axis across = x.covering(values);
  Axis up = across;
  up.title = y.title;
  Plot plot(across, up, {.height = 440});
  plot.line({{*across.least, *across.least}, {*across.most, *across.most}}, "soft", true);
  drawDots(plot, series, 4);
  return plot.svg();
}

std::string barChart(const Axis& x, const std::vector<Bar>& bars) {
  std::vector<double> values;
  std::vector<std::string> labels;
  for (const Bar& bar : bars) {
    values.insert(values.end(), {bar.from, bar.to});
    labels.push_back(bar.label);
  }
  Axis rows = cellAxis("", labels, labels.size());
  std::swap(rows.least, rows.most);
  Axis across = x.covering(values);
  across.most = std::lerp(*across.least, *across.most, 1.17);  // Room for the longest bar's value.
  Plot plot(
      across, rows,
      {.height = 52 + (bars.size() < 9 ? 32 : 26) * static_cast<double>(bars.size()), .left = roomFor(rows)});
  double row = 0;
  for (const Bar& bar : bars) {
    plot.box({bar.from, row + 0.16, bar.tip}, {bar.to, row + 0.84}, bar.colour);
    plot.label({std::max(bar.from, bar.to), row + 0.5}, bar.value, Plot::Anchor::Start);
    ++row;
  }
  return plot.svg();
}

std::string heatMapChart(const HeatMap& map) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const HeatCell& cell : map.cells) {
    least = std::min(least, cell.value.value_or(least));
    most = std::max(most, cell.value.value_or(most));
  }
  const Axis rows = cellAxis(map.yTitle, map.rows, 16);
  const size_t labelsAcross = std::max<size_t>(1, 64 / (widestLabel(cellAxis("", map.columns, 64)) + 1));
  const double height = 52 + std::min(36.0 * static_cast<double>(map.rows.size()), 360.0);
  Plot plot(cellAxis(map.xTitle, map.columns, labelsAcross), rows, {height, roomFor(rows), false});
  for (size_t i = 0; i < map.cells.size(); ++i) {
    const HeatCell& cell = map.cells[i];
    const size_t rowIndex = i / map.columns.size();
    const auto row = static_cast<double>(rowIndex);
    const auto column = static_cast<double>(i % map.columns.size());
    const double depth = cell.value && most > least ? (*cell.value - least) / (most - least) : 0.4;
    plot.box({column + 0.015, row + 0.03, cell.tip}, {column + 0.985, row + 0.97},
             cell.value ? "blue" : "rule", std::lerp(0.1, 1.0, depth));
    if (map.rows.size() <= 24 && (columnsOf(cell.text) + 1) * map.columns.size() <= 72) {
      plot.label({column + 0.5, row + 0.5}, cell.text, Plot::Anchor::Middle,
                 depth > 0.65 ? "inverse" : "strong");
    }
  }
  return plot.svg();
}

}  // namespace warpsim::report
