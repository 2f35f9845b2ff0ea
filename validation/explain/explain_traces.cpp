#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <warpsim/validation/caveats.hpp>
#include <warpsim/validation/explain/advice.hpp>
#include <warpsim/validation/explain/detail_keeper.hpp>
#include <warpsim/validation/explain/hot_spots.hpp>
#include <warpsim/validation/explain/judgement.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::validation {
namespace {

/// Of the active cycles, the share with blocks above the ceiling from which early release is worth a replay.
constexpr double kCrowdedShare = 0.01;
constexpr double kLargeErrorPoints = 5;

UnitLoad busiestUnit(const sim::Result& result, const arch::Gpu& gpu) {
  const sim::Utilisation& use = result.utilisation;
  const std::array<UnitLoad, 6> loads = {{{"DRAM bandwidth", use.dram},
                                          {"L2 throughput", use.l2},
                                          {"tensor core throughput", use.tensor},
                                          {"an arithmetic pipe's throughput", use.arithmetic},
                                          {"the load/store unit's throughput", use.loadStore},
                                          {"the schedulers' issue slots", use.issue}}};
  UnitLoad busiest = std::ranges::max(loads, {}, &UnitLoad::pct);
  // Of the elapsed cycles, as profilers give it.
  busiest.pct *= 100 * (1 - gpu.timing.dispatch.kernelOverhead /
                                std::max(1.0, static_cast<double>(result.elapsedCycles)));
  return busiest;
}

class TraceExplainer {
 public:
  TraceExplainer(const InputLaunch& launch, const Scenario& scenario, const ReplayOptions& options,
                 const traces::Trace& trace, const sim::Result& result)
      : gpu_(scenario.gpu),
        options_(options),
        trace_(trace),
        result_(result),
        simulated_(simulatedFigures(gpu_, trace.shape, result, options.seed)),
        facts_{.name = launch.info.name,
               .measured = scenario.asMeasured && launch.measured ? &*launch.measured : nullptr,
               .gpu = &gpu_,
               .hasResources = true} {}

  void explain(const sim::SlotSums& sums, Explanation& explanation) {
    gatherFacts(sums);
    const bool measured = leadToCounters();
    explanation.shape = trace_.shape;
    explanation.simulated = simulated_;
    explanation.achievedBasis = measured ? Basis::Measured : Basis::Simulated;
    explanation.causes = rankedCauses(facts_.points, Basis::Simulated, measured);
    judge(facts_, explanation);
    std::vector<StallShare> stalls;
    for (size_t i = 0; i < result_.stalls.size(); ++i) {
      stalls.push_back({std::string(sim::kStallNames[i]), static_cast<double>(result_.stalls[i])});
    }
    setStalls(explanation, std::move(stalls), Basis::Simulated);
    explanation.program = trace_.program;
    explanation.instructions = result_.instructions;
    findHotSpots(explanation);
    addEarlyReleaseGain(sums, explanation);
    checkAdvice(explanation.advice);
    if (std::abs(facts_.points[CauseId::Unexplained]) >= kLargeErrorPoints) {
      explanation.findings.push_back({"model_error", Severity::Caution,
                                      fmt::format("The replay gives {:.1f}% where {:.1f}% was measured, so "
                                                  "trust the causes only as far as that.",
                                                  *simulated_.achievedOccupancyPct, *facts_.achievedPct)});
      std::ranges::stable_sort(explanation.findings, {}, &Finding::severity);
    }
  }

 private:
  void gatherFacts(const sim::SlotSums& sums) {
    setCeiling(facts_, trace_.shape);
    recogniseKernel(facts_, trace_.program.get());
    facts_.points = simulatedPoints(gpu_, trace_.shape, result_, sums, options_.seed);
    facts_.achievedPct = simulated_.achievedOccupancyPct;
    facts_.activeCycles = static_cast<double>(sums.activeCycles) / gpu_.chip.sms;
    facts_.elapsedCycles = simulated_.elapsedCycles;
    facts_.durationNs = simulated_.durationNs;
    facts_.smEfficiencyPct = simulated_.smEfficiencyPct;
    facts_.warpCycles = static_cast<double>(sums.resident) / (facts_.blocks() * trace_.shape.warpsPerBlock());
    facts_.busiest = busiestUnit(result_, gpu_);
    facts_.knowsAllUnits = true;
  }

  /// Starts the sum at the theoretical figure that a profiler prints, and ends it at the measured one.
  bool leadToCounters() {
    const double hardwarePct = *facts_.theoreticalPct;
    const double printedPct = facts_.metric(metric::kTheoreticalPct)
                                  .value_or(arch::printedTheoreticalPct(gpu_, trace_.shape, gpu_.counter));
    if (std::abs(printedPct - hardwarePct) > 0.011) {
      facts_.theoreticalPct = printedPct;
      facts_.points[CauseId::ProfilerFormula] = hardwarePct - printedPct;
    }
    if (facts_.measured == nullptr) return false;
    takeCounters(facts_);
    facts_.points[CauseId::Unexplained] = *facts_.achievedPct - *simulated_.achievedOccupancyPct;
    return facts_.metric(metric::kAchievedPct) || facts_.metric(metric::kWarpCycles);
  }

