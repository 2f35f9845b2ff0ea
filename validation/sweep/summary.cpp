#include <warpsim/validation/sweep/summary.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <warpsim/validation/caveats.hpp>

namespace warpsim::validation {
namespace {

std::optional<double> geometricMean(const std::vector<std::optional<double>>& ratios) {
  double logarithms = 0;
  for (const auto& ratio : ratios) {
    if (!ratio) return std::nullopt;
    logarithms += std::log(*ratio);
  }
  return std::exp(logarithms / static_cast<double>(ratios.size()));
}

std::optional<double> totalDuration(const Input& input, const std::vector<SharedOutcome>& outcomes) {
  double total = 0;
  for (size_t position = 0; position < outcomes.size(); ++position) {
    const auto duration = durationOf(*outcomes[position]);
    if (!duration) return std::nullopt;
    total += *duration * static_cast<double>(input.launches[position].weight);
  }
  return total;
}

class Summariser {
 public:
  Summariser(const SweepPlan& plan, const SweepResults& results) : plan_(plan), results_(results) {
    for (const Input& input : plan.inputs()) recorded_.push_back(recordedGpu(input));
  }

  PointSummary summarise(size_t point) const {
    PointSummary summary{.point = point, .failure = firstFailure(point), .caveats = caveatsAt(point)};
    if (summary.failure.empty()) addTotals(summary);
    addSpeedups(summary);
    return summary;
  }

 private:
  template <class Visit>
  void forEachLaunch(size_t point, Visit visit) const {
    for (size_t input = 0; input < plan_.inputs().size(); ++input) {
      const std::vector<InputLaunch>& launches = plan_.inputs()[input].launches;
      for (size_t position = 0; position < launches.size(); ++position) {
        visit(launches[position], *results_.points[point][input][position]);
      }
    }
  }

  std::string firstFailure(size_t point) const {
    std::string failure;
    forEachLaunch(point, [&](const InputLaunch&, const SweepOutcome& outcome) {
      if (failure.empty()) failure = outcome.failure;
    });
    return failure;
  }

  std::vector<std::string> caveatsAt(size_t point) const {
    std::set<std::string> caveats;
    for (size_t input = 0; input < plan_.inputs().size(); ++input) {
      const Scenario scenario = plan_.scenarioAt(point, input);
      const std::vector<InputLaunch>& launches = plan_.inputs()[input].launches;
      for (size_t position = 0; position < launches.size(); ++position) {
        if (!results_.points[point][input][position]->simulated) continue;
        for (std::string& caveat : whatIfCaveats(recorded_[input], launches[position].info.shape, scenario)) {
          caveats.insert(std::move(caveat));
        }
      }
    }
    return {caveats.begin(), caveats.end()};
  }

  void addTotals(PointSummary& summary) const {
    FigureTotals totals;
    std::map<std::string, double> timeByCause;
    double ceilingCycles = 0;
    forEachLaunch(summary.point, [&](const InputLaunch& launch, const SweepOutcome& outcome) {
      const auto weight = static_cast<double>(launch.weight);
      totals.add(*outcome.simulated, launch.weight);
      timeByCause[outcome.boundBy] += weight * outcome.simulated->durationNs.value_or(0);
      ceilingCycles += weight * outcome.simulated->activeCycles.value_or(0) * outcome.theoreticalPct;
    });
    const Figures total = totals.total();
    summary.durationNs = total.durationNs;
    summary.achievedPct = total.achievedOccupancyPct;
    if (total.activeCycles > 0) summary.theoreticalPct = ceilingCycles / *total.activeCycles;
    summary.boundBy =
        std::ranges::max_element(timeByCause, {}, [](const auto& entry) { return entry.second; })->first;
  }

  void addSpeedups(PointSummary& summary) const {
    const PointOutcomes& baseline = results_.points[plan_.baseline()];
    const PointOutcomes& outcomes = results_.points[summary.point];
    std::optional<double> baselineNs = 0;
    std::vector<std::optional<double>> speedups;
    for (size_t input = 0; input < outcomes.size(); ++input) {
      const auto before = totalDuration(plan_.inputs()[input], baseline[input]);
      const auto after = totalDuration(plan_.inputs()[input], outcomes[input]);
      summary.inputs.push_back({after, speedups.emplace_back(speedupOf(before, after))});
      baselineNs = before && baselineNs ? std::optional(*baselineNs + *before) : std::nullopt;
    }
    if (outcomes.size() == 1) {
      speedups.clear();
      for (size_t position = 0; position < outcomes[0].size(); ++position) {
        speedups.push_back(speedupOf(durationOf(*baseline[0][position]), durationOf(*outcomes[0][position])));
      }
    }
    summary.speedup = speedupOf(baselineNs, summary.durationNs);
    summary.geomeanSpeedup = geometricMean(speedups);
  }

  const SweepPlan& plan_;
  const SweepResults& results_;
  std::vector<std::optional<arch::Gpu>> recorded_;  ///< By input.
};

}  // namespace

std::optional<double> durationOf(const SweepOutcome& outcome) {
  return outcome.simulated ? outcome.simulated->durationNs : std::nullopt;
}

std::optional<double> speedupOf(std::optional<double> baselineNs, std::optional<double> durationNs) {
  if (!(baselineNs > 0 && durationNs > 0)) return std::nullopt;
  return *baselineNs / *durationNs;
}

SweepSummary summarise(const SweepPlan& plan, const SweepResults& results) {
  const Summariser summariser(plan, results);
  SweepSummary summary{.baseline = summariser.summarise(plan.baseline())};
  std::set<std::string> notes, evidence;
  for (const Input& input : plan.inputs()) notes.insert(input.notes.begin(), input.notes.end());
  for (size_t point = 0; point <= plan.baseline(); ++point) {
    if (results.points[point].empty()) continue;
    if (point != plan.baseline()) summary.points.push_back(summariser.summarise(point));
    for (size_t input = 0; input < plan.inputs().size(); ++input) {
      const Scenario scenario = plan.scenarioAt(point, input);
      if (auto caveat = evidenceCaveat(scenario)) evidence.insert(std::move(*caveat));
      if (auto caveat = clockCaveat(plan.inputs()[input], scenario)) evidence.insert(std::move(*caveat));
    }
    for (const std::vector<SharedOutcome>& outcomes : results.points[point]) {
      for (const SharedOutcome& outcome : outcomes) {
        notes.insert(outcome->notes.begin(), outcome->notes.end());
        summary.unreadable |= outcome->unreadable;
      }
    }
  }
  summary.notes = {notes.begin(), notes.end()};
  summary.evidence = {evidence.begin(), evidence.end()};
  return summary;
}

}  // namespace warpsim::validation
