// Launches of given totals, as a profiler's file would have them.
#pragma once

#include <map>
#include <string>

#include <warpsim/explain/explain.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {

namespace metric = validation::metric;

using Metrics = std::map<std::string_view, double>;

/// A launch of a million cycles, unless the metrics say otherwise.
inline validation::MeasuredLaunch launchOn(const std::string& gpu, uint32_t grid, uint32_t block,
                                           const Metrics& metrics) {
  validation::MeasuredLaunch launch{.name = "k", .gpu = gpu, .grid = Dim3{grid}, .block = Dim3{block}};
  for (const auto& [key, value] : metrics) launch.metrics.emplace(key, value);
  for (const auto& [key, value] : Metrics{{metric::kRegisters, 16},
                                          {metric::kElapsedCycles, 1'004'000},
                                          {metric::kActiveCycles, 1e6},
                                          {metric::kMemoryPct, 20},
                                          {metric::kComputePct, 20}}) {
    launch.metrics.emplace(key, value);
  }
  return launch;
}

inline Explanation explained(const validation::MeasuredLaunch& launch, const ProfileOptions& options = {}) {
  return explainProfile({.source = "file", .launches = {launch}}, options).at(0);
}

inline std::string findingsOf(const Explanation& explanation) {
  std::string ids = " ";
  for (const Finding& finding : explanation.findings) ids += finding.id + " ";
  return ids;
}

}  // namespace warpsim::explain
