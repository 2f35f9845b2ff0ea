#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <warpsim/sim/memory/server.hpp>
#include <warpsim/sim/sm/ready_queue.hpp>
#include <warpsim/sim/sm/warp.hpp>

namespace warpsim::sim {

/// A quarter of an SM on most GPUs: one scheduler, with its warps, its pipes and its queue of memory
/// instructions.
struct SubPartition {
  SubPartition(uint32_t capacity, uint32_t queueDepth)
      : queue(capacity), places(capacity), memoryQueue(queueDepth) {}

  /// A new warp is the youngest.
  void add(Warp& warp, uint64_t block) {
    places[warp.slotInScheduler] = static_cast<uint16_t>(queue.add(&warp, block));
  }
  void remove(const Warp& warp);
  /// Tells the queue when the warp can issue.
  void schedule(const Warp& warp);
  /// Brings the times in the queue near to `base`.
  void rebase(Cycle base);
  /// The first cycle in which any of its warps can issue, even if that is too far ahead for the queue to
  /// hold.
  Cycle earliestIssue() const;
  void prefetch() const {
    queue.prefetch();
    prefetchAll(places);
    memoryQueue.prefetch();
  }
  /// Memory instructions leave their queue in order. Returns when this one does.
  Cycle leaveMemoryQueue(Cycle earliest, uint32_t interval) {
    const Cycle cycle = std::max(earliest, memoryPortFree);
    memoryPortFree = cycle + interval;
    memoryPortCycles += interval;
    memoryQueue.occupyUntil(cycle);
    return cycle;
  }
  /// The next memory instruction can issue when its queue has a place, and no sooner than `earliest`.
  void awaitMemoryQueue(Cycle earliest) {
    unitFree[kMemoryUnit] = std::max(earliest, memoryQueue.roomAt(undecidedInMemoryQueue));
  }

  ReadyQueue queue;
  std::vector<uint16_t> places;  ///< In the queue, by a warp's slot in the scheduler.
  Cycle now = 0;                 ///< It cannot issue before this.
  Cycle next = kNever;           ///< Nor can any of its warps before this.
  uint32_t lastPlace = Eligible::kNone;
  bool lastYielded = false;
  std::array<Cycle, kUnits> unitFree{};
  /// [1] is when the half of the FP32 lanes that multiplies no integers is free. Other work writes to [0],
  /// which nothing reads, so that the issue loop needs no branch.
  std::array<Cycle, 2> ownHalfFree{};
  std::array<Cycle, kRegisterBanks> bankFree{};
  Queue memoryQueue;
  uint32_t undecidedInMemoryQueue = 0;  ///< Instructions whose time to leave it is not known yet.
  Cycle memoryPortFree = 0;
  Cycle memoryPortCycles = 0;  ///< For which it was busy.
  Cycle nextConstantLoad = 0;
  Cycle nextSpecialRegister = 0;
  Cycle tensorCoreFree = 0;
};

}  // namespace warpsim::sim
