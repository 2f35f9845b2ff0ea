#include <warpsim/validation/binding.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include <warpsim/arch/allocation.hpp>

namespace warpsim::validation {
namespace {

/// Whether twice as much of one resource makes room for nearly twice the blocks, or another limit is near.
bool bindsAlone(const arch::Gpu& gpu, const Shape& shape, arch::Limit limit, uint32_t blocksPerSm) {
  arch::Gpu larger{.architecture = gpu.architecture, .chip = gpu.chip, .sm = gpu.sm};
  arch::Resources& sm = larger.sm;
  if (limit == arch::Limit::Warps) sm.maxWarps *= 2;
  if (limit == arch::Limit::Registers) sm.registers *= 2;
  if (limit == arch::Limit::SharedMemory) sm.sharedBytes *= 2;
  if (limit == arch::Limit::Blocks || limit == arch::Limit::Barriers) {
    sm.maxBlocks *= 2;
    sm.barriers *= 2;
  }
  return arch::calculateOccupancy(larger, shape).capacity.blocksPerSm >= 1.5 * blocksPerSm;
}

class Judge {
 public:
  Judge(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result)
      : gpu_(gpu),
        shape_(shape),
        result_(result),
        occupancy_(arch::calculateOccupancy(gpu, shape)),
        overhead_(gpu.timing.dispatch.kernelOverhead),
        span_(std::max(1.0, static_cast<double>(result.elapsedCycles) - overhead_)),
        blocks_(static_cast<double>(shape.grid.count())),
        waves_(blocks_ / static_cast<double>(std::max<uint64_t>(1, occupancy_.blocksPerWave))) {
    double active = 0, warps = 0, blocks = 0;
    for (const arch::SmResidency& sm : result.sms) {
      active = std::accumulate(sm.whole.cyclesByStates.begin(), sm.whole.cyclesByStates.end(), active);
      warps = std::accumulate(sm.whole.warpCycles.begin(), sm.whole.warpCycles.end(), warps);
      blocks += static_cast<double>(sm.blockCycles);
    }
    activeShare_ = std::max(1.0, active) / span_ / gpu.chip.sms;
    liveWarpShare_ = warps / std::max(1.0, blocks) / shape.warpsPerBlock();
  }

  /// Twice as much of a unit saves half the time if it is saturated, quickly less below that, and less where
  /// another is nearly as busy. What the busiest leaves is spent waiting: twice the warps would hide half of
  /// it.
  Binding judge() const {
    auto [unit, runnerUp] = busiestUnits();
    const double load = loadOf(unit), nearness = loadOf(runnerUp) / std::max(load, 1e-9);
    if (nearness > 0.9) unit.text += fmt::format(", and nearly as much by {}", runnerUp.text);
    const double relieved = span_ / 2 * std::pow(load, 3) * (1 - std::pow(nearness, 6) / 2);
    const double waiting = span_ / 2 * (1 - std::pow(load, 1.5));
    // Without waiting blocks, no resource of the GPU adds warps; so a unit that is fairly busy goes first.
    const bool byUnit = relieved >= waiting * (hasWaitingBlocks() ? 2.0 / 3 : 1.0 / 4);
    const double saved = byUnit ? relieved : waiting * 2 / 3;
    if (overhead_ / 2 > saved) return {"launch_overhead", "the fixed cost of a launch"};
    return byUnit ? unit : hasWaitingBlocks() ? limitOnWarps() : shortageOfWarps();
  }

 private:
  static double loadOf(const Binding& unit) { return *unit.busyPct / 100; }

  std::pair<Binding, Binding> busiestUnits() const {
    const sim::Utilisation& use = result_.utilisation;
    const auto unit = [](const char* id, const char* text, double share) {
      return Binding{id, text, 100 * std::min(1.0, share)};
    };
    // An SM's units count while it has warps: a grid of one block can saturate its SM.
    std::array units = {unit("issue", "the schedulers' issue slots", use.issue / activeShare_),
                        unit("dram", "DRAM's bandwidth", use.dramBusy),
                        unit("l2", "L2's bandwidth", use.l2),
                        unit("load_store", "the load/store unit's bandwidth", use.loadStore / activeShare_),
                        unit("tensor", "the tensor cores", use.tensor / activeShare_),
                        unit("arithmetic", "an arithmetic pipe", use.arithmetic / activeShare_),
                        unit("launch_rate", "the rate at which blocks are launched",
                             blocks_ / gpu_.timing.dispatch.blocksPerCycle / span_)};
    std::ranges::stable_sort(units, std::greater(), loadOf);
    return {units[0], units[1]};
  }

  /// Whether blocks wait for room for long enough that more room would help.
  bool hasWaitingBlocks() const { return waves_ > 1.05 && activeShare_ > 0.6; }

  Binding limitOnWarps() const {
    if (gpu_.timing.dispatch.latency * (waves_ - 1) > span_ / 2)
      return {"turnover", "the time from one block's end to its successor's start"};
    constexpr std::array kTexts = {"block slots", "warp slots", "registers", "shared memory",
                                   "named barriers"};
    for (const arch::Limit limit : occupancy_.binding) {
      if (!bindsAlone(gpu_, shape_, limit, occupancy_.capacity.blocksPerSm)) continue;
      const auto index = static_cast<size_t>(limit);
      return {fmt::format("{}_limit", arch::kLimitNames[index]),
              fmt::format("latency, with the SM's {} keeping more warps out", kTexts[index])};
    }
    return {"occupancy_limits", "latency, with several of the SM's limits keeping more warps out"};
  }

  Binding shortageOfWarps() const {
    if (waves_ <= 0.75) return {"small_grid", "latency, with too few blocks to fill the GPU"};
    if (activeShare_ < 0.75) return {"tail", "its last blocks, which leave SMs idle"};
    if (liveWarpShare_ < 0.75)
      return {"warp_imbalance", "its longest warps, which outlast the rest of their blocks"};
    return {"latency", "latency, with all of its blocks resident at once"};
  }

  const arch::Gpu& gpu_;
  const Shape& shape_;
  const sim::Result& result_;
  arch::Occupancy occupancy_;
  double overhead_;
  double span_;  ///< The cycles in which blocks run.
  double blocks_;
  double waves_;
  double activeShare_;    ///< Of the span, that in which a typical SM has warps.
  double liveWarpShare_;  ///< Of the resident blocks' warps, those that have not retired.
};

}  // namespace

Binding bindingOf(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result) {
  return Judge(gpu, shape, result).judge();
}

}  // namespace warpsim::validation
