#include <warpsim/explain/missing.hpp>

#include <fmt/format.h>

#include <string>
#include <utility>
#include <vector>

namespace warpsim::explain {
namespace {

/// What the file lacks for the theoretical occupancy, and how to get it; empty if nothing.
std::string lackOfShape(const Facts& facts, bool hasShape) {
  if (!hasShape) {
    return facts.isCountedBy(validation::Profiler::Nvprof)
               ? "the file has no grid or block size; also give the "
                 "output of 'nvprof --print-gpu-trace PROGRAM'"
               : "the file has no grid or block size; profile with ncu's "
                 "default sections, or add --section LaunchStats";
  }
  if (facts.metric(metric::kTheoreticalPct)) return "";
  if (!facts.hasResources) {
    return "the file has no registers or shared memory, so only the block size limits the theoretical "
           "figure; add --section LaunchStats to ncu";
  }
  if (facts.metric(metric::kStaticShared) || facts.metric(metric::kDynamicShared)) return "";
  return "the file has no shared memory, so the theoretical figure may be too high; give all of the "
         "profiler's columns";
}

void listUntyped(const Facts& facts, Explanation& explanation) {
  using enum TypedFigure;
  if (facts.gpu == nullptr) explanation.missing.clear();  // Those lines speak of a file.
  const auto list = [&](std::string_view purpose,
                        std::initializer_list<std::pair<bool, TypedFigure>> needed) {
    LackingFigures lacking{purpose};
    for (const auto& [given, figure] : needed) {
      if (!given) lacking.figures.push_back(figure);
    }
    if (!lacking.figures.empty()) explanation.lackingFigures.push_back(std::move(lacking));
  };
  if (!facts.metric(metric::kTheoreticalPct)) {
    list("for the true ceiling, which may be lower",
         {{facts.hasResources, Registers}, {facts.metric(metric::kDynamicShared).has_value(), SharedMemory}});
  }
  list("for the causes", {{facts.knownAchievedPct().has_value(), Achieved},
                          {facts.gpu != nullptr, Gpu},
                          {facts.measured->grid.has_value(), Grid},
                          {facts.measured->block.has_value(), Block},
                          {facts.durationNs.has_value(), Duration}});
  list("to tell whether occupancy matters",
       {{facts.metric(metric::kMemoryPct).has_value(), MemoryThroughput},
        {facts.metric(metric::kComputePct).has_value(), ComputeThroughput}});
}

}  // namespace

std::string_view counterCommand(validation::Profiler profiler) {
  return profiler == validation::Profiler::Nvprof
             ? "nvprof --print-gpu-trace --csv --metrics achieved_occupancy,sm_efficiency PROGRAM"
             : "ncu PROGRAM | warpsim explain -";
}

void listWhatIsMissing(const Facts& facts, Explanation& explanation) {
  std::vector<std::string>& missing = explanation.missing;
  const validation::MeasuredLaunch& launch = *facts.measured;
  if (facts.typed) return listUntyped(facts, explanation);
  if (launch.metrics.empty() && !launch.instructions.empty()) {
    missing = {"a source page has only instructions; also give the same report's details or raw page"};
    return;
  }
  if (std::string lack = lackOfShape(facts, explanation.shape.has_value()); !lack.empty())
    missing.push_back(std::move(lack));
  if (!facts.achievedPct) {
    missing.push_back(
        fmt::format("the file has no achieved occupancy; '{}' counts it", counterCommand(launch.profiler)));
  } else if (explanation.shape && !facts.elapsedCycles && !facts.activeCycles && facts.gpu != nullptr) {
    missing.emplace_back(
        "the file has no cycles or duration, so short warps cannot be told from uneven ones; add --section "
        "SpeedOfLight to ncu");
  }
}

}  // namespace warpsim::explain
