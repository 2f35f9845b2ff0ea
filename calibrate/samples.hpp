// Statistics of measured samples. Each throws Unclear if there are too few.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <warpsim/calibrate/measurements.hpp>

namespace warpsim::calibrate::samples {

double mean(std::span<const double> values);
double quantile(std::span<const double> values, double share);
inline double median(std::span<const double> values) { return quantile(values, 0.5); }
/// Half the width of the uniform distribution that has the samples' standard deviation.
double halfWidth(std::span<const double> values);

/// The number under `key` in each row.
std::vector<double> column(const Measurements::Rows& rows, std::string_view key);
/// The lists under `key` of all rows, end to end.
std::vector<double> joined(const Measurements::Rows& rows, std::string_view key);

struct Line {
  double intercept = 0;
  double slope = 0;
};

/// Fits by least squares. Throws Unclear if the points are far from any line.
Line fitLine(std::span<const double> xs, std::span<const double> ys);

/// The usual distance between the samples that lie above `threshold`.
double periodAbove(std::span<const double> values, double threshold);

}  // namespace warpsim::calibrate::samples
