// What a profiler saw of one launch, whichever profiler it was.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/base/shape.hpp>

namespace warpsim::validation {

enum class Profiler : uint8_t { NsightCompute, Nvprof, NsightSystems, PyTorch };

/// A row of Nsight Compute's source page.
struct MeasuredInstruction {
  uint64_t address = 0;
  std::string text;       ///< SASS, as printed.
  uint64_t executed = 0;  ///< By warps.
  uint64_t threadsExecuted = 0;
  uint64_t predicatedOn = 0;  ///< Threads for which its guard held.
  uint64_t sectors = 0;       ///< Of global or local memory.
  uint64_t wavefronts = 0;    ///< Passes over shared memory's banks.
  uint64_t samples = 0;       ///< Of a warp that waited to issue it.
  std::string stall;          ///< The reason that most of those samples give.
};

struct MeasuredLaunch {
  std::string name;
  std::string gpu;  ///< As the file names it; may be empty.
  /// Where a file has only the sizes, they are in x.
  std::optional<Dim3> grid;
  std::optional<Dim3> block;
  /// Under Nsight Compute's raw names ("sm__warps_active.sum"), in base units: bytes, cycles, ns, Hz,
  /// percent.
  std::map<std::string, double, std::less<>> metrics;

  Profiler profiler = Profiler::NsightCompute;
  uint32_t architecture = 0;  ///< 90 for CC 9.0; 0 if the file does not say.
  uint64_t process = 0;       ///< 0 if the file does not say.
  std::string processName;
  uint64_t calls = 1;   ///< The launches that a row of a summary is the mean of.
  std::string failure;  ///< Why the profiler has no figures for it; empty if it has.
  std::vector<MeasuredInstruction> instructions;
  /// Nsight Compute's ID column, which counts the profiled launches from 0. A gap shows that rows were
  /// removed.
  std::optional<uint64_t> id;

  std::optional<double> metric(std::string_view key) const {
    const auto found = metrics.find(key);
    return found == metrics.end() ? std::nullopt : std::optional(found->second);
  }
};

}  // namespace warpsim::validation
