// What Accel-Sim's text cannot say of a launch, a sentence each. An export and a later replay of its text use
// the same words.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::traces::accelsim {

/// Holds for any text. Among a launch's approximations, it also tells that the launch was once text.
inline constexpr std::string_view kLossOfAnyText =
    "An Accel-Sim trace has no control bits or barrier numbers: dependences come from its registers, and "
    "every barrier is block-wide.";

/// What writing the trace as text would lose besides. With `olderOpcodes`, those after sm_86 are replaced.
std::vector<std::string> lossesOfExport(const Trace& trace, bool olderOpcodes);

/// Finds what a text's body lacks, such as blocks or what its waits waited for, in the chunks that a replay
/// reads anyway. It does nothing for a launch that was never text.
class GapWatch {
 public:
  GapWatch(const LaunchInfo& info, const Trace& trace);
  GapWatch(const GapWatch&) = delete;
  GapWatch& operator=(const GapWatch&) = delete;

  /// The same trace, to be replayed in its place while the watch lasts.
  const Trace& trace() const { return trace_; }
  /// Once every chunk was read: appends the sentences that `notes` does not have yet.
  void report(std::vector<std::string>& notes) const;

 private:
  void inspect(const Chunk& chunk);

  Trace trace_;
  std::vector<Work> works_;  ///< By instruction; empty if nothing is watched.
  std::mutex mutex_;         ///< A replay may read its chunks on several threads.
  std::vector<bool> chunksSeen_;
  uint64_t emptyBlocks_ = 0;
  uint64_t emptyWarps_ = 0;  ///< In the other blocks.
  uint64_t unfinishedWarps_ = 0;
  bool hasSizes_ = false;  ///< Of bulk copies, which only tracer version 6 records.
};

}  // namespace warpsim::traces::accelsim
