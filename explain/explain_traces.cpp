#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include <warpsim/base/quantities.hpp>
#include <warpsim/explain/explain.hpp>
#include <warpsim/explain/findings.hpp>
#include <warpsim/explain/hot_spots.hpp>
#include <warpsim/explain/judgement.hpp>
#include <warpsim/explain/stalls.hpp>
#include <warpsim/validation/caveats.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

/// Early release is worth a replay of its own once SMs hold more than their theoretical blocks in this share
/// of the active cycles.
constexpr double kNotableExcessShare = 0.01;
constexpr double kLargeTimeError = 0.2;

class TraceExplainer {
 public:
  TraceExplainer(const validation::InputLaunch& launch, const validation::Scenario& scenario, uint64_t seed,
                 const traces::Trace& trace, const sim::Result& result)
      : gpu_(scenario.gpu),
        seed_(seed),
        trace_(trace),
        result_(result),
        simulated_(validation::simulatedFigures(gpu_, trace.shape, result, seed)),
        facts_{.name = launch.info.name,
               .measured = scenario.asMeasured && launch.measured ? &*launch.measured : nullptr,
               .gpu = &gpu_,
               .hasResources = true} {}

  void explain(const sim::SlotSums& sums, Explanation& explanation) {
    gatherFacts(sums);
    const bool measured = addCausesOfMeasuring();
    explanation.shape = trace_.shape;
    explanation.simulated = simulated_;
    explanation.achievedBasis = measured ? Basis::Measured : Basis::Simulated;
    explanation.causes = validation::rankedCauses(facts_.points, Basis::Simulated, measured);
    judge(facts_, explanation);
    setStalls(explanation, result_.stalls);
    explanation.program = trace_.program;
    explanation.instructions = result_.instructions;
    findHotSpots(explanation);
    explanation.exceedsCeiling = static_cast<double>(sums.crowdedCycles) >=
                                 kNotableExcessShare * static_cast<double>(sums.activeCycles);
    checkTime(explanation.findings);
  }

 private:
  void checkTime(std::vector<Finding>& findings) const {
    if (std::abs(*simulated_.durationNs - *facts_.durationNs) >= kLargeTimeError * *facts_.durationNs) {
      add(findings, "model_error", Severity::Caution,
          "The replay takes {} where {} was measured, so trust the verdict, the waits and any gain only as "
          "far as that.",
          durationText(*simulated_.durationNs), durationText(*facts_.durationNs));
    }
  }

  void gatherFacts(const sim::SlotSums& sums) {
    setCeiling(facts_, trace_.shape);
    recogniseKernel(facts_, trace_.program.get());
    facts_.points = validation::simulatedPoints(gpu_, trace_.shape, result_, sums, seed_);
    facts_.achievedPct = simulated_.achievedOccupancyPct;
    facts_.activeCycles = static_cast<double>(sums.activeCycles) / gpu_.chip.sms;
    facts_.elapsedCycles = simulated_.elapsedCycles;
    facts_.durationNs = simulated_.durationNs;
    facts_.smEfficiencyPct = simulated_.smEfficiencyPct;
    facts_.warpCycles = static_cast<double>(sums.resident) / (facts_.blocks() * trace_.shape.warpsPerBlock());
    facts_.binding = validation::bindingOf(gpu_, trace_.shape, result_);
  }

  /// Adds the causes that make the sum start at the theoretical occupancy that a profiler prints, and end at
  /// the measured one.
  bool addCausesOfMeasuring() {
    const double hardwarePct = *facts_.theoreticalPct;
    const double printedPct = facts_.metric(metric::kTheoreticalPct)
                                  .value_or(arch::printedTheoreticalPct(gpu_, trace_.shape, gpu_.counter));
    if (std::abs(printedPct - hardwarePct) > kPrintedRounding) {
      facts_.theoreticalPct = printedPct;
      facts_.points[CauseId::ProfilerFormula] = hardwarePct - printedPct;
    }
    if (facts_.measured == nullptr) return false;
    takeCounters(facts_);
    facts_.points[CauseId::Unexplained] = *facts_.achievedPct - *simulated_.achievedOccupancyPct;
    return facts_.metric(metric::kAchievedPct) || facts_.metric(metric::kWarpCycles);
  }

  const arch::Gpu& gpu_;
  uint64_t seed_;
  const traces::Trace& trace_;
  const sim::Result& result_;
  validation::Figures simulated_;
  Facts facts_;
};

Explanation headingOf(const validation::InputLaunch& launch, const validation::Input& input,
                      std::shared_ptr<const arch::Gpu> gpu) {
  Explanation explanation{.name = launch.info.name,
                          .source = input.path.string(),
                          .launch = launch.index,
                          .weight = launch.weight,
                          .gpu = std::move(gpu)};
  explanation.hash = launch.hash;
  if (launch.measured) explanation.measured = validation::measuredFigures(*launch.measured);
  if (const auto total = validation::measuredTotal(launch)) explanation.measuredTotalNs = total->durationNs;
  return explanation;
}

