// Halves and doubles each main resource, and ranks them by their effect on time.
#pragma once

#include <string_view>
#include <vector>

#include <warpsim/validation/sweep/summary.hpp>

namespace warpsim::validation {

/// Two for each resource: halved, then doubled.
std::vector<PointSettings> sensitivityPoints();

struct Sensitivity {
  std::string_view resource;
  std::string_view id;  ///< What `bound_by` calls it; may be empty.
  PointSummary halved;
  PointSummary doubled;
  /// The longest time over the shortest, of these two and the baseline, as far as they ran.
  double spread = 1;
};

/// Widest spread first. `summary` is of a sweep over sensitivityPoints; a resource that it has only half of
/// is left out.
std::vector<Sensitivity> rankResources(const SweepSummary& summary);

}  // namespace warpsim::validation
