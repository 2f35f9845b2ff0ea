// Runs warpsim-probes, on its own and then under Nsight Compute.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace warpsim::calibrate {

struct ProbeRun {
  std::string measurements;   ///< As Measurements reads them.
  std::string whyNoCounters;  ///< Empty if the probes that need counters ran too.
};

/// Throws an Error if the probes fail. A profiler that is missing or refuses is no error.
ProbeRun runProbes(const std::filesystem::path& probes, const std::optional<std::filesystem::path>& ncu);

}  // namespace warpsim::calibrate