  Figures replayWith(const arch::Gpu& gpu, const Shape& shape) const {
    traces::Trace changed = trace_;
    changed.shape = shape;
    const sim::Options options{.scheduler = options_.scheduler, .useControlBits = options_.useControlBits};
    return simulatedFigures(gpu, shape, sim::replay(gpu, changed, options), options_.seed);
  }

  double timeChangePct(const Figures& changed) const {
    return 100 * (*changed.durationNs / *simulated_.durationNs - 1);
  }

  void addEarlyReleaseGain(const sim::SlotSums& sums, Explanation& explanation) const {
    if (static_cast<double>(sums.crowdedCycles) < kCrowdedShare * static_cast<double>(sums.activeCycles))
      return;
    arch::Gpu holding = gpu_;
    holding.timing.dispatch.release = arch::Release::Block;
    const Figures held = replayWith(holding, trace_.shape);
    const double gain = *simulated_.achievedOccupancyPct - *held.achievedOccupancyPct;
    explanation.asides.push_back(
        {"early_release_gain_points", gain, Basis::Simulated,
         fmt::format("If exited warps held their slots until their block ended, occupancy would be {:.1f} "
                     "points lower, and the time {:+.0f}%.",
                     gain, timeChangePct(held))});
  }

  void checkAdvice(std::vector<Advice>& advice) const {
    for (Advice& one : advice) {
      if (!keepsTheWork(one)) continue;
      const Figures changed = replayWith(gpu_, one.shape);
      one.achievedPct = changed.achievedOccupancyPct;
      one.timeChangePct = timeChangePct(changed);
      one.checked = true;
    }
    rankAdvice(advice);
  }

  const arch::Gpu& gpu_;
  const ReplayOptions& options_;
  const traces::Trace& trace_;
  const sim::Result& result_;
  Figures simulated_;
  Facts facts_;
};

Explanation headingOf(const InputLaunch& launch, const Input& input, std::shared_ptr<const arch::Gpu> gpu) {
  Explanation explanation{.name = launch.info.name,
                          .source = input.path.string(),
                          .launch = launch.index,
                          .weight = launch.weight,
                          .gpu = std::move(gpu)};
  explanation.hash = launch.hash;
  explanation.approximate = !launch.info.approximations.empty();
  if (launch.measured) explanation.measured = measuredFigures(*launch.measured);
  return explanation;
}

}  // namespace

std::vector<Explanation> explainTraces(const Input& input, const Scenario& scenario, ReplayOptions options) {
  const auto gpu = std::make_shared<const arch::Gpu>(scenario.gpu);
  std::vector<Explanation> explanations;
  for (const InputLaunch& launch : input.launches) explanations.push_back(headingOf(launch, input, gpu));
  DetailKeeper keeper(explanations);
  std::vector<std::unique_ptr<sim::SlotLedger>> ledgers(explanations.size());
  const sim::Options plain{.scheduler = options.scheduler, .useControlBits = options.useControlBits};
  options.l2 = L2Start::Cold;  // Advice is replayed from cold caches, and must start as the launch did.
  options.profileInstructions = true;
  options.observers = [&](size_t position) {
    ledgers[position] = std::make_unique<sim::SlotLedger>();
    return std::vector<sim::Observer*>{ledgers[position].get()};
  };
  options.inspect = [&](size_t position, const traces::Trace& trace, const sim::Result& result) {
    const InputLaunch& launch = input.launches[position];
    const std::unique_ptr<sim::SlotLedger> ledger = std::move(ledgers[position]);
    TraceExplainer(launch, scenario, options, trace, result).explain(ledger->sums(), explanations[position]);
    explanations[position].watch = [gpu, plain, open = launch.open,
                                    shape = trace.shape](const std::vector<sim::Observer*>& observers) {
      traces::Trace again = open();
      again.shape = shape;
      sim::Options watched = plain;
      watched.observers = observers;
      sim::replay(*gpu, again, watched);
    };
    keeper.admit(position);
  };
  std::vector<ReplayedLaunch> replayed = replayAll(input, scenario, options);
  const std::optional<arch::Gpu> recorded = scenario.asMeasured ? std::nullopt : recordedGpu(input);
  for (size_t i = 0; i < explanations.size(); ++i) {
    explanations[i].shape = replayed[i].shape;
    explanations[i].failure = std::move(replayed[i].failure);
    explanations[i].notes = std::move(replayed[i].notes);
    for (std::string& caveat : whatIfCaveats(recorded, input.launches[i].info.shape, scenario)) {
      explanations[i].findings.push_back({"what_if", Severity::Caution, std::move(caveat)});
    }
    std::ranges::stable_sort(explanations[i].findings, {}, &Finding::severity);
  }
  return explanations;
}

}  // namespace warpsim::validation
