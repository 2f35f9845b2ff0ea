#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/validation/explain/detail_keeper.hpp>
#include <warpsim/validation/explain/explain.hpp>
#include <warpsim/validation/explain/hot_spots.hpp>
#include <warpsim/validation/explain/inference.hpp>
#include <warpsim/validation/explain/judgement.hpp>
#include <warpsim/validation/explain/profile_gpu.hpp>
#include <warpsim/validation/explain/rebuilt_warps.hpp>
#include <warpsim/validation/explain/stalls.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::validation {
namespace {

constexpr std::string_view kCaptureCommand = "warpsim capture -o run1 -- PROGRAM && warpsim explain run1";
constexpr uint64_t kRebuiltWarps = 1024;

/// The source page's warps, replayed on a miniature of the launch.
std::optional<CausePoints> replayRebuilt(const Facts& facts, const SourcePage& page) {
  const Miniature model = miniatureOf(facts, kRebuiltWarps);
  const std::optional<traces::Trace> trace = rebuildWarps(facts, page, model);
  if (!trace) return std::nullopt;
  SteadyLedger ledger(model);
  sim::replay(model.gpu, *trace, {.observers = {&ledger}});
  return ledger.outcome().points;
}

Undecided undecidedBetween(const std::vector<CauseId>& rivals) {
  std::vector<std::string_view> labels;
  for (const CauseId rival : rivals) labels.push_back(nameOf(rival).label);
  return {rivals,
          fmt::format(
              "These totals cannot tell which is the largest cause: {}. The split shown is the likeliest.",
              fmt::join(labels, ", or ")),
          std::string(kCaptureCommand)};
}

std::string counterCommand(Profiler profiler) {
  return profiler == Profiler::Nvprof
             ? "nvprof --print-gpu-trace --csv --metrics achieved_occupancy,sm_efficiency PROGRAM"
             : "ncu PROGRAM | warpsim explain -";
}

class ProfileExplainer {
 public:
  ProfileExplainer(const MeasuredLaunch& launch, const ProfileGpu& device, DurationInferences& byDuration,
                   Explanation& explanation)
      : launch_(launch),
        byDuration_(byDuration),
        explanation_(explanation),
        facts_{.name = launch.name, .measured = &launch, .gpu = device.gpu.get(), .pointsAreFitted = true} {
    explanation.name = launch.name.empty() ? "(unnamed kernel)" : launch.name;
    explanation.weight = launch.calls;
    explanation.gpu = device.gpu;
    explanation.missing = device.missing;
    explanation.notes = device.notes;
  }

  void explain() {
    if (!launch_.failure.empty()) {
      explanation_.failure = launch_.failure;
      explanation_.findings.push_back({"failed_launch", Severity::Impossible,
                                       "The launch failed under the profiler, so its figures mean nothing."});
      return;
    }
    gatherFacts();
    readSource();
    if (facts_.hasCeiling) infer();
    judge(facts_, explanation_);
    listWhatIsMissing();
    setStalls(explanation_, launch_);
  }

 private:
  void gatherFacts() {
    explanation_.shape = shapeOf(launch_, facts_.gpu);
    facts_.hasResources = launch_.metric(metric::kRegisters).has_value();
    facts_.theoreticalPct = launch_.metric(metric::kTheoreticalPct);
    const std::optional<uint32_t> printed = printedBlocksPerSm(launch_, facts_.gpu);
    facts_.blocksPerSm = printed.value_or(0);
    if (explanation_.shape) facts_.shape = *explanation_.shape;
    if (facts_.gpu != nullptr && explanation_.shape) {
      const bool byFormula = isPrintedByFormula();
      setCeiling(facts_, *explanation_.shape, byFormula ? std::nullopt : printed);
      if (byFormula) formulaPoints_ = *facts_.theoreticalPct - *launch_.metric(metric::kTheoreticalPct);
      if (!facts_.hasCeiling) {
        explanation_.missing.push_back(
            fmt::format("this launch cannot run on {}: {}. --gpu names another GPU", facts_.gpu->name,
                        facts_.occupancy.refusal));
      }
    }
    takeCounters(facts_);
    recogniseKernel(facts_, nullptr);
    explanation_.measured = measuredFigures(launch_);
    explanation_.measured->achievedOccupancyPct = facts_.achievedPct;
  }

