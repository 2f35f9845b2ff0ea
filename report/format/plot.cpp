#include <warpsim/report/format/plot.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <warpsim/report/format/html.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

constexpr double kTop = 10;
constexpr double kRight = Plot::kWidth - 18;
constexpr double kBottomMargin = 42;
constexpr double kLineHeight = 18;
constexpr double kCharacterWidth = 7.3;

std::string tickLabel(double value) {
  constexpr std::array<std::string_view, 5> kSuffixes = {"", "k", "M", "G", "T"};
  size_t suffix = 0;
  for (; suffix + 1 < kSuffixes.size() && std::abs(value) >= 1000; ++suffix) value /= 1000;
  return fmt::format("{:.4g}{}", value, kSuffixes[suffix]);
}

/// 1, 2 or 5 times a power of ten, for about five ticks.
double roundStep(double span) {
  const double power = std::pow(10, std::floor(std::log10(span / 6)));
  for (const double factor : {1, 2, 5}) {
    if (span / (power * factor) <= 7) return power * factor;
  }
  return power * 10;
}

std::vector<Tick> linearTicks(double least, double most) {
  const double step = roundStep(most - least);
  std::vector<Tick> ticks;
  for (auto i = std::llround(std::ceil(least / step - 1e-9)); i * step <= most + step * 1e-9; ++i) {
    ticks.push_back({i * step, tickLabel(i * step)});
  }
  return ticks;
}

std::vector<Tick> logarithmicTicks(double least, double most) {
  if (most < 5 * least) return linearTicks(least, most);
  const double decades = std::log10(most / least);
  const std::vector<double> factors = decades > 2.5 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
  std::vector<Tick> ticks;
  for (double power = std::floor(std::log10(least)); power <= std::log10(most);
       power += std::ceil(decades / 8)) {
    for (const double factor : factors) {
      const double value = factor * std::pow(10, power);
      if (value >= least && value <= most) ticks.push_back({value, tickLabel(value)});
    }
  }
  return ticks;
}

double shareOf(const Axis& axis, double value) {
  const auto position = [&](double at) { return axis.logarithmic ? std::log(at) : at; };
  const double share =
      (position(value) - position(*axis.least)) / (position(*axis.most) - position(*axis.least));
  return std::isnan(share) ? 0 : std::clamp(share, 0.0, 1.0);
}

std::string textAt(double x, double y, std::string_view text, std::string_view anchor,
                   std::string_view cssClass = "") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}' class='{}'>{}</text>", x, y + 4, anchor,
                     cssClass, escapeMarkup(text));
}

std::string tipOf(const Point& point) { return point.tip.empty() ? "" : htmlText("title", point.tip); }

}  // namespace

Axis Axis::covering(const std::vector<double>& values) const {
  double low = logarithmic ? HUGE_VAL : 0;
  double high = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || (logarithmic && value <= 0)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) low = high = 1;
  if (logarithmic) {
    low /= 1.15;
    high *= 1.15;
  } else {
    const double step = high > low ? roundStep(high - low) : 1;
    low = std::floor(low / step) * step;
    high = std::max(std::ceil(high / step) * step, low + step);
  }
  Axis axis = *this;
  axis.least = least.value_or(low);
  axis.most = most.value_or(high);
  if (axis.least == axis.most) axis.most = *axis.least + 1;
  if (ticks.empty()) {
    const auto [from, to] = std::minmax({*axis.least, *axis.most});
    axis.ticks = logarithmic && from > 0 ? logarithmicTicks(from, to) : linearTicks(from, to);
  }
  return axis;
}

Plot::Plot(Axis x, Axis y, Frame frame)
    : x_(std::move(x)), y_(std::move(y)), frame_(frame), legendX_(frame.left) {}

double Plot::pixelX(double value) const { return std::lerp(frame_.left, kRight, shareOf(x_, value)); }
double Plot::pixelY(double value) const {
  return std::lerp(frame_.height - kBottomMargin, kTop, shareOf(y_, value));
}

std::string Plot::pixels(const std::vector<Point>& points) const {
  std::string text;
  for (const Point& point : points) text += fmt::format("{:.1f},{:.1f} ", pixelX(point.x), pixelY(point.y));
  return text;
}

