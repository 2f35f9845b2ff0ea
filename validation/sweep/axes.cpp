#include <warpsim/validation/sweep/axes.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/validation/setting.hpp>

namespace warpsim::validation {
namespace {

std::vector<std::string_view> splitOutsideLists(std::string_view text) {
  std::vector<std::string_view> parts;
  size_t begin = 0;
  bool inList = false;
  for (size_t end = 0; end <= text.size(); ++end) {
    if (end < text.size() && (text[end] == '[' || text[end] == ']')) inList = text[end] == '[';
    if (end < text.size() && (inList || text[end] != ',')) continue;
    parts.push_back(trimBlanks(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return parts;
}

/// A part of a range: "1.5", "48K", or in a range of multiples, "2x".
std::optional<double> boundOf(std::string_view text, bool multiple) {
  if (multiple) return multipleOf(text);
  const auto count = parseCount(text);
  return count ? std::optional(static_cast<double>(*count)) : parseNumber(text);
}

void appendRange(std::string_view text, SweepAxis& axis) {
  const size_t first = text.find(':');
  const size_t last = text.rfind(':');
  const bool multiples = text.ends_with('x');
  const auto start = boundOf(text.substr(0, first), multiples);
  const auto stop = boundOf(text.substr(first + 1, last - first - 1), multiples);
  const auto step = boundOf(text.substr(last + 1), multiples);
  if (first == last || !start || !stop || !step) fail("axis {}: '{}' is not START:STOP:STEP", axis.key, text);
  const double steps = std::floor((*stop - *start) / *step + 1e-9);  // 0.1:0.3:0.1 reaches 0.3.
  if (!std::isfinite(steps) || steps < 0)
    fail("axis {}: the step of '{}' does not lead to its stop", axis.key, text);
  if (steps + static_cast<double>(axis.values.size()) >= kMaxSweepPoints) {
    fail("axis {}: a sweep can have at most {} points", axis.key, kMaxSweepPoints);
  }
  for (double index = 0; index <= steps; ++index)
    axis.values.push_back(fmt::format("{:.12g}{}", *start + index * *step, multiples ? "x" : ""));
}

}  // namespace

SweepAxis parseAxis(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    fail("an axis is KEY=V1,V2,... or KEY=START:STOP:STEP, not '{}'", text);
  }
  SweepAxis axis{.key = std::string(trimBlanks(text.substr(0, equals)))};
  for (const std::string_view value : splitOutsideLists(text.substr(equals + 1))) {
    if (value.empty()) fail("axis {} has an empty value", axis.key);
    if (axis.key != kGpuKey && value.find(':') != std::string_view::npos) {
      appendRange(value, axis);
    } else {
      axis.values.emplace_back(value);
    }
  }
  return axis;
}

std::vector<PointSettings> productOf(const std::vector<SweepAxis>& axes) {
  std::vector<PointSettings> points(1);
  std::set<std::string> keys;
  for (const SweepAxis& axis : axes) {
    if (!keys.insert(axis.key).second) fail("{} is the key of two axes", axis.key);
    if (points.size() * axis.values.size() > kMaxSweepPoints) {
      fail("a sweep can have at most {} points, and these axes give more", kMaxSweepPoints);
    }
    std::vector<PointSettings> longer;
    for (const PointSettings& point : points) {
      for (const std::string& value : axis.values) longer.emplace_back(point).push_back({axis.key, value});
    }
    points = std::move(longer);
  }
  return points;
}

}  // namespace warpsim::validation
