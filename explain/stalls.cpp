#include <warpsim/explain/stalls.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

namespace metric = validation::metric;

constexpr double kLeastSharePct = 0.05;

SideFigure drainingAside(double sharePct, Basis basis) {
  return {std::string(kDrainingShareId), sharePct, basis,
          fmt::format("{:.0f}% of the counted warps have exited and only wait for their stores.", sharePct)};
}

/// The amounts are in any one unit, and become shares.
void setShares(Explanation& explanation, std::vector<StallShare> amounts, Basis basis) {
  double all = 0;
  for (const StallShare& amount : amounts) all += amount.sharePct;
  if (all <= 0) return;
  for (StallShare& amount : amounts) amount.sharePct *= 100 / all;
  if (const auto drain = std::ranges::find(amounts, "drain", &StallShare::reason); drain != amounts.end()) {
    explanation.asides.push_back(drainingAside(drain->sharePct, basis));
  }
  std::erase_if(amounts, [](const StallShare& share) { return share.sharePct < kLeastSharePct; });
  std::ranges::stable_sort(amounts, std::greater(), &StallShare::sharePct);
  explanation.stalls = std::move(amounts);
  explanation.stallBasis = basis;
}

}  // namespace

void setStalls(Explanation& explanation, const sim::StallCycles& simulated) {
  std::vector<StallShare> amounts;
  for (size_t i = 0; i < simulated.size(); ++i) {
    amounts.push_back({std::string(sim::kStallNames[i]), static_cast<double>(simulated[i])});
  }
  setShares(explanation, std::move(amounts), Basis::Simulated);
}

void setStalls(Explanation& explanation, const validation::MeasuredLaunch& measured) {
  std::vector<StallShare> amounts;
  for (auto at = measured.metrics.lower_bound(metric::kStallPrefix);
       at != measured.metrics.end() && at->first.starts_with(metric::kStallPrefix); ++at) {
    if (!at->first.ends_with(metric::kStallSuffix)) continue;
    const std::string reason = at->first.substr(metric::kStallPrefix.size());
    amounts.push_back({reason.substr(0, reason.rfind(metric::kStallSuffix)), at->second});
  }
  setShares(explanation, std::move(amounts), Basis::Measured);
  const auto draining = measured.metric(metric::kDrainingWarpCycles);
  const auto all = measured.metric(metric::kSchedulerWarpCycles);
  if (draining && all > 0 && explanation.stalls.empty()) {
    explanation.asides.push_back(drainingAside(100 * *draining / *all, Basis::Measured));
  }
}

}  // namespace warpsim::explain
