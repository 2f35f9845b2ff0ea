#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include <warpsim/base/error.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/explain/explain.hpp>

namespace warpsim::explain {
namespace {

/// Advice that no replay tested is ranked as if it changed the time by this much.
constexpr double kUnknownChangePct = -2;

struct Trial {
  Explanation* of = nullptr;
  Advice* advice = nullptr;  ///< Null: the same launch without early release.
  std::optional<validation::Figures> figures;
  std::string failure;
};

std::vector<Trial> trialsOf(std::vector<Explanation>& explanations) {
  std::vector<Trial> trials;
  for (Explanation& explanation : explanations) {
    if (!explanation.replay) continue;
    if (explanation.exceedsCeiling) trials.push_back({&explanation});
    for (Advice& advice : explanation.advice) {
      if (advice.replayable) trials.push_back({&explanation, &advice});
    }
  }
  return trials;
}

validation::Figures replayTrial(const Trial& trial, unsigned jobs,
                                const std::function<void(uint64_t)>& progress) {
  if (trial.advice != nullptr) return trial.of->replay(*trial.of->gpu, trial.advice->shape, jobs, progress);
  arch::Gpu holding = *trial.of->gpu;
  holding.timing.dispatch.release = arch::Release::Block;
  return trial.of->replay(holding, *trial.of->shape, jobs, progress);
}

SideFigure earlyReleaseAside(double gain, double timeChangePct) {
  const std::string time =
      std::abs(timeChangePct) < 1
          ? "the same"
          : fmt::format("{:.0f}% {}", std::abs(timeChangePct), timeChangePct < 0 ? "shorter" : "longer");
  return {"early_release_gain_points", gain, Basis::Simulated,
          fmt::format("If exited warps held their slots until their block ended, occupancy would be {:.1f} "
                      "points {}, and the time {}.",
                      std::abs(gain), gain < 0 ? "higher" : "lower", time)};
}

/// A smaller grid is replayed without its last blocks, which is fair only if those are no heavier than the
/// rest.
bool keepsItsShareOfTheWork(const Trial& trial) {
  constexpr double kMostAboveMean = 1.25;
  const double blocksLeftOut = 1 - static_cast<double>(trial.advice->shape.grid.count()) /
                                       static_cast<double>(trial.of->shape->grid.count());
  const double workLeftOut = 1 - *trial.figures->warpInstructions / *trial.of->simulated->warpInstructions;
  return blocksLeftOut == 0 || workLeftOut <= kMostAboveMean * blocksLeftOut;
}

void record(const Trial& trial) {
  if (!trial.figures) {
    trial.of->notes.push_back("a change could not be replayed: " + trial.failure);
    return;
  }
  const validation::Figures& before = *trial.of->simulated;
  const validation::Figures& after = *trial.figures;
  const double timeChangePct = 100 * (*after.durationNs / *before.durationNs - 1);
  if (trial.advice == nullptr) {
    trial.of->asides.push_back(
        earlyReleaseAside(*before.achievedOccupancyPct - *after.achievedOccupancyPct, timeChangePct));
    return;
  }
  if (!keepsItsShareOfTheWork(trial)) return;
  trial.advice->achievedPct = after.achievedOccupancyPct;
  trial.advice->timeChangePct = timeChangePct;
  trial.advice->checked = true;
  trial.advice->caveat += trial.advice->caveat.empty() ? "" : "; ";
  trial.advice->caveat += "such gains were not scored against hardware";
}

}  // namespace

void replayChanges(std::vector<Explanation>& explanations, unsigned jobs,
                   const std::function<void(double share)>& progress) {
  std::vector<Trial> trials = trialsOf(explanations);
  double all = 0;
  for (const Trial& trial : trials) all += trial.of->simulated->warpInstructions.value_or(0);
  std::atomic<uint64_t> done = 0;
  const auto advance = [&](uint64_t instructions) {
    if (progress && all > 0) progress(static_cast<double>(done += instructions) / all);
  };
  const unsigned jobsOfTrial = jobsOfEach(trials.size(), jobs);
  parallelFor(trials.size(), jobs, [&](size_t index) {
    try {
      trials[index].figures = replayTrial(trials[index], jobsOfTrial, advance);
    } catch (const Error& error) {
      trials[index].failure = error.what();
    }
  });
  for (const Trial& trial : trials) record(trial);
  for (Explanation& explanation : explanations) {
    std::erase_if(explanation.advice, [](const Advice& one) { return one.replayable && !one.checked; });
    std::ranges::stable_sort(explanation.advice, {},
                             [](const Advice& one) { return one.timeChangePct.value_or(kUnknownChangePct); });
  }
}

}  // namespace warpsim::explain
