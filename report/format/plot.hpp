// The drawing surface under every chart: axes, and shapes in the axes' units.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::report {

struct Point {
  double x = 0;
  double y = 0;
  std::string tip;  ///< Shown under the pointer.
};

struct Tick {
  double value = 0;
  std::string label;
};

struct Axis {
  std::string title;
  /// Unset, the range covers the data, and on a linear axis zero.
  std::optional<double> least;
  std::optional<double> most;
  bool logarithmic = false;
  std::vector<Tick> ticks;  ///< Empty: round numbers.

  /// The same axis with its range and its ticks settled.
  Axis covering(const std::vector<double>& values) const;
};

struct Frame {
  double height = 290;
  double left = 56;  ///< Room for the vertical axis's labels.
  bool grid = true;
};

class Plot {
 public:
  static constexpr double kWidth = 560;

  /// The axes come from Axis::covering. One whose `least` is above its `most` runs the other way.
  Plot(Axis x, Axis y, Frame frame = {});

  /// Colours are the page's names: blue, orange, green, red, purple, teal, brown, grey, ink, soft, rule and
  /// card.
  void box(Point from, Point to, std::string_view colour, double opacity = 1);
  void line(const std::vector<Point>& points, std::string_view colour, bool dashed = false);
  void area(const std::vector<Point>& outline, std::string_view colour);
  void dot(const Point& point, std::string_view colour, double radius = 3);
  /// Many boxes as one small element: each pair of points is two opposite corners.
  void boxes(const std::vector<Point>& corners, std::string_view colour, double opacity = 1);

  enum class Anchor { Start, Middle, End };
  void label(const Point& at, std::string_view text, Anchor anchor, std::string_view cssClass = "strong");
  void legend(std::string_view text, std::string_view colour, double opacity = 1);

  std::string svg() const;

 private:
  double pixelX(double value) const;
  double pixelY(double value) const;
  std::string pixels(const std::vector<Point>& points) const;
  std::string axes() const;

  Axis x_;
  Axis y_;
  Frame frame_;
  std::string shapes_;
  std::string legend_;
  double legendX_;
  double legendY_ = 0;
};

}  // namespace warpsim::report
