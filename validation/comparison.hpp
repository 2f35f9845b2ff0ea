// Replays captures, and sets each launch beside its counters.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/validation/replayed.hpp>
#include <warpsim/validation/split.hpp>

namespace warpsim::validation {

/// Whether this is a file of counters in a capture's folder: counters.csv, counters-GPU.csv or details.csv.
bool isCountersFileName(std::string_view name);

struct ComparisonOptions {
  /// A capture's counters-NAME.csv, where NAME is this GPU's, takes the place of its own counters.
  std::optional<std::string> gpu;
  std::vector<Setting> settings;
  std::optional<std::filesystem::path> counters;
  Selection selection;
  std::optional<Part> part;
  ReplayOptions replay;
};

struct ComparedCapture {
  std::string name;
  Input input;  ///< With the counters that it is held against, and only the chosen launches.
  Scenario scenario;
  std::optional<Scenario> origin;  ///< The GPU that it was captured on, when it is predicted for another.
};

/// A launch on the GPU that it was captured on, when it is predicted for another.
struct Origin {
  std::optional<Figures> simulated;
  std::optional<Figures> measured;
  bool memoryBound = false;  ///< Its replay keeps DRAM busy for at least half of the time.
};

struct ComparedLaunch {
  size_t capture = 0;   ///< Index into Comparison::captures.
  size_t position = 0;  ///< Index into that capture's launches.
  std::string function;
  Part part = Part::Study;
  bool library = false;  ///< Not a kernel of validation/workloads.
  bool wgmma = false;
  ReplayedLaunch replayed;
  /// Set only with an achieved occupancy. What one pass cannot count comes from the capture's details.csv.
  std::optional<Figures> measured;
  std::optional<double> theoreticalPct;
  std::optional<double> waveModelPct;
  std::optional<Origin> origin;
};

struct Comparison {
  std::vector<ComparedCapture> captures;
  std::vector<ComparedLaunch> launches;

  const InputLaunch& inputOf(const ComparedLaunch& launch) const {
    return captures[launch.capture].input.launches[launch.position];
  }
};

/// A path is a capture, or a folder of captures. Throws an Error if no launch has counters.
Comparison compareWithCounters(const std::vector<std::filesystem::path>& paths,
                               const ComparisonOptions& options = {});

// Its two steps, for a caller that watches the second. `finished` gets indexes into Comparison::launches.
Comparison openComparison(const std::vector<std::filesystem::path>& paths, const ComparisonOptions& options);
void replayComparison(Comparison& comparison, const ReplayOptions& options);

/// The share of the warp slots that the busy SMs' blocks would fill, spread evenly over whole waves.
double waveModelPct(const arch::Gpu& gpu, const Shape& shape, uint32_t blocksPerSm);

}  // namespace warpsim::validation
