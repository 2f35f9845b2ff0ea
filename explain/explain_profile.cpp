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
#include <warpsim/base/quantities.hpp>
#include <warpsim/base/remedies.hpp>
#include <warpsim/explain/explain.hpp>
#include <warpsim/explain/findings.hpp>
#include <warpsim/explain/hot_spots.hpp>
#include <warpsim/explain/inference.hpp>
#include <warpsim/explain/judgement.hpp>
#include <warpsim/explain/launch_groups.hpp>
#include <warpsim/explain/missing.hpp>
#include <warpsim/explain/profile_gpu.hpp>
#include <warpsim/explain/rebuilt_warps.hpp>
#include <warpsim/explain/stalls.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

constexpr std::string_view kCaptureCommand = "warpsim capture -o run1 -- PROGRAM && warpsim explain run1";
constexpr uint64_t kRebuiltWarps = 1024;
constexpr double kMostBlocksPerSm = 1024;
/// With fewer samples than this, a share of 50% is uncertain by more than 10 points.
constexpr uint64_t kLeastSamples = 100;

/// The causes' points from replaying warps that were rebuilt from the source page, on a scaled-down launch.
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

class ProfileExplainer {
 public:
  ProfileExplainer(const validation::MeasuredLaunch& launch, const ProfileGpu& device, bool typed,
                   DurationInferences& byDuration, Explanation& explanation)
      : launch_(launch),
        byDuration_(byDuration),
        explanation_(explanation),
        facts_{.name = launch.name,
               .measured = &launch,
               .gpu = device.gpu.get(),
               .smsAreGuessed = device.smsAreGuessed,
               .typed = typed} {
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
    listWhatIsMissing(facts_, explanation_);
    setStalls(explanation_, launch_);
  }

 private:
  void gatherFacts() {
    explanation_.shape = shapeOf(launch_, facts_.gpu);
    facts_.hasResources = launch_.metric(metric::kRegisters).has_value();
    facts_.theoreticalPct = launch_.metric(metric::kTheoreticalPct);
    const std::optional<uint32_t> printed = printedBlocksPerSm(launch_, facts_.gpu);
    facts_.blocksPerSm = printed ? *printed : leastPrintedLimit();
    if (explanation_.shape) facts_.shape = *explanation_.shape;
    if (facts_.gpu != nullptr && explanation_.shape) {
      const bool byFormula = isPrintedByFormula();
      setCeiling(facts_, *explanation_.shape, byFormula ? std::nullopt : printed);
      if (byFormula) formulaPoints_ = *facts_.theoreticalPct - *launch_.metric(metric::kTheoreticalPct);
      if (!facts_.hasCeiling) refuse(facts_.occupancy.refusal);
      if (facts_.hasCeiling && !byFormula) checkGivenCeiling();
    }
    if (!facts_.theoreticalPct && !explanation_.shape) calculateCeiling();
    takeCounters(facts_);
    recogniseKernel(facts_, nullptr);
    explanation_.measured = validation::measuredFigures(launch_);
    explanation_.measured->achievedOccupancyPct = facts_.achievedPct;
  }

  void refuse(const std::string& refusal) {
    explanation_.missing.push_back(fmt::format("this launch cannot run on {}: {}; {}", facts_.gpu->name,
                                               refusal, remedy::kChooseOtherGpu));
  }

  void checkGivenCeiling() {
    const std::optional<double> given = launch_.metric(metric::kTheoreticalPct);
    if (!given || std::abs(*given - *facts_.theoreticalPct) <= 1) return;
    add(explanation_.findings, "limits_disagree", Severity::Caution,
        "Blocks of this size cannot give a theoretical {:.1f}% on {}; {:.1f}% was used. Check the GPU and "
        "the block size.",
        *given, facts_.gpu->name, *facts_.theoreticalPct);
  }

  /// The least of the block limits that the profiler printed; 0 unless it printed all those that every GPU
  /// has.
  uint32_t leastPrintedLimit() const {
    if (!launch_.metric(metric::kLimitWarps) || !launch_.metric(metric::kLimitRegisters)) return 0;
    double least = kMostBlocksPerSm;
    for (const metric::Key limit : kPrintedLimits)
      least = std::min(least, launch_.metric(limit).value_or(least));
    return static_cast<uint32_t>(std::max(least, 0.0));
  }

