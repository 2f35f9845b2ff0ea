// Replays a set of launches on one GPU, where they share SMs, caches and DRAM.
#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/sim/replay.hpp>

namespace warpsim::sim {

/// One kernel of a set.
struct DeviceLaunch {
  traces::Trace trace;
  /// Indexes of earlier launches that must have ended before this one starts. Without any, it starts at once.
  std::vector<size_t> after;
  int priority = 0;  ///< As in CUDA, the lower number's blocks go first. Running blocks are never preempted.
  std::vector<uint32_t> sms;  ///< The SMs that it may use; empty for all.
  std::vector<Observer*> observers;
};

/// One result for each launch, whose `startCycle` says when it began. L2, code and constants stay warm from
/// one launch to the next. `options.observers` must be empty, as each launch has its own. Throws an Error as
/// `replay` does, and for a dependence or an SM that does not exist.
std::vector<Result> replayTogether(const arch::Gpu& gpu, const std::vector<DeviceLaunch>& launches,
                                   const Options& options = {});

}  // namespace warpsim::sim
