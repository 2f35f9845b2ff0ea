#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include <warpsim/sim/approximations.hpp>
#include <warpsim/sim/decode/code.hpp>
#include <warpsim/sim/dispatch/block_needs.hpp>
#include <warpsim/sim/memory/footprint.hpp>
#include <warpsim/sim/sm/signals.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::sim {

struct CodeOnChip;
class ThreadTeam;

/// One launch, from the moment that it may start to its end: its code, its blocks and its signals. SMs only
/// read it; it changes between windows.
class KernelRun {
 public:
  KernelRun(const arch::Gpu& gpuToUse, const traces::Trace& traceToRun, uint32_t itsIndex, Cycle itsStart,
            bool useControlBits, bool profileInstructions);

  /// Reads the chunks that hold the blocks from `first` to `last`, and lets go of earlier ones.
  void readBlocks(uint64_t first, uint64_t last, ThreadTeam& team);
  /// Of a block that has been read.
  const std::shared_ptr<const traces::Chunk>& chunkOf(uint64_t block) const;

  const arch::Gpu& gpu;
  const traces::Trace& trace;
  const uint32_t index;  ///< Among the device's launches.
  const Cycle start;     ///< Of its first blocks, if there is room.
  const bool profiled;
  const BlockNeeds needs;
  Code code;
  CodeOnChip* onChip = nullptr;
  Signals globalSignals;  ///< Flags and counters in global memory.
  uint64_t waitsLetGo = 0;

 private:
  std::deque<std::shared_ptr<const traces::Chunk>> chunks_;
  size_t nextChunk_ = 0;
  uint64_t blocksRead_ = 0;
};

/// How often an eligible warp was not the one chosen.
struct PassedOver {
  uint64_t all = 0;
  uint64_t forMemory = 0;  ///< Those of them with an instruction for the memory queue.
};

/// What one host thread has of a KernelRun: a copy of the instructions to count in, and the other counts.
struct KernelPart {
  explicit KernelPart(const KernelRun& itsRun);

  /// Adds another thread's counts.
  void add(const KernelPart& other);

  const KernelRun& run;
  const OpDetails* details;  ///< The run's, by instruction.
  std::vector<Op> ops;
  /// The stalls that the issue loop does not count in the Op itself.
  std::vector<InstructionProfile> profiles;
  Footprints footprints;
  MemoryTraffic traffic;
  UnmodelledEvents unmodelled;
  PassedOver passedOver;  ///< Unless that is counted by instruction.
  uint64_t drainWithoutInstructions = 0;
  uint64_t unansweredRequests = 0;
  Cycle lastWrite = 0;  ///< When L2 has taken its stores and done its atomic operations.
};

}  // namespace warpsim::sim