/// Lets the explanation replay its trace again, from cold caches as the first time.
void allowReplays(Explanation& explanation, const std::function<traces::Trace()>& open,
                  const validation::ReplayOptions& options, bool keepsCode) {
  const sim::Options plain{.scheduler = options.scheduler, .useControlBits = options.useControlBits};
  const auto replay = [open](const arch::Gpu& gpu, const Shape& shape, const sim::Options& how) {
    traces::Trace trace = open();
    trace.shape = shape;
    return sim::replay(gpu, trace, how);
  };
  explanation.watch = [replay, plain, gpu = explanation.gpu,
                       shape = *explanation.shape](const std::vector<sim::Observer*>& observers) {
    sim::Options watched = plain;
    watched.observers = observers;
    replay(*gpu, shape, watched);
  };
  explanation.replay = [replay, plain, seed = options.seed](const arch::Gpu& gpu, const Shape& shape,
                                                            unsigned jobs,
                                                            const std::function<void(uint64_t)>& progress) {
    sim::Options followed = plain;
    followed.progress = progress;
    followed.jobs = jobs;
    return validation::simulatedFigures(gpu, shape, replay(gpu, shape, followed), seed);
  };
  if (keepsCode) return;
  explanation.program = nullptr;
  explanation.instructions = std::vector<sim::InstructionProfile>();
  explanation.replayForCode = [open, plain, gpu = explanation.gpu, shape = *explanation.shape] {
    traces::Trace trace = open();
    trace.shape = shape;
    sim::Options profiled = plain;
    profiled.profileInstructions = true;
    return ProfiledCode{trace.program, sim::replay(*gpu, trace, profiled).instructions};
  };
}

void addOutcomes(std::vector<Explanation>& explanations, std::vector<validation::ReplayedLaunch> replayed,
                 const validation::Input& input, const validation::Scenario& scenario) {
  const std::optional<arch::Gpu> recorded =
      scenario.asMeasured ? std::nullopt : validation::recordedGpu(input);
  const std::optional<std::string> unchecked = validation::evidenceCaveat(scenario);
  for (size_t i = 0; i < explanations.size(); ++i) {
    explanations[i].shape = replayed[i].shape;
    explanations[i].failure = std::move(replayed[i].failure);
    explanations[i].notes = std::move(replayed[i].notes);
    explanations[i].approximate = !explanations[i].notes.empty();
    if (unchecked) explanations[i].findings.push_back({"unchecked_gpu", Severity::Caution, *unchecked});
    for (std::string& caveat : validation::whatIfCaveats(recorded, input.launches[i].info.shape, scenario)) {
      explanations[i].findings.push_back({"what_if", Severity::Caution, std::move(caveat)});
    }
    std::ranges::stable_sort(explanations[i].findings, {}, &Finding::severity);
  }
}

}  // namespace

std::vector<Explanation> explainTraces(const validation::Input& input, const validation::Scenario& scenario,
                                       validation::ReplayOptions options) {
  const auto gpu = std::make_shared<const arch::Gpu>(scenario.gpu);
  std::vector<Explanation> explanations;
  explanations.reserve(input.launches.size());
  for (const validation::InputLaunch& launch : input.launches)
    explanations.push_back(headingOf(launch, input, gpu));
  std::vector<std::unique_ptr<sim::SlotLedger>> ledgers(explanations.size());
  options.l2 =
      validation::L2Start::Cold;  // Changes are replayed from cold caches, and must start as the launch did.
  options.profileInstructions = true;
  options.observers = [&ledgers, others = std::move(options.observers)](size_t position) {
    std::vector<sim::Observer*> observers = others ? others(position) : std::vector<sim::Observer*>();
    ledgers[position] = std::make_unique<sim::SlotLedger>();
    observers.push_back(ledgers[position].get());
    return observers;
  };
  options.inspect = [&](size_t position, const traces::Trace& trace, const sim::Result& result) {
    const validation::InputLaunch& launch = input.launches[position];
    const std::unique_ptr<sim::SlotLedger> ledger = std::move(ledgers[position]);
    TraceExplainer(launch, scenario, options.seed, trace, result)
        .explain(ledger->sums(), explanations[position]);
    // Opening an imported trace parses it, so a few stay open; many would use up memory and descriptors.
    const bool few = explanations.size() <= kMostDetailed;
    allowReplays(explanations[position], few ? [trace] { return trace; } : launch.open, options, few);
  };
  addOutcomes(explanations, validation::replayAll(input, scenario, options), input, scenario);
  return explanations;
}

}  // namespace warpsim::explain
