#include <warpsim/validation/score.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>

namespace warpsim::validation {
namespace {

using Launches = std::vector<const ComparedLaunch*>;
using Member = std::optional<double> Figures::*;

constexpr size_t kWorstListed = 10;

std::optional<double> pointsOff(std::optional<double> predicted, std::optional<double> measured) {
  if (!measured) return std::nullopt;
  return predicted ? *predicted - *measured : kFailureError;
}

std::optional<double> percentAbove(std::optional<double> value, std::optional<double> base) {
  return value && base > 0 ? std::optional(100 * (*value / *base - 1)) : std::nullopt;
}

std::optional<double> percentOff(std::optional<double> predicted, std::optional<double> measured) {
  return predicted || !(measured > 0) ? percentAbove(predicted, measured) : kFailureError;
}

template <class ErrorOf>
std::optional<Spread> spreadOver(const Launches& launches, ErrorOf errorOf) {
  std::vector<std::optional<double>> errors;
  for (const ComparedLaunch* launch : launches) errors.push_back(errorOf(*launch));
  return spreadOf(errors);
}

Accuracy accuracyOf(const Launches& launches, const std::function<Errors(const ComparedLaunch&)>& errors) {
  const auto spread = [&](std::optional<double> Errors::*member) {
    return spreadOver(launches, [&](const ComparedLaunch& launch) { return errors(launch).*member; });
  };
  return {spread(&Errors::occupancyPoints), spread(&Errors::activeCyclesPct),
          spread(&Errors::elapsedCyclesPct), spread(&Errors::instructionsPct)};
}

Accuracy baselineOf(const Launches& launches, std::optional<double> ComparedLaunch::*percent) {
  return accuracyOf(launches, [&](const ComparedLaunch& launch) {
    return Errors{pointsOff(launch.*percent, valueOf(launch.measured, &Figures::achievedOccupancyPct))};
  });
}

template <class Keep>
Launches those(Launches launches, Keep keep) {
  std::erase_if(launches, [&](const ComparedLaunch* launch) { return !keep(*launch); });
  return launches;
}

void scoreOtherGpu(const Launches& launches, Score& score) {
  const Launches moved =
      those(launches, [](const auto& launch) { return launch.origin && launch.origin->measured; });
  score.copied = accuracyOf(
      moved, [](const auto& launch) { return errorsOf(launch.origin->measured, launch.measured); });
  const Launches bound = those(moved, [](const auto& launch) { return launch.origin->memoryBound; });
  score.memoryBound = bound.size();
  score.changePoints = spreadOver(bound, [](const ComparedLaunch& launch) {
    const Change change = changeOf(launch);
    return pointsOff(change.simulatedPct, change.measuredPct);
  });
  score.copiedChangePoints =
      spreadOver(bound, [](const auto& launch) { return pointsOff(0, changeOf(launch).measuredPct); });
}

Score scoreGroup(std::string name, const Launches& launches) {
  Score score{.name = std::move(name), .launches = launches.size()};
  std::set<std::string> functions;
  for (const ComparedLaunch* launch : launches) {
    functions.insert(launch->function);
    score.failures += !launch->replayed.simulated;
    score.unmeasured += !launch->measured;
  }
  score.kernels = functions.size();
  score.simulator = accuracyOf(launches, [](const ComparedLaunch& launch) { return errorsOf(launch); });
  score.theoretical = baselineOf(launches, &ComparedLaunch::theoreticalPct);
  score.waveModel = baselineOf(launches, &ComparedLaunch::waveModelPct);
  scoreOtherGpu(launches, score);
  return score;
}

std::vector<Score> scoreGroups(const Comparison& comparison, const Launches& all) {
  std::vector<Score> groups;
  const auto add = [&](std::string name, const std::function<bool(const ComparedLaunch&)>& belongs) {
    const Launches members = those(all, belongs);
    if (!members.empty() && members.size() < all.size())
      groups.push_back(scoreGroup(std::move(name), members));
  };
  // The split and the word "library" mean nothing for a user's own captures.
  if (std::ranges::any_of(all, [](const ComparedLaunch* launch) { return !launch->library; })) {
    add("part study", [](const auto& launch) { return launch.part == Part::Study; });
    add("part score", [](const auto& launch) { return launch.part == Part::Score; });
    add("library kernels", [](const auto& launch) { return launch.library; });
  }
  add("wgmma kernels", [](const auto& launch) { return launch.wgmma; });
  for (size_t capture = 0; capture < comparison.captures.size(); ++capture) {
    add(comparison.captures[capture].name, [&](const auto& launch) { return launch.capture == capture; });
  }
  return groups;
}

IntermediateError intermediateError(const Launches& launches, std::string key, bool inPoints,
                                    const std::function<std::optional<double>(const Figures&)>& read) {
  IntermediateError error{.key = std::move(key), .inPoints = inPoints};
  double total = 0;
  for (const ComparedLaunch* launch : launches) {
    if (!launch->replayed.simulated || !launch->measured) continue;
    const std::optional<double> simulated = read(*launch->replayed.simulated);
    const std::optional<double> measured = read(*launch->measured);
    if (!simulated || !measured) continue;
    ++error.launches;
    error.mean += std::abs(*simulated - *measured);
    error.bias += *simulated - *measured;
    total += inPoints ? 1 : *measured / 100;
  }
  if (total == 0) return {};
  error.mean /= total;
  error.bias /= total;
  return error;
}

std::vector<IntermediateError> intermediateErrors(const Launches& launches) {
  constexpr std::array<Member, 5> kIntermediate = {&Figures::activeBlocks, &Figures::l1HitPct,
                                                   &Figures::l2HitPct, &Figures::dramReadBytes,
                                                   &Figures::dramWriteBytes};
  std::vector<IntermediateError> errors;
  for (const FigureName& name : kFigureNames) {
    if (std::ranges::count(kIntermediate, name.member) == 0) continue;
    errors.push_back(intermediateError(launches, std::string(name.key), name.unit == FigureUnit::Percent,
                                       [&](const Figures& figures) { return figures.*name.member; }));
  }
  for (size_t stall = 0; stall < sim::kStallNames.size(); ++stall) {
    errors.push_back(intermediateError(launches, "stall_" + std::string(sim::kStallNames[stall]), true,
                                       [&](const Figures& figures) { return figures.stallPct[stall]; }));
  }
  std::erase_if(errors, [](const IntermediateError& error) { return error.launches == 0; });
  return errors;
}

std::vector<size_t> worstOf(const std::vector<ComparedLaunch>& launches) {
  std::vector<size_t> worst;
  for (size_t index = 0; index < launches.size(); ++index) {
    if (launches[index].measured) worst.push_back(index);
  }
  std::ranges::stable_sort(worst, std::greater{}, [&](size_t index) {
    const Errors errors = errorsOf(launches[index]);
    return std::abs(errors.occupancyPoints.value_or(0)) + std::abs(errors.activeCyclesPct.value_or(0));
  });
  worst.resize(std::min(worst.size(), kWorstListed));
  return worst;
}

}  // namespace

std::optional<double> valueOf(const std::optional<Figures>& figures, Member member) {
  return figures ? *figures.*member : std::nullopt;
}

Errors errorsOf(const std::optional<Figures>& predicted, const std::optional<Figures>& measured) {
  const auto off = [&](auto distance, Member member) {
    return distance(valueOf(predicted, member), valueOf(measured, member));
  };
  return {off(pointsOff, &Figures::achievedOccupancyPct), off(percentOff, &Figures::activeCycles),
          off(percentOff, &Figures::elapsedCycles), off(percentOff, &Figures::warpInstructions)};
}

Change changeOf(const ComparedLaunch& launch) {
  if (!launch.origin) return {};
  const auto change = [](const std::optional<Figures>& from, const std::optional<Figures>& to) {
    return percentAbove(valueOf(to, &Figures::elapsedCycles), valueOf(from, &Figures::elapsedCycles));
  };
  return {change(launch.origin->simulated, launch.replayed.simulated),
          change(launch.origin->measured, launch.measured)};
}

std::optional<Spread> spreadOf(const std::vector<std::optional<double>>& errors) {
  Spread spread;
  std::vector<double> sizes;
  for (const std::optional<double>& error : errors) {
    if (!error) continue;
    sizes.push_back(std::abs(*error));
    spread.mean += sizes.back();
    spread.bias += *error;
  }
  if (sizes.empty()) return std::nullopt;
  std::ranges::sort(sizes);
  spread.mean /= double(sizes.size());
  spread.bias /= double(sizes.size());
  spread.percentile90 = sizes[divideUp<size_t>(9 * sizes.size(), 10) - 1];
  spread.worst = sizes.back();
  return spread;
}

Scorecard scoreOf(const Comparison& comparison) {
  Launches all;
  for (const ComparedLaunch& launch : comparison.launches) all.push_back(&launch);
  return {scoreGroup("all", all), scoreGroups(comparison, all), intermediateErrors(all),
          worstOf(comparison.launches)};
}

}  // namespace warpsim::validation