  /// Sets the theoretical occupancy, which can be calculated even where the file has no grid.
  void calculateCeiling() {
    if (facts_.gpu == nullptr || !launch_.block || !facts_.hasResources) return;
    validation::MeasuredLaunch oneBlock = launch_;
    oneBlock.grid = Dim3();
    const arch::Occupancy occupancy = arch::calculateOccupancy(*facts_.gpu, *shapeOf(oneBlock, facts_.gpu));
    if (!occupancy.refusal.empty()) return refuse(occupancy.refusal);
    facts_.theoreticalPct = occupancy.theoreticalPct;
    facts_.blocksPerSm = occupancy.capacity.blocksPerSm;
  }

  /// Whether the printed theoretical occupancy differs from the hardware's, and equals what this GPU's old
  /// profiler computes.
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
      workDependsOn_ = page.workDependsOn;
      explanation_.program = page.program;
      explanation_.instructions = page.profiles;
      findSampledSpots();
      if (facts_.hasCeiling) rebuilt_ = replayRebuilt(facts_, page);
    } catch (const Error& error) {
      explanation_.notes.push_back(fmt::format("the source page could not be replayed: {}", error.what()));
    }
    if (!rebuilt_) return;
    const double achievedPct = *facts_.theoreticalPct + rebuilt_->sum();
    explanation_.asides.push_back({std::string(kRebuiltAchievedId), achievedPct, Basis::Inferred,
                                   fmt::format("Warps rebuilt from the source page, each with "
                                               "the mean number of loop trips, reach {:.1f}%.",
                                               achievedPct)});
  }

  void findSampledSpots() {
    uint64_t samples = 0;
    for (const validation::MeasuredInstruction& row : launch_.instructions) samples += row.samples;
    if (samples >= kLeastSamples) {
      explanation_.samples = samples;
    } else if (samples > 0) {
      for (sim::InstructionProfile& profile : explanation_.instructions) profile.stalls = {};
      explanation_.findings.push_back(
          {"few_samples", Severity::Note,
           fmt::format("Where warps wait is left out: the source page has only {}.",
                       counted(samples, "sample"))});
    }
    findHotSpots(explanation_);
    // "wait" also stands for the reasons that the simulator has no name for, and for none.
    for (HotSpot& spot : explanation_.waits) {
      if (spot.stall == "wait") spot.stall = launch_.instructions[*spot.instruction].stall;
    }
  }

  /// Uses the source page to choose among causes that the totals leave open. The points change only if the
  /// choice is not the totals' likeliest, so that a report and its exported text otherwise agree.
  void settleBySource(Inference& inference) {
    if (inference.rivals.empty() ||
        (workDependsOn_ != WorkDependsOn::Thread && workDependsOn_ != WorkDependsOn::Block))
      return;
    Inference informed = inferFromCounters(facts_, workDependsOn_);
    const double inDoubt = informed.points[CauseId::WarpImbalance] + informed.points[CauseId::Tail];
    const bool rebuiltAgree = rebuilt_ && workDependsOn_ == WorkDependsOn::Thread &&
                              (*rebuilt_)[CauseId::WarpImbalance] <= inDoubt / 2;
    if (rebuiltAgree && informed.points.largest() == CauseId::WarpImbalance) informed.rivals.clear();
    if (informed.points.largest() == inference.points.largest()) informed.points = inference.points;
    inference = std::move(informed);
    explanation_.notes.emplace_back(workDependsOn_ == WorkDependsOn::Thread
                                        ? "the source page shows that only the thread index steers a "
                                          "kernel's work, so its blocks are equal"
                                        : "the source page shows that only the block index steers a kernel's "
                                          "work, so a block's warps are equal");
  }

  void infer() {
    facts_.achievedIsGuessed = !facts_.achievedPct;
    if (facts_.achievedPct > 0) {
      Inference inference = inferFromCounters(facts_);
      settleBySource(inference);
      adopt(inference, Basis::Measured);
      if (!inference.rivals.empty()) explanation_.undecided = undecidedBetween(inference.rivals);
    } else if (!facts_.achievedPct && rebuilt_) {
      facts_.points = *rebuilt_;
      facts_.achievedPct = *facts_.theoreticalPct + rebuilt_->sum();
      explanation_.achievedBasis = Basis::Inferred;
      explanation_.causes = validation::rankedCauses(*rebuilt_, Basis::Inferred, false);
    } else if (!facts_.achievedPct && facts_.elapsedCycles) {
      adopt(byDuration_.of(facts_), Basis::Inferred);
      if (facts_.library != nullptr && facts_.library->communicates) return;
      explanation_.undecided = {{CauseId::WarpImbalance, CauseId::Tail},
                                "The file has no counters, so all warps were taken to live equally long; "
                                "uneven work would lower the figure.",
                                std::string(counterCommand(launch_.profiler))};
    }
  }

  void adopt(const Inference& inference, Basis achievedBasis) {
    facts_.points = inference.points;
    facts_.points[CauseId::ProfilerFormula] = formulaPoints_;
    *facts_.theoreticalPct -= formulaPoints_;
    facts_.achievedPct = inference.achievedPct;
    if (facts_.elapsedCycles || facts_.activeCycles) facts_.warpCycles = inference.lifetimes.meanCycles;
    explanation_.achievedBasis = achievedBasis;
    explanation_.causes =
        validation::rankedCauses(facts_.points, Basis::Inferred, achievedBasis == Basis::Measured);
    explanation_.watch = [model = inference.model,
                          lifetimes = inference.lifetimes](const std::vector<sim::Observer*>& observers) {
      runLifetimes(model, lifetimes, observers);
    };
  }

  const validation::MeasuredLaunch& launch_;
  DurationInferences& byDuration_;
  Explanation& explanation_;
  Facts facts_;
  std::optional<CausePoints> rebuilt_;
  double formulaPoints_ = 0;
  WorkDependsOn workDependsOn_ = WorkDependsOn::Both;
};

