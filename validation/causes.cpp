#include <warpsim/validation/causes.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <warpsim/arch/counter_definition.hpp>
#include <warpsim/validation/figures.hpp>

namespace warpsim::validation {
namespace {

constexpr std::array<std::pair<arch::CounterStep, CauseId>, 5> kCounterSteps = {{
    {arch::CounterStep::CountedStates, CauseId::CountedStates},
    {arch::CounterStep::CounterGating, CauseId::CounterGating},
    {arch::CounterStep::SmSampling, CauseId::SmSampling},
    {arch::CounterStep::ReplaySkew, CauseId::ReplaySkew},
    {arch::CounterStep::Clamp, CauseId::Clamp},
}};

/// A cluster needs room on several SMs at once, so slots can stay empty while the dispatcher has time to
/// spare.
bool waitsForWholeClusters(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result) {
  const double dispatching = static_cast<double>(shape.grid.count()) / gpu.timing.dispatch.blocksPerCycle;
  return shape.cluster.count() > 1 && dispatching < static_cast<double>(result.elapsedCycles) / 2;
}

}  // namespace

double CausePoints::sum() const { return std::accumulate(points.begin(), points.end(), 0.0); }

CauseId CausePoints::largest() const {
  const auto bySize = [](double first, double second) { return std::abs(first) < std::abs(second); };
  return static_cast<CauseId>(std::max_element(points.begin(), points.end() - 1, bySize) - points.begin());
}

void CausePoints::add(const CausePoints& other, double weight) {
  for (size_t i = 0; i < points.size(); ++i) points[i] += weight * other.points[i];
}

CausePoints slotCycles(const sim::SlotSums& sums) {
  CausePoints cycles;
  cycles[CauseId::EarlyRelease] = static_cast<double>(sums.earlyRelease);
  cycles[CauseId::WarpImbalance] = -static_cast<double>(sums.warpImbalance);
  cycles[CauseId::SmallGrid] = -static_cast<double>(sums.smallGrid);
  cycles[CauseId::Tail] = -static_cast<double>(sums.tail);
  cycles[CauseId::Turnover] = -static_cast<double>(sums.turnover);
  cycles[CauseId::LaunchRate] = -static_cast<double>(sums.launchRate);
  return cycles;
}

CausePoints simulatedPoints(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result,
                            const sim::SlotSums& sums, uint64_t seed) {
  CausePoints points;
  points.add(slotCycles(sums),
             100 / (static_cast<double>(std::max<uint64_t>(sums.activeCycles, 1)) * gpu.sm.maxWarps));
  if (waitsForWholeClusters(gpu, shape, result)) {
    points[CauseId::Turnover] += std::exchange(points[CauseId::LaunchRate], 0);
  }
  const arch::CounterInput input = counterInputOf(gpu, shape, result, seed);
  double before = arch::readCounters(gpu.counter, input, arch::CounterStep::Residency).achievedOccupancyPct;
  for (const auto& [step, cause] : kCounterSteps) {
    const double after = arch::readCounters(gpu.counter, input, step).achievedOccupancyPct;
    points[cause] = after - std::exchange(before, after);
  }
  return points;
}

std::vector<Cause> rankedCauses(const CausePoints& points, Basis basis, bool measured) {
  std::vector<Cause> causes;
  for (size_t i = 0; i < points.points.size(); ++i) {
    const auto id = static_cast<CauseId>(i);
    if (id == CauseId::Unexplained && measured) {
      causes.push_back({id, points[id], Basis::Measured});
    } else if (points[id] != 0) {
      causes.push_back({id, points[id], basis});
    }
  }
  std::ranges::stable_sort(causes, std::greater(), [](const Cause& cause) { return std::abs(cause.points); });
  return causes;
}

}  // namespace warpsim::validation
