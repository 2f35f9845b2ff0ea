#include <warpsim/validation/sweep/sensitivity.hpp>

#include <algorithm>
#include <functional>

#include <warpsim/validation/resources.hpp>

namespace warpsim::validation {

std::vector<PointSettings> sensitivityPoints() {
  std::vector<PointSettings> points;
  for (const Resource& resource : mainResources())
    points.insert(points.end(), {resource.halved(), resource.doubled()});
  return points;
}

std::vector<Sensitivity> rankResources(const SweepSummary& summary) {
  std::vector<Sensitivity> ranked;
  for (size_t next = 1; next < summary.points.size(); ++next) {
    const PointSummary& halved = summary.points[next - 1];
    const PointSummary& doubled = summary.points[next];
    if (halved.point / 2 != doubled.point / 2) continue;
    const auto [least, most] = std::minmax({1.0, halved.speedup.value_or(1), doubled.speedup.value_or(1)});
    const Resource& resource = mainResources()[halved.point / 2];
    ranked.push_back({resource.name, resource.id, halved, doubled, most / least});
  }
  std::ranges::stable_sort(ranked, std::greater(), &Sensitivity::spread);
  return ranked;
}

}  // namespace warpsim::validation