  /// The printed theoretical figure is not the hardware's, and is what this GPU's old profiler computes.
  bool isPrintedByFormula() const {
    const auto printed = launch_.metric(metric::kTheoreticalPct);
    const double formula = arch::printedTheoreticalPct(*facts_.gpu, facts_.shape, facts_.gpu->counter);
    return printed && std::abs(*printed - formula) < 0.2 &&
           formula < arch::calculateOccupancy(*facts_.gpu, facts_.shape).theoreticalPct;
  }

  void readSource() {
    if (launch_.instructions.empty()) return;
    try {
      const SourcePage page = readSourcePage(launch_.instructions);
      decider_ = page.decider;
      explanation_.program = page.program;
      explanation_.instructions = page.profiles;
      findHotSpots(explanation_);
      if (facts_.hasCeiling) rebuilt_ = replayRebuilt(facts_, page);
    } catch (const Error& error) {
      explanation_.notes.push_back(fmt::format("the source page could not be replayed: {}", error.what()));
    }
    if (!rebuilt_) return;
    const double achievedPct = *facts_.theoreticalPct + rebuilt_->sum();
    explanation_.asides.push_back({std::string(kRebuiltAside), achievedPct, Basis::Inferred,
                                   fmt::format("Warps rebuilt from the source page, each with "
                                               "the mean number of loop trips, reach {:.1f}%.",
                                               achievedPct)});
  }

  /// The source page changes the points only where it overturns the totals' likeliest reading, so that a
  /// report and its exported text otherwise agree.
  void settleBySource(Inference& inference) {
    if (inference.rivals.empty() || (decider_ != Decider::Thread && decider_ != Decider::Block)) return;
    Inference informed = inferFromCounters(facts_, decider_);
    const double inDoubt = informed.points[CauseId::WarpImbalance] + informed.points[CauseId::Tail];
    const bool rebuiltAgree =
        rebuilt_ && decider_ == Decider::Thread && (*rebuilt_)[CauseId::WarpImbalance] <= inDoubt / 2;
    if (rebuiltAgree && informed.points.largest() == CauseId::WarpImbalance) informed.rivals.clear();
    if (informed.points.largest() == inference.points.largest()) informed.points = inference.points;
    inference = std::move(informed);
    explanation_.notes.emplace_back(decider_ == Decider::Thread
                                        ? "the source page shows that only the thread index steers a "
                                          "kernel's work, so its blocks are equal"
                                        : "the source page shows that only the block index steers a kernel's "
                                          "work, so a block's warps are equal");
  }

  void infer() {
    if (facts_.achievedPct > 0) {
      Inference inference = inferFromCounters(facts_);
      settleBySource(inference);
      adopt(inference, Basis::Measured);
      if (!inference.rivals.empty()) explanation_.undecided = undecidedBetween(inference.rivals);
    } else if (!facts_.achievedPct && rebuilt_) {
      facts_.points = *rebuilt_;
      facts_.achievedPct = *facts_.theoreticalPct + rebuilt_->sum();
      explanation_.achievedBasis = Basis::Inferred;
      explanation_.causes = rankedCauses(*rebuilt_, Basis::Inferred, false);
    } else if (!facts_.achievedPct && facts_.elapsedCycles) {
      adopt(byDuration_.of(facts_), Basis::Inferred);
      explanation_.undecided = {{CauseId::WarpImbalance, CauseId::Tail},
                                "The file has no counters, so all warps were taken to live equally long; "
                                "uneven work would lower the figure.",
                                counterCommand(launch_.profiler)};
    }
  }

  void adopt(const Inference& inference, Basis achievedBasis) {
    facts_.points = inference.points;
    facts_.points[CauseId::ProfilerFormula] = formulaPoints_;
    *facts_.theoreticalPct -= formulaPoints_;
    facts_.achievedPct = inference.achievedPct;
    if (facts_.elapsedCycles || facts_.activeCycles) facts_.warpCycles = inference.lifetimes.meanCycles;
    explanation_.achievedBasis = achievedBasis;
    explanation_.causes = rankedCauses(facts_.points, Basis::Inferred, achievedBasis == Basis::Measured);
    explanation_.watch = [model = inference.model,
                          lifetimes = inference.lifetimes](const std::vector<sim::Observer*>& observers) {
      runLifetimes(model, lifetimes, observers);
    };
  }