void Plot::box(Point from, Point to, std::string_view colour, double opacity) {
  const auto [left, right] = std::minmax({pixelX(from.x), pixelX(to.x)});
  const auto [top, bottom] = std::minmax({pixelY(from.y), pixelY(to.y)});
  shapes_ += fmt::format(
      "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' rx='1.5' fill='var(--{})' "
      "opacity='{:.2f}'>{}</rect>\n",
      left, top, std::max(right - left, 1.0), bottom - top, colour, opacity, tipOf(from));
}

void Plot::boxes(const std::vector<Point>& corners, std::string_view colour, double opacity) {
  if (corners.empty()) return;
  std::string path;
  for (size_t i = 0; i + 1 < corners.size(); i += 2) {
    path += fmt::format("M{0:.4g} {1:.4g}H{2:.4g}V{3:.4g}H{0:.4g}", pixelX(corners[i].x),
                        pixelY(corners[i].y), pixelX(corners[i + 1].x), pixelY(corners[i + 1].y));
  }
  shapes_ += fmt::format(
      "<path d='{}' fill='var(--{})' opacity='{:.2f}' shape-rendering='crispEdges' pointer-events='none'/>\n",
      path, colour, opacity);
}

void Plot::line(const std::vector<Point>& points, std::string_view colour, bool dashed) {
  shapes_ +=
      fmt::format("<polyline points='{}' fill='none' stroke='var(--{})' stroke-linejoin='round' {}/>\n",
                  pixels(points), colour, dashed ? "stroke-dasharray='4 3'" : "stroke-width='2'");
}

void Plot::area(const std::vector<Point>& outline, std::string_view colour) {
  shapes_ += fmt::format("<polygon points='{}' fill='var(--{})'/>\n", pixels(outline), colour);
}

void Plot::dot(const Point& point, std::string_view colour, double radius) {
  shapes_ += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{}' fill='var(--{})' opacity='.8'>{}</circle>\n",
                         pixelX(point.x), pixelY(point.y), radius, colour, tipOf(point));
}

void Plot::label(const Point& at, std::string_view text, Anchor anchor, std::string_view cssClass) {
  constexpr std::array<std::string_view, 3> kAnchors = {"start", "middle", "end"};
  constexpr std::array<double, 3> kGaps = {5, 0, -5};
  const auto index = static_cast<size_t>(anchor);
  shapes_ += textAt(pixelX(at.x) + kGaps[index], pixelY(at.y), text, kAnchors[index], cssClass);
}

void Plot::legend(std::string_view text, std::string_view colour, double opacity) {
  const std::string shown = shortName(text, 56);
  const double width = 26 + kCharacterWidth * static_cast<double>(columnsOf(shown));
  if (legend_.empty() || legendX_ + width > kWidth) {
    legendX_ = frame_.left;
    legendY_ += kLineHeight;
  }
  const double y = frame_.height + legendY_ - 10;
  legend_ += fmt::format(
      "<rect x='{:.1f}' y='{:.1f}' width='10' height='10' rx='2' fill='var(--{})' opacity='{:.2f}'/>{}",
      legendX_, y - 5, colour, opacity, textAt(legendX_ + 14, y, shown, "start"));
  legendX_ += width;
}

std::string Plot::axes() const {
  const double bottom = frame_.height - kBottomMargin;
  std::string text;
  std::string rules;
  for (const Tick& tick : x_.ticks) {
    text += textAt(pixelX(tick.value), bottom + 12, tick.label, "middle");
    rules += fmt::format("M{:.1f} {}V{}", pixelX(tick.value), kTop, bottom);
  }
  for (const Tick& tick : y_.ticks) {
    text += textAt(frame_.left - 7, pixelY(tick.value), tick.label, "end", y_.title.empty() ? "strong" : "");
    if (!y_.title.empty()) rules += fmt::format("M{} {:.1f}H{}", frame_.left, pixelY(tick.value), kRight);
  }
  if (frame_.grid) text += fmt::format("<path d='{}' stroke='var(--rule)'/>", rules);
  return text + textAt((frame_.left + kRight) / 2, bottom + 30, x_.title, "middle") +
         fmt::format("<g transform='rotate(-90)'>{}</g>\n",
                     textAt(-(kTop + bottom) / 2, 8, y_.title, "middle"));
}

std::string Plot::svg() const {
  return fmt::format("<svg viewBox='0 0 {} {}' role='img' aria-label='{}'>\n{}{}{}</svg>\n", kWidth,
                     frame_.height + legendY_, escapeMarkup(y_.title + ' ' + x_.title), axes(), shapes_,
                     legend_);
}

}  // namespace warpsim::report
