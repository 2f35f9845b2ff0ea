#include <algorithm>
#include <cmath>

#include <warpsim/calibrate/analyses.hpp>
#include <warpsim/calibrate/memory_analysis.hpp>

namespace warpsim::calibrate {
namespace {

using namespace samples;

constexpr double kSectorBytes = 32;

class LatencyAnalysis : MemoryAnalysis {
 public:
  using MemoryAnalysis::MemoryAnalysis;

  void latencies() {
    probed_.real("l2.latency", kChase, [&] { return inL2Cycles(mean(walk("walk_l2_again")) - l1Step()); });
    probed_.real("l2.sm_latency_spread", kChase, [&] { return inL2Cycles(halfWidth(ofEachSm(mean))); });
    probed_.real("l2.slice_latency_spread", kChase, [&] { return inL2Cycles(median(ofEachSm(halfWidth))); });
    probed_.count("l2.partitions", kChase, [&] { return farCycles() > 0 ? 2 : 1; });
    probed_.real("l2.far_latency", kChase, [&] { return inL2Cycles(farCycles()); });
    probed_.count("dram.refresh_ns", kChase, [&] { return inNs(refreshCycles()); });
    probed_.count("dram.refresh_interval_ns", kChase, [&] { return inNs(refreshInterval()); });
    probed_.real("dram.latency_ns", kChase, [&] {
      // Half of the lines belong to the other partition.
      const double cycles = mean(walk("walk_dram")) - mean(walk("walk_l2_again")) - farCycles() / 2;
      return inNs(cycles) - memory_.dramRefreshNs * memory_.dramRefreshNs / memory_.dramRefreshIntervalNs / 2;
    });
    probed_.count("dram.first_touch_ns", "a launch's first loads against later ones",
                  [&] { return inNs(firstTouchCycles()); });
    probed_.count("dram.access_bytes", kChase,
                  [&] { return kSectorBytes * periodAbove(walk("walk_sectors"), missThreshold()); });
    probed_.real("l2.usable_share", kChase, [&] { return usableShare(); });
  }

 private:
  double inNs(double smCycles) const { return smCycles / timing_.clocks.smMhz * 1e3; }

  std::vector<double> ofEachSm(double (*summary)(std::span<const double>)) const {
    std::vector<double> values;
    for (const Measurement& row : all_.all("walk_l2_again")) values.push_back(summary(row.list("cycles")));
    return values;
  }

  double missThreshold() const { return quantile(walk("walk_dram"), 0.02) - 10; }

  /// The extra cycles to the far partition of L2. Atomic operations always go to a line's own partition, so
  /// their times fall into one group or two.
  double farCycles() const {
    std::vector<double> times = walk("walk_atomic");
    const double low = quantile(times, 0.25), high = quantile(times, 0.75);
    if (high < 1.25 * low) return 0;
    const double split = (low + high) / 2;
    const auto unclear =
        std::ranges::count_if(times, [&](double t) { return std::abs(t - split) < (high - low) / 8; });
    requireClear(unclear < 0.1 * times.size(), "the times spread widely, but not in two groups");
    const auto far = std::partition(times.begin(), times.end(), [&](double time) { return time < split; });
    return mean({far, times.end()}) - mean({times.begin(), far});
  }

  double firstTouchCycles() const {
    // The timed span also holds a parameter's first use, and the stalls of the instructions around the load.
    constexpr double kStalls = 24;
    const double around = timing_.fetch.constantLatency + timing_.fetch.constantMissLatency + kStalls;
    std::vector<double> launches;
    for (const Measurement& launch : all_.all("cold_first_load", {{"grid", all_.device()["sms"]}}))
      launches.push_back(mean(launch.list("cycles")));
    const double later = mean(walk("walk_dram")) - l1Step() + timing_.lsu.l1Latency;
    return std::max(0.0, mean(launches) - around - later);
  }

  /// The cycles of a DRAM refresh: the longest wait, of a load that arrives just as one begins.
  double refreshCycles() const {
    return quantile(walk("walk_dram"), 0.995) - quantile(walk("walk_dram"), 0.75);
  }

  /// The time between DRAM refreshes, from the share of the slower partition's loads that wait for more than
  /// half of one.
  double refreshInterval() const {
    const std::vector<double> times = walk("walk_dram");
    const double half = refreshCycles() / 2, threshold = quantile(times, 0.75) + half;
    const double late = std::ranges::count_if(times, [&](double time) { return time > threshold; });
    requireClear(late >= 10, "only {} loads met a refresh", late);
    return half * times.size() / memory_.l2Partitions / late;
  }

  /// The share of L2 that data can use, from what still hits in walks over 60% to 100% of its size.
  double usableShare() const {
    const double threshold = missThreshold(), quickest = quantile(walk("walk_l2_again"), 0.05);
    std::vector<double> shares;
    for (const Measurement& row : all_.all("l2_capacity")) {
      const double size = row["span"] / memory_.l2Bytes;
      if (size < 0.59 || size > 1) continue;
      const std::vector<double>& times = row.list("cycles");
      const double hashing = quantile(times, 0.05) - quickest;
      const double hits =
          std::ranges::count_if(times, [&](double time) { return time - hashing < threshold; });
      shares.push_back(size * hits / times.size());
    }
    return mean(shares);
  }
};

}  // namespace

void analyseLatencies(const Measurements& all, ProbedValues& probed) {
  LatencyAnalysis analysis(all, probed);
  analysis.latencies();
}

}  // namespace warpsim::calibrate
