// Charts, as SVG for htmlFigure. Every string in them is users' text.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <warpsim/report/format/plot.hpp>

namespace warpsim::report {

struct Series {
  std::string name;  ///< For the legend; may be empty.
  std::vector<Point> points;
};

/// Curves with a dot on each point. A point whose y is NaN leaves a gap.
std::string lineChart(const Axis& x, const Axis& y, const std::vector<Series>& series);

/// Predicted (y) against measured (x), on equal axes, with the line on which they agree.
std::string scatterChart(const Axis& x, const Axis& y, const std::vector<Series>& series);

struct Bar {
  std::string label;
  double from = 0;
  double to = 0;
  std::string value;  ///< Written beside it.
  std::string colour = "blue";
  std::string tip;
};
/// Horizontal bars, the first on top.
std::string barChart(const Axis& x, const std::vector<Bar>& bars);

struct HeatCell {
  std::optional<double> value;  ///< Unset: the cell stays empty.
  std::string text;             ///< Written in it, where there is room.
  std::string tip;
};
struct HeatMap {
  std::string xTitle;
  std::string yTitle;
  std::vector<std::string> columns;
  std::vector<std::string> rows;  ///< From the bottom up.
  std::vector<HeatCell> cells;    ///< Row by row.
};
/// The larger the value, the deeper the colour.
std::string heatMapChart(const HeatMap& map);

}  // namespace warpsim::report
