// One SM's warps. The issue loop (scheduler.hpp) chooses them; this is what an instruction then does.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <warpsim/sim/block.hpp>
#include <warpsim/sim/front_end.hpp>
#include <warpsim/sim/launch_state.hpp>
#include <warpsim/sim/memory/load_store_unit.hpp>
#include <warpsim/sim/partition.hpp>
#include <warpsim/sim/warp.hpp>

namespace warpsim::sim {

class Sm {
 public:
  Sm(LaunchState& launch, uint32_t number, uint32_t gpc, Cycle& nextIssue);

  void start(const Placement& placement, std::shared_ptr<const traces::Chunk> chunk,
             std::shared_ptr<Cluster> cluster);
  /// Lets a blocked warp, of any SM, go on at `cycle`.
  void wake(Warp& warp, Cycle cycle);
  std::span<Warp> warps() { return warps_; }
  /// Of the busiest part of the path to memory.
  double loadStoreBusyCycles() const;

  // The steps of the issue loop.
  LaunchState& launch() { return launch_; }
  std::span<Partition> partitions() { return partitions_; }
  /// Nothing on this SM will issue before `floor`.
  void beginSlice(Cycle floor) {
    floor_ = floor;
    lsu_.beginWindow(floor);
  }
  void setNextIssue(Cycle cycle) { nextIssue_ = cycle; }
  /// Executes an instruction that is not plain. Returns when the warp may issue again; it may also block the
  /// warp.
  Cycle execute(Warp& warp, const Op& op, Cycle cycle) {
    return op.usesLoadStoreUnit ? accessMemory(warp, op, cycle, cycle + op.stall)
                                : executeOther(warp, op, cycle);
  }
  /// Moves on from `last`, the end of a run of instructions. Returns when the next may issue, or kNever if
  /// the warp exited.
  Cycle nextRun(Warp& warp, const Op& last, Cycle ready);
  /// Makes `op` the warp's next instruction. Returns when it is ready, given that the warp itself is at
  /// `ready`.
  Cycle prepare(Warp& warp, Op& op, Cycle ready) {
    if (!frontEnd_.isWarm(op) || op.hasMoreWaits) [[unlikely]] {
      ready = fetch(warp, op, ready);
    }
    const Cycle* marks = warp.marks;
    const Cycle resolved =
        std::max(std::max(ready, marks[op.waits[0]]), std::max(marks[op.waits[1]], marks[op.waits[2]]));
    op.dependenceCycles += static_cast<uint64_t>(resolved - ready);
    warp.op = &op;
    warp.readyAt = resolved;
    return resolved;
  }

 private:
  /// When an instruction that is not warm, or has more waits than an Op holds, can issue.
  Cycle fetch(const Warp& warp, const Op& op, Cycle ready);
  /// Counts the cycles from `from` to `until`, if any, as a stall at `op`. Returns the later.
  Cycle stall(const Op& op, Stall reason, Cycle from, Cycle until) {
    if (until <= from) return from;
    launch_.profiles[op.index].stalls[static_cast<size_t>(reason)] += static_cast<uint64_t>(until - from);
    return until;
  }
  const OpDetails& detailsOf(const Op& op) const { return launch_.code.details[op.index]; }
  void complete(Warp& warp, const Op& op, Cycle operandsRead, Cycle done) const {
    warp.marks[op.read] = std::max(warp.marks[op.read], operandsRead);
    warp.marks[op.write] = std::max(warp.marks[op.write], done);
    if (!op.hasMoreWrites) return;
    for (const Mark mark : detailsOf(op).moreWrites) warp.marks[mark] = std::max(warp.marks[mark], done);
  }
  static traces::Access nextOperand(Warp& warp, uint32_t site) {
    __builtin_prefetch(warp.operands + site + 2);
    __builtin_prefetch(warp.operands + site + 4);
    return warp.operands[site].next(*warp.chunk);
  }
  static traces::Access nextAddress(Warp& warp, const Op& op) { return nextOperand(warp, op.site); }
  static uint64_t nextValue(Warp& warp, const Op& op) {
    return nextOperand(warp, op.site + (op.usesLoadStoreUnit ? 1 : 0)).base;
  }
  Cycle executeOther(Warp& warp, const Op& op, Cycle cycle);
  void seat(Warp& warp, const traces::WarpTrace& trace, Cycle start);
  bool enterRun(Warp& warp);
  void schedule(Warp& warp);
  void exit(Warp& warp, const Op* last, Cycle exited);

  // Memory instructions: sm_memory.cpp.
  Cycle readSpecialRegister(Warp& warp, const Op& op, Cycle cycle, Cycle ready);
  Cycle fence(Warp& warp, const Op& op, Cycle cycle, Cycle ready);
  Cycle accessMemory(Warp& warp, const Op& op, Cycle cycle, Cycle ready);
  const Footprint* asSpill(const Warp& warp, const Op& op, traces::Access& access);
  Completion accessShared(const Op& op, const Footprint& footprint, Cycle arrival, bool remote);
  Completion accessGlobal(Warp& warp, const Op& op, traces::Access access, const Footprint& footprint,
                          Cycle arrival);
  Completion loadGlobal(Warp& warp, const Op& op, uint64_t firstLine, const Footprint& footprint,
                        Cycle arrival);
  Cycle synchronise(Warp& warp, const Op& op, traces::Access access, Cycle accepted, Cycle ready);
  Cycle tensorMapsReady(Cycle cycle);
  void copyInBulk(Warp& warp, const Op& op, Cycle cycle);
  /// The unit for barriers and constant loads. Returns when it takes the instruction.
  Cycle enterControlUnit(Partition& partition, const Op& op, Cycle cycle, Ticks work);
  Cycle loadConstant(Warp& warp, const Op& op, Cycle cycle, Cycle ready);

  // Waits for other warps: sm_synchronisation.cpp.
  static bool block(Warp& warp, const Op& op, Stall reason);
  Cycle await(Warp& warp, const Op& op, Stall reason, Signals& signals, uint64_t address, uint64_t count,
              Cycle ready);
  Cycle arriveAtBarrier(Warp& warp, const Op& op, Cycle cycle, Cycle ready);
  Cycle releaseIfComplete(BlockBarrier& barrier, uint32_t liveWarps, bool oneMoreWaits);
  void arriveAtClusterBarrier(Cluster& cluster, uint32_t warps, Cycle cycle);
  void signalMbarrier(Warp& warp, traces::Access barrier, Cycle cycle);
  Cycle awaitMbarrier(Warp& warp, const Op& op, Cycle ready);
  Cycle awaitCluster(Warp& warp, const Op& op, Cycle ready);
  Cycle setRegisters(Warp& warp, const Op& op, Cycle ready);
  void leaveBarriers(Warp& warp, Cycle cycle);

  LaunchState& launch_;
  const arch::Timing& timing_;
  uint32_t number_;
  Cycle& nextIssue_;
  Cycle floor_ = 0;
  Cycle tensorMapsArrive_ = kNever;
  std::vector<Partition> partitions_;
  std::span<Warp> warps_;
  std::vector<Block> blocks_;

  FrontEnd frontEnd_;
  LoadStoreUnit lsu_;
  Queue lsuQueue_;
  Server controlUnit_;
  Server fences_;
  Ticks constantWork_;
  Ticks barrierWork_;
};

}  // namespace warpsim::sim
