#include <algorithm>
#include <cmath>

#include <warpsim/calibrate/analyses.hpp>
#include <warpsim/calibrate/samples.hpp>

namespace warpsim::calibrate {
namespace {

using namespace samples;

/// The number of schedulers. Row n runs warp 0 beside warp n + 1, and two warps of one scheduler take about
/// twice as long.
double schedulers(const Measurements& all) {
  std::vector<double> times;
  for (const Measurement& pair : all.all("scheduler_sharing")) times.push_back(quantile(pair.list("end"), 1));
  const double alone = quantile(times, 0);
  const auto shared = std::ranges::find_if(times, [&](double time) { return time > 1.4 * alone; });
  requireClear(shared != times.end(), "no two warps slowed each other");
  return shared - times.begin() + 1;
}

bool warpsTakeTurns(const Measurements& all) {
  const std::vector<double>& ends =
      all.first("policy_in_block", {{"chains", 1}, {"meeting", "never"}}).list("end");
  return quantile(ends, 0) > 0.8 * quantile(ends, 1);
}

/// The warp scheduling policy. Equal blocks that start together end in the order in which the schedulers
/// favour them.
std::string policy(const Measurements& all) {
  const Measurement& race = all.first("policy", {{"chains", 1}, {"meeting", "never"}, {"block", 128}});
  const std::span<const double> ends = race.list("end");
  const size_t quarter = ends.size() / 8;  // A quarter of the first of two waves.
  const double ratio = mean(ends.first(quarter)) / mean(ends.subspan(3 * quarter, quarter));
  if (ratio < 0.6) return warpsTakeTurns(all) ? "oldest_block" : "gto";
  if (ratio > 1 / 0.6) return "gty";
  requireClear(ratio > 0.9 && ratio < 1.1, "the oldest blocks took {:.2f} of the youngest's time", ratio);
  return "lrr";
}

double takenBranch(const Measurements& all) {
  const auto rows = all.all("branch", {{"warps", 1}});
  std::vector<double> takenShare = column(rows, "unroll");
  for (double& share : takenShare) share = 1 / share;
  return fitLine(takenShare, column(rows, "cycles")).slope;
}

void analyseIssue(const Measurements& all, ProbedValues& probed) {
  constexpr std::string_view kRace = "warps that race through equal work";
  probed.count("sm.schedulers", kRace, [&] { return schedulers(all); });
  probed.text("sm.policy", kRace, [&] { return policy(all); });
  probed.count("sm.issue_interval", kRace, [&] {
    const Measurement& race = all.first("policy_in_block", {{"chains", 8}, {"meeting", "never"}});
    const double warps = 1.0 * race.list("end").size() / probed.gpu().timing.issue.schedulers;
    return quantile(race.list("end"), 1) / (warps * race["instructions"]);
  });
  probed.count("sm.branch_latency", "a loop, rolled and unrolled", [&] { return takenBranch(all); });
}

void analyseBarriers(const Measurements& all, ProbedValues& probed) {
  constexpr std::string_view kHow = "barriers and fences, back to back";
  const auto barrier = [&] {
    const auto rows = all.all("synchronization", {{"kind", "barrier"}});
    return fitLine(column(rows, "warps"), column(rows, "cycles"));
  };
  probed.count("sm.barrier_latency", kHow, [&] { return barrier().intercept; });
  probed.real("sm.barrier_per_warp", kHow, [&] { return barrier().slope; });
  probed.count("sm.cluster_barrier_latency", kHow, [&] {
    return all.first("synchronization", {{"kind", "cluster_barrier"}})["cycles"];
  });
  probed.count("sm.fence_latency", kHow, [&] {
    return all.first("synchronization", {{"kind", "fence_gpu"}})["cycles"];
  });
  probed.count("sm.fence_interval", kHow, [&] {
    const Measurement& busiest = all.all("synchronization", {{"kind", "fences_on_all_sms"}}).back();
    return busiest["cycles"] / busiest["warps"];
  });
  probed.count("sm.mbarrier_latency", kHow, [&] {
    return all.first("synchronization", {{"kind", "mbarrier"}, {"warps", 2}})["cycles"] / 2;
  });
}

void analysePipes(const Measurements& all, ProbedValues& probed) {
  constexpr std::string_view kHow = "dependent and independent chains of one instruction";
  constexpr std::pair<std::string_view, std::string_view> kTypical[] = {{"fp32", "FFMA"},
                                                                        {"fp16", "HFMA2"},
                                                                        {"fp64", "DFMA"},
                                                                        {"integer", "IADD3"},
                                                                        {"integer_multiply", "IMAD"},
                                                                        {"special", "MUFU"},
                                                                        {"conversion", "F2I"},
                                                                        {"tensor", "HMMA_16816_F32"}};
  const auto take = [&](std::string key, std::string_view op, std::string_view figure) {
    probed.count(std::move(key), kHow, [&] {
      // One warp alone cannot beat the pipe, so the lesser figure is the less disturbed.
      const Measurement& row = all.first("pipe", {{"op", op}});
      return figure == "interval" ? std::min(row[figure], row["one_warp"]) : row[figure];
    });
  };
  for (const auto& [pipe, op] : kTypical)
    for (const std::string_view figure : {"interval", "latency"})
      take(fmt::format("pipe.{}.{}", pipe, figure), op, figure);
  take("pipe.special_register.interval", "S2R", "interval");
  probed.count("pipe.special_register.latency", kHow, [&] {
    // The run that reads no special register has an addition in its place.
    const auto cycles = [&](double read) {
      return all.first("special_register", {{"read", read}})["cycles"];
    };
    return cycles(1) - cycles(0) + probed.gpu().timing.pipes[arch::Pipe::Integer].latency;
  });
  probed.real("lsu.control_interval", kHow, [&] {
    return std::round(all.first("pipe", {{"op", "LDC"}})["interval"]) / probed.gpu().timing.issue.schedulers;
  });
  take("constant.latency", "LDC", "latency");
  take("shared.shuffle_latency", "SHFL", "latency");
}

void analyseGroupMma(const Measurements& all, ProbedValues& probed) {
  constexpr std::string_view kHow = "batches of wgmma m64n256k16 and a wait";
  constexpr double kProductsPerWarp = 16 * 256 * 16;
  const auto batches = [&] {
    const auto rows = all.all("wgmma", {{"n", 256}, {"from_registers", 0}, {"groups", 1}});
    return fitLine(column(rows, "batch"), column(rows, "cycles"));
  };
  probed.real("pipe.wgmma.products_per_cycle", kHow,
              [&] { return kProductsPerWarp / std::round(batches().slope); });
  probed.count("pipe.wgmma.latency", kHow, [&] { return batches().intercept; });
}

/// The first block's readings, of a launch whose blocks run one after another.
std::span<const double> firstBlock(const Measurement& row) {
  return std::span(row.list("cycles")).first(row.list("cycles").size() / row.list("sm").size());
}

double largestQuickLoop(const Measurements& all) {
  const auto loops = all.all("long_loop", {{"grid", 1}});
  const double quick = loops.front().get()["cycles"];
  const auto slow =
      std::ranges::find_if(loops, [&](const Measurement& loop) { return loop["cycles"] > 1.5 * quick; });
  requireClear(slow != loops.begin() && slow != loops.end(), "no loop was too large for the cache");
  return (slow - 1)->get()["bytes"];
}

double preloadedBytes(const Measurements& all) {
  constexpr double kSpacing = 4096;
  const std::span<const double> pieces =
      firstBlock(all.first("cold_code", {{"spacing", kSpacing}, {"jumps", 0}}));
  const double quick = quantile(pieces, 0);
  const auto slow = std::ranges::find_if(pieces, [&](double cycles) { return cycles > 4 * quick; });
  requireClear(slow != pieces.end(), "all of the code came equally fast");
  return (slow - pieces.begin()) * kSpacing;
}

void analyseFetch(const Measurements& all, ProbedValues& probed) {
  constexpr std::string_view kHow = "clock readings in code and parameters on their first use";
  // The quickest jumps found their target in the SM's cache, and most others in the GPC's.
  const auto jumpMiss = [&] {
    const std::vector<double>& jumps = all.first("cold_code", {{"jumps", 1}}).list("cycles");
    return median(jumps) - quantile(jumps, 0);
  };
  probed.count("fetch.cache_bytes", "loops of growing size", [&] { return largestQuickLoop(all); });
  probed.count("fetch.preloaded_bytes", kHow, [&] { return preloadedBytes(all); });
  probed.count("fetch.miss_latency", kHow, jumpMiss);
  probed.count("fetch.prefetch_lines", kHow, [&] {
    constexpr double kSpacing = 512;
    const double cycles = mean(firstBlock(all.first("cold_code", {{"spacing", kSpacing}})));
    return jumpMiss() / (cycles / kSpacing * probed.gpu().timing.fetch.instructionLineBytes);
  });

  constexpr double kStepBytes = 16;
  const auto steps = [&] {
    return firstBlock(all.first("cold_constants", {{"parameters", 1}, {"spacing", kStepBytes}}));
  };
  probed.count("constant.miss_latency", kHow, [&] { return quantile(steps(), 0.9) - median(steps()); });
  probed.count("constant.operand_miss_latency", kHow, [&] {
    // The probe's first instructions use two lines, which the last launch's later blocks find in the cache.
    // All schedulers of all SMs miss at once, as in most launches; a lone warp waits less than half as long.
    std::vector<double> cold;
    for (const Measurement& launch :
         all.all("cold_first_load", {{"grid", all.device()["sms"]}, {"block", 256}}))
      cold.push_back(median(launch.list("before")));
    return (median(cold) - all.all("cold_first_load").back().get().list("before").front()) / 2;
  });
  probed.count("constant.line_bytes", kHow,
               [&] { return kStepBytes * periodAbove(steps(), 1.2 * median(steps())); });
}

}  // namespace

void analyseSm(const Measurements& all, ProbedValues& probed) {
  analyseIssue(all, probed);
  analyseBarriers(all, probed);
  analysePipes(all, probed);
  analyseGroupMma(all, probed);
  analyseFetch(all, probed);
}

}  // namespace warpsim::calibrate
