#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <warpsim/calibrate/analyses.hpp>
#include <warpsim/calibrate/samples.hpp>

namespace warpsim::calibrate {
namespace {

using namespace samples;

constexpr double kMostSms = 4096;

size_t smCount(const Measurements& all) {
  const double sms = all.device()["sms"];
  requireClear(sms >= 1 && sms <= kMostSms, "the device has {} SMs", sms);
  return sms;
}

/// A label for each SM. Those that ever shared a cluster are in one GPC, and get the same label.
std::vector<size_t> joinClusters(const Measurements& all) {
  std::vector<size_t> label(smCount(all));
  std::iota(label.begin(), label.end(), 0);
  for (const Measurement& row : all.all("clusters")) {
    const std::vector<double>& sms = row.list("sm");
    requireClear(row["size"] >= 1 && row["size"] <= sms.size(), "a cluster has {} blocks", row["size"]);
    const size_t size = row["size"];
    for (size_t block = 0; block < sms.size(); ++block) {
      requireClear(sms[block] >= 0 && sms[block] < label.size(), "a block ran on SM {}", sms[block]);
      const size_t own = label[sms[block]], first = label[sms[block / size * size]];
      if (own != first) std::ranges::replace(label, std::max(own, first), std::min(own, first));
    }
  }
  return label;
}

/// Every GPC gets an equal share of a long grid, so the SMs of one GPC get equally many blocks.
bool getEqualShares(const Measurements& all, size_t sm, size_t other) {
  const std::vector<double>& blocks = all.first("preference", {{"block", 32}}).list("blocks_of_sm");
  requireClear(blocks.size() == smCount(all), "the probe 'preference' saw other SMs");
  return std::abs(blocks[sm] - blocks[other]) < 0.05 * blocks[sm];
}

/// Each SM's GPC. Some TPCs never take a cluster that is larger than they are, so clusters do not place them;
/// each joins the smallest GPC whose SMs got as many blocks.
std::vector<double> gpcOfSm(const Measurements& all, size_t smsPerTpc) {
  std::map<size_t, std::vector<size_t>> groups;
  const std::vector<size_t> label = joinClusters(all);
  for (size_t sm = 0; sm < label.size(); ++sm) groups[label[sm]].push_back(sm);
  std::vector<std::vector<size_t>> gpcs, loneTpcs;
  for (const auto& [first, sms] : groups) (sms.size() > smsPerTpc ? gpcs : loneTpcs).push_back(sms);
  requireClear(!gpcs.empty(), "no cluster spanned two TPCs");
  for (const std::vector<size_t>& tpc : loneTpcs) {
    auto& smallest = *std::ranges::min_element(gpcs, {}, [&](const std::vector<size_t>& gpc) {
      return std::pair(!getEqualShares(all, tpc.front(), gpc.front()), gpc.size());
    });
    smallest.insert(smallest.end(), tpc.begin(), tpc.end());
  }
  std::vector<double> result(label.size());
  for (size_t gpc = 0; gpc < gpcs.size(); ++gpc)
    for (const size_t sm : gpcs[gpc]) result[sm] = gpc;
  return result;
}

std::vector<double> placementOrder(const Measurements& all) {
  const Measurement& wave = all.first("first_wave", {{"grid", all.device()["sms"]}, {"blocks_per_sm", 1}});
  const std::vector<double>& order = wave.list("sm");
  requireClear(std::set(order.begin(), order.end()).size() == smCount(all), "the first wave left SMs out");
  return order;
}

/// The sorted times in `key` of each SM's blocks.
std::map<double, std::vector<double>> timesBySm(const Measurement& timeline, std::string_view key) {
  std::map<double, std::vector<double>> times;
  const std::vector<double>& sms = timeline.list("sm", key);
  const std::vector<double>& values = timeline.list(key);
  for (size_t i = 0; i < sms.size(); ++i) times[sms[i]].push_back(values[i]);
  for (auto& [sm, list] : times) std::ranges::sort(list);
  return times;
}

double smInterval(const Measurements& all) {
  std::vector<double> intervals;
  for (const auto& [sm, starts] : timesBySm(all.first("first_wave", {{"block", 32}}), "start"))
    if (starts.size() > 1) intervals.push_back((starts.back() - starts.front()) / (starts.size() - 1));
  return median(intervals);
}

size_t countUpTo(const std::vector<double>& sorted, double time) {
  return std::ranges::upper_bound(sorted, time) - sorted.begin();
}

size_t peakBlocks(const Measurement& timeline) {
  auto ends = timesBySm(timeline, "end");
  size_t peak = 0;
  for (const auto& [sm, starts] : timesBySm(timeline, "start"))
    for (size_t i = 0; i < starts.size(); ++i)
      peak = std::max(peak, i + 1 - std::min(i, countUpTo(ends[sm], starts[i])));
  return peak;
}

std::string releaseRule(const Measurements& all) {
  const auto exceeds = [](const Measurement& row) { return peakBlocks(row) > row["blocks_per_sm"]; };
  const bool slots = exceeds(all.first("release_slots", {{"long_warps", 1}}));
  requireClear(slots == exceeds(all.first("release_registers")),
               "slots and registers follow different rules");
  return slots ? "warp" : "block";
}

/// The rule by which SMs get new blocks, judged by what happened shortly before each start once the first
/// block has ended.
std::string refillRule(const Measurements& all) {
  constexpr double kShortly = 1200, kMost = 0.9, kSome = 0.05;
  const Measurement& timeline = all.first("release_slots", {{"long_warps", 1}});
  auto ends = timesBySm(timeline, "end");
  const auto follows = [&](double sm, double start) {
    return countUpTo(ends[sm], start) > countUpTo(ends[sm], start - kShortly);
  };
  double later = 0, afterOwn = 0, afterSibling = 0;
  for (const auto& [sm, starts] : timesBySm(timeline, "start")) {
    const double sibling = std::fmod(sm, 2) == 0 ? sm + 1 : sm - 1;
    for (const double start : starts) {
      if (start < kShortly) continue;
      ++later;
      if (follows(sm, start))
        ++afterOwn;
      else if (follows(sibling, start))
        ++afterSibling;
    }
  }
  requireClear(later >= 20, "only {} blocks started after the first wave", later);
  if (afterOwn + afterSibling >= kMost * later) return afterSibling > kSome * later ? "tpc" : "sm";
  requireClear(afterOwn + afterSibling < 0.6 * later, "some starts follow a block's end, and some do not");
  return "eager";
}

/// The runs of empty blocks whose shared memory leaves room for only one at a time.
Measurements::Rows serialBlocks(const Measurements& all) {
  const double alone = all.first("first_wave", {{"blocks_per_sm", 1}})["shared"];
  return all.all("empty", {{"shared", alone}, {"grid", 100.0 * smCount(all)}});
}

double perWarp(const Measurement& launch, std::string_view counter) {
  return launch[counter] / (launch["grid"] * launch["block"] / 32);
}

template <class Figure>
std::vector<double> figuresOf(const Measurements::Rows& rows, Figure figure) {
  std::vector<double> values;
  for (const Measurement& row : rows) values.push_back(figure(row));
  return values;
}

double blocksPerCycle(const Measurements& all) {
  const auto rows = all.all("empty", {{"block", 32}, {"shared", 0}, {"cluster", 1}});
  return 1 / fitLine(column(rows, "grid"), column(rows, "sm__cycles_elapsed.max")).slope;
}

double kernelOverhead(const Measurements& all) {
  return median(figuresOf(all.all("spin", {{"grid", all.device()["sms"]}}), [](const Measurement& launch) {
    return launch["sm__cycles_elapsed.max"] - launch["sm__cycles_active.max"];
  }));
}

void analyseTurnover(const Measurements& all, ProbedValues& probed) {
  constexpr std::string_view kHow = "counters of empty blocks that run one at a time on each SM";
  const auto usual = [&](auto figure) { return median(figuresOf(serialBlocks(all), figure)); };
  probed.count("dispatch.latency", kHow, [&] {
    return usual([&](const Measurement& launch) {
      const double span = launch["sm__cycles_elapsed.max"] - kernelOverhead(all);
      return (span * smCount(all) - launch["sm__cycles_active.sum"]) / launch["grid"];
    });
  });
  probed.real("dispatch.warp_interval", kHow, [&] {
    const auto blockCycles = [](const Measurement& launch) {
      return launch["sm__ctas_active.sum"] / launch["grid"];
    };
    return 32 * fitLine(column(serialBlocks(all), "block"), figuresOf(serialBlocks(all), blockCycles)).slope;
  });
  probed.count("dispatch.warp_latency", kHow, [&] {
    return usual([](const Measurement& launch) {
      return perWarp(launch, "sm__warps_active.sum") - perWarp(launch, "smsp__warps_active.sum");
    });
  });
}

void analyseFirstAndLastCycles(const Measurements& all, ProbedValues& probed) {
  constexpr std::string_view kHow = "counters of warps that do nothing, spin, or store once";
  const auto drain = [](const Measurement& launch) {
    return perWarp(launch, "smsp__warps_issue_stalled_drain.sum");
  };
  const auto leastDrain = [&] { return quantile(figuresOf(all.all("spin"), drain), 0); };
  probed.count("sm.exit_latency", kHow, leastDrain);
  // A store's acceptance takes the way to L1 and back.
  probed.count("lsu.operand_latency", kHow, [&] {
    return (drain(all.first("drain", {{"stores", 1}, {"block", 32}})) - leastDrain()) / 2;
  });
  // An empty kernel loads one constant, and its warps drain until that has returned.
  probed.count("fetch.warp_start_latency", kHow, [&] {
    const arch::Timing& timing = probed.gpu().timing;
    const auto lifeOf = [](const Measurement& launch) { return perWarp(launch, "smsp__warps_active.sum"); };
    const double life = quantile(figuresOf(serialBlocks(all), lifeOf), 0);
    return life - all.first("pipe", {{"op", "LDC"}})["latency"] + timing.lsu.operandLatency -
           timing.issue.exitLatency;
  });
  probed.count("fetch.first_latency", kHow, [&] {
    const auto untilExit = [&](const Measurement& launch) {
      return perWarp(launch, "smsp__warps_active.sum") - drain(launch);
    };
    Measurements::Rows firstBlocks = all.all("empty");
    std::erase_if(firstBlocks, [&](const Measurement& launch) { return launch["grid"] > smCount(all); });
    return median(figuresOf(firstBlocks, untilExit)) - median(figuresOf(serialBlocks(all), untilExit));
  });
}

}  // namespace

void analyseDispatch(const Measurements& all, ProbedValues& probed) {
  const auto gpcs = [&] { return gpcOfSm(all, probed.gpu().chip.smsPerTpc); };
  probed.count("chip.sms", kFromDriver, [&] { return smCount(all); });
  probed.count("chip.gpcs", "SMs that share clusters", [&] { return quantile(gpcs(), 1) + 1; });
  probed.list("chip.gpc_of_sm", "SMs that share clusters", gpcs);

  constexpr std::string_view kFirstWave = "places and start times of a first wave";
  probed.list("dispatch.order", kFirstWave, [&] { return placementOrder(all); });
  probed.count("dispatch.sm_interval", kFirstWave, [&] { return smInterval(all); });

  constexpr std::string_view kEmpty = "elapsed cycles of kernels that do nothing";
  probed.real("dispatch.blocks_per_cycle", kEmpty, [&] { return blocksPerCycle(all); });
  probed.count("dispatch.kernel_overhead", kEmpty, [&] { return kernelOverhead(all); });
  analyseTurnover(all, probed);
  analyseFirstAndLastCycles(all, probed);

  constexpr std::string_view kEarlyExits = "timelines of blocks whose warps leave early";
  probed.text("dispatch.release", kEarlyExits, [&] { return releaseRule(all); });
  probed.text("dispatch.refill", kEarlyExits, [&] { return refillRule(all); });
}

}  // namespace warpsim::calibrate
