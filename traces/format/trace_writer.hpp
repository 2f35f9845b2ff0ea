#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include <warpsim/traces/format/warp_recorder.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::traces {

enum class ProgramPlace {
  Embedded,  ///< The trace file stands alone.
  Beside,    ///< In programs/HASH.wsp beside the trace file, once for all of a capture's launches.
};

/// Packs a launch block by block. Capture, importers and descriptions all make their traces through it.
class TraceWriter {
 public:
  /// Keeps the packed trace in memory.
  TraceWriter();
  /// Streams to a trace file (*.wst), which appears at `finish`.
  explicit TraceWriter(const std::filesystem::path& path, ProgramPlace place = ProgramPlace::Embedded);
  ~TraceWriter();

  /// Takes every warp of the next block, in the order of Trace::chunkCount, and clears the recorders.
  void addBlock(std::span<WarpRecorder> warps);
  /// The program comes last, since an importer learns it on the way.
  Launch finish(const LaunchInfo& info, const std::shared_ptr<const Program>& program);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Writes any launch as a trace file.
void saveTrace(const Launch& launch, const std::filesystem::path& path, ProgramPlace place);

}  // namespace warpsim::traces
