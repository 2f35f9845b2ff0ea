// The folder that `warpsim capture` writes: capture.jsonl, a trace per launch, programs/ and counters.csv.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <warpsim/base/files.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::traces {

inline constexpr const char* kCountersFileName = "counters.csv";

struct Capture {
  std::string gpu;  ///< As the driver names it; empty without a launch.
  /// By their numbers. One whose trace is damaged or could not be made is there too, and its `open` throws.
  std::vector<Launch> launches;
  std::optional<std::filesystem::path> counters;  ///< Nsight Compute's raw CSV.
  bool complete = false;                          ///< False if the capture was interrupted.
  std::vector<std::string> notes;                 ///< What went wrong or was left out while it was made.
};

bool isCaptureFolder(const std::filesystem::path& folder);
Capture openCapture(const std::filesystem::path& folder);

/// Appends to a capture's manifest, a line at a time, so that it is valid whenever it is interrupted.
class ManifestWriter {
 public:
  /// Creates the folder, and refuses one that holds anything.
  explicit ManifestWriter(const std::filesystem::path& folder);

  /// Where the trace of launch `number` belongs. Launches are ordered by their numbers.
  std::filesystem::path tracePath(uint64_t number) const;
  /// Lists a launch whose trace is written, or with an `error`, one whose trace could not be made.
  void addLaunch(uint64_t number, const LaunchInfo& info, const std::string& error = {});
  /// Launch `first` stands for one more, whose own number is `repeat` if that is known.
  void addRepeat(uint64_t first, std::optional<uint64_t> repeat = {});
  /// Lists a launch of another input, once its trace is written, with its number and its repeats.
  void addCopy(const Launch& launch);
  void addNote(const std::string& sentence);
  void finish();
  /// Ends a copy of the input `source`. That of a capture keeps its notes, and its mark of an interruption.
  void finishCopyOf(const std::filesystem::path& source);
  /// Before any launch: leaves the folder empty, for another attempt.
  void discard();

 private:
  std::filesystem::path folder_;
  LineLog log_;
};

}  // namespace warpsim::traces