  /// Empty if the file has all that the ceiling needs.
  std::string lackOfShape() const {
    if (!explanation_.shape) {
      return launch_.profiler == Profiler::Nvprof ? "the file has no grid or block size; also give the "
                                                    "output of 'nvprof --print-gpu-trace PROGRAM'"
                                                  : "the file has no grid or block size; profile with ncu's "
                                                    "default sections, or add --section LaunchStats";
    }
    if (launch_.metric(metric::kTheoreticalPct)) return "";
    if (!facts_.hasResources) {
      return "the file has no registers or shared memory, so only the block size limits the theoretical "
             "figure; add --section LaunchStats to ncu";
    }
    if (launch_.metric(metric::kStaticShared) || launch_.metric(metric::kDynamicShared)) return "";
    return "the file has no shared memory, so the theoretical figure may be too high; give all of the "
           "profiler's columns";
  }

  void listWhatIsMissing() {
    std::vector<std::string>& missing = explanation_.missing;
    if (launch_.metrics.empty() && !launch_.instructions.empty()) {
      missing = {"a source page has only instructions; also give the same report's details or raw page"};
      return;
    }
    if (std::string lack = lackOfShape(); !lack.empty()) missing.push_back(std::move(lack));
    if (!facts_.achievedPct) {
      missing.push_back(fmt::format("the file has no achieved occupancy; '{}' counts it",
                                    counterCommand(launch_.profiler)));
    } else if (explanation_.shape && !facts_.elapsedCycles && !facts_.activeCycles && facts_.gpu != nullptr) {
      missing.emplace_back(
          "the file has no cycles or duration, so short warps cannot be told from uneven ones; add --section "
          "SpeedOfLight to ncu");
    }
  }

  const MeasuredLaunch& launch_;
  DurationInferences& byDuration_;
  Explanation& explanation_;
  Facts facts_;
  std::optional<CausePoints> rebuilt_;
  double formulaPoints_ = 0;
  Decider decider_ = Decider::Both;
};

using DeviceKey = std::tuple<std::string_view, uint32_t, uint32_t>;

DeviceKey deviceKeyOf(const MeasuredLaunch& launch) {
  return {launch.gpu, launch.architecture, smsOf(launch).value_or(0)};
}

/// From all launches, selected or not, so that a launch gets the same answer either way.
std::map<DeviceKey, ProfileGpu> devicesOf(const Profile& profile, const ProfileOptions& options) {
  constexpr size_t kMostDevices = 256;
  std::map<DeviceKey, std::vector<const MeasuredLaunch*>> launches;
  for (const MeasuredLaunch& launch : profile.launches) launches[deviceKeyOf(launch)].push_back(&launch);
  if (launches.size() > kMostDevices)
    fail("{}: more than the limit of {} different GPUs", profile.source, kMostDevices);
  std::map<DeviceKey, ProfileGpu> devices;
  for (const auto& [key, onDevice] : launches)
    devices[key] = identifyGpu(onDevice, options.gpu, options.settings);
  return devices;
}

}  // namespace

std::vector<Explanation> explainProfile(const Profile& profile, const ProfileOptions& options) {
  std::vector<size_t> selected;
  for (size_t index = 0; index < profile.launches.size(); ++index) {
    if (options.selection.contains(index, profile.launches[index].name)) selected.push_back(index);
  }
  options.selection.checkFound(profile.source, profile.launches.size(), selected.size());
  std::vector<Explanation> explanations(selected.size(), {.source = profile.source});
  const std::map<DeviceKey, ProfileGpu> devices = devicesOf(profile, options);
  DetailKeeper keeper(explanations);
  DurationInferences byDuration;
  std::atomic<size_t> done = 0;
  parallelFor(explanations.size(), options.jobs, [&](size_t position) {
    const MeasuredLaunch& launch = profile.launches[selected[position]];
    explanations[position].launch = selected[position];
    try {
      ProfileExplainer(launch, devices.at(deviceKeyOf(launch)), byDuration, explanations[position]).explain();
    } catch (const Error& error) {
      explanations[position].failure = error.what();
    }
    keeper.admit(position);
    if (options.progress)
      options.progress(static_cast<double>(++done) / static_cast<double>(explanations.size()));
  });
  return explanations;
}

}  // namespace warpsim::validation
