#pragma once

#include <array>
#include <cstdint>

#include <warpsim/sim/memory/server.hpp>
#include <warpsim/sim/ready_queue.hpp>
#include <warpsim/sim/warp.hpp>

namespace warpsim::sim {

/// A scheduler, with its warps and its units.
struct Partition {
  Partition(uint32_t capacity, uint32_t queueDepth) : queue(capacity), memoryQueue(queueDepth) {}

  /// A new warp is the youngest.
  void add(Warp& warp, uint64_t block) { warp.place = static_cast<uint16_t>(queue.add(&warp, block)); }
  void remove(const Warp& warp);
  /// Tells the queue when the warp can issue.
  void schedule(const Warp& warp);
  /// Brings the times in the queue near to `base`.
  void rebase(Cycle base);
  /// Also where that lies beyond the queue's reach.
  Cycle earliestIssue() const;
  /// Memory instructions leave their queue in order. Returns when this one does.
  Cycle leaveMemoryQueue(Cycle earliest, uint32_t interval) {
    const Cycle cycle = std::max(earliest, memoryPortFree);
    memoryPortFree = cycle + interval;
    memoryPortCycles += interval;
    memoryQueue.occupyUntil(cycle);
    unitFree[kMemoryUnit] = std::max(unitFree[kMemoryUnit], memoryQueue.roomAt());
    return cycle;
  }

  ReadyQueue queue;
  Cycle now = 0;        ///< It cannot issue before this.
  Cycle next = kNever;  ///< Nor can any of its warps before this.
  uint32_t lastPlace = Eligible::kNone;
  bool lastYielded = false;
  std::array<Cycle, kUnits> unitFree{};
  /// [1]: the half of the FP32 lanes that multiplies no integers. [0] is written in its place by other work.
  std::array<Cycle, 2> ownHalfFree{};
  std::array<Cycle, kRegisterBanks> bankFree{};
  Queue memoryQueue;
  Cycle memoryPortFree = 0;
  Cycle memoryPortCycles = 0;  ///< For which it was busy.
  Cycle nextConstantLoad = 0;
  Cycle nextSpecialRegister = 0;
  Cycle tensorCoreFree = 0;
};

}  // namespace warpsim::sim