void dropWhatPicturesNeed(Explanation& explanation) {
  explanation.program = nullptr;
  explanation.instructions = std::vector<sim::InstructionProfile>();
  explanation.watch = nullptr;
}

using DeviceKey = std::tuple<std::string_view, uint32_t, uint32_t>;

DeviceKey deviceKeyOf(const validation::MeasuredLaunch& launch) {
  return {launch.gpu, launch.architecture, validation::smsOf(launch).value_or(0)};
}

/// Identifies each device from all of its launches, selected or not, so that selecting a launch does not
/// change its answer.
std::map<DeviceKey, ProfileGpu> devicesOf(const validation::Profile& profile, const ProfileOptions& options) {
  constexpr size_t kMostDevices = 256;
  std::map<DeviceKey, std::vector<const validation::MeasuredLaunch*>> launches;
  for (const validation::MeasuredLaunch& launch : profile.launches)
    launches[deviceKeyOf(launch)].push_back(&launch);
  if (launches.size() > kMostDevices)
    fail("{}: more than the limit of {} different GPUs", profile.source, kMostDevices);
  std::map<DeviceKey, ProfileGpu> devices;
  for (const auto& [key, onDevice] : launches)
    devices[key] = identifyGpu(onDevice, options.gpu, options.settings);
  return devices;
}

}  // namespace

std::vector<Explanation> explainProfile(const validation::Profile& profile, const ProfileOptions& options) {
  std::vector<size_t> selected;
  for (size_t index = 0; index < profile.launches.size(); ++index) {
    if (options.selection.contains(index, profile.launches[index].name)) selected.push_back(index);
  }
  options.selection.checkFound(profile.source, profile.launches.size(), selected.size());
  std::vector<Explanation> explanations(selected.size());
  const std::map<DeviceKey, ProfileGpu> devices = devicesOf(profile, options);
  DurationInferences byDuration;
  const auto explainAt = [&](size_t position) {
    const validation::MeasuredLaunch& launch = profile.launches[selected[position]];
    Explanation explanation{.source = profile.source, .launch = selected[position]};
    try {
      ProfileExplainer(launch, devices.at(deviceKeyOf(launch)), profile.form == kTypedForm, byDuration,
                       explanation)
          .explain();
    } catch (const Error& error) {
      explanation.failure = error.what();
    }
    return explanation;
  };
  const bool many = explanations.size() > kMostDetailed;
  std::atomic<size_t> done = 0;
  parallelFor(explanations.size(), options.jobs, [&](size_t position) {
    explanations[position] = explainAt(position);
    if (many) dropWhatPicturesNeed(explanations[position]);
    if (options.progress)
      options.progress(static_cast<double>(++done) / static_cast<double>(explanations.size()));
  });
  if (many) {
    for (const size_t position : picturedLaunches(explanations)) explanations[position] = explainAt(position);
  }
  return explanations;
}

}  // namespace warpsim::explain
