#include <warpsim/calibrate/samples.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

namespace warpsim::calibrate::samples {

double mean(std::span<const double> values) {
  requireClear(!values.empty(), "there are no samples");
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double quantile(std::span<const double> values, double share) {
  requireClear(!values.empty(), "there are no samples");
  requireClear(std::ranges::none_of(values, [](double x) { return std::isnan(x); }), "a sample is no number");
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return sorted[std::lround(share * (sorted.size() - 1))];
}

double halfWidth(std::span<const double> values) {
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(3 * squares / values.size());
}

std::vector<double> column(const Measurements::Rows& rows, std::string_view key) {
  std::vector<double> values;
  for (const Measurement& row : rows) values.push_back(row[key]);
  return values;
}

std::vector<double> joined(const Measurements::Rows& rows, std::string_view key) {
  std::vector<double> values;
  for (const Measurement& row : rows) values.insert(values.end(), row.list(key).begin(), row.list(key).end());
  return values;
}

Line fitLine(std::span<const double> xs, std::span<const double> ys) {
  constexpr double kLeastCorrelation = 0.98;
  const double meanX = mean(xs), meanY = mean(ys);
  double xx = 0, xy = 0, yy = 0;
  for (size_t i = 0; i < xs.size(); ++i) {
    xx += (xs[i] - meanX) * (xs[i] - meanX);
    xy += (xs[i] - meanX) * (ys[i] - meanY);
    yy += (ys[i] - meanY) * (ys[i] - meanY);
  }
  requireClear(xx > 0 && std::abs(xy) >= kLeastCorrelation * std::sqrt(xx * yy),
               "the samples lie on no line");
  return {meanY - xy / xx * meanX, xy / xx};
}

double periodAbove(std::span<const double> values, double threshold) {
  std::vector<double> distances;
  std::optional<size_t> last;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] <= threshold) continue;
    if (last) distances.push_back(i - *last);
    last = i;
  }
  return median(distances);
}

}  // namespace warpsim::calibrate::samples
