// One SM's warps. The issue loop (scheduler.hpp) chooses them; this is what an instruction then does.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <warpsim/sim/kernel_run.hpp>
#include <warpsim/sim/sm/block.hpp>
#include <warpsim/sim/sm/load_store_unit.hpp>
#include <warpsim/sim/sm/sm_context.hpp>
#include <warpsim/sim/sm/sub_partition.hpp>
#include <warpsim/sim/sm/warp.hpp>

namespace warpsim::sim {

/// An SM works out each time as far ahead as it can. A time that depends on L2 is not known until a later
/// window; but it also lies beyond this one, so whatever needs it can wait until then, and nothing is
/// guessed.
class Sm {
 public:
  /// `nextEvent` is kept at the first cycle in which the SM has anything to do.
  Sm(SmContext& context, uint32_t number, FreedWarps& freedWarps, Cycle& nextEvent);

  // A window: new blocks, then the answers from L2, then the issue loop, then what leaves the SM.
  void start(const BlockAssignment& assignment, KernelPart& kernel,
             std::shared_ptr<const traces::Chunk> chunk, std::shared_ptr<Cluster> cluster);
  void beginWindow(Cycle begin, Cycle end, const GpcPorts& gpc);
  Cycle nextIssue() const { return nextIssue_; }
  void endWindow(Cycle end);

  // A chip's state is far larger than the host's cache, so an SM's is fetched while those before it run: the
  // object itself, then these in turn.
  void prefetchTables() const;
  void prefetchQueues() const;

  /// Lets a blocked warp go on at `cycle`.
  void wake(Warp& warp, Cycle cycle);
  std::span<Warp> warps() { return warps_; }
  L2Port& port() { return lsu_.port(); }
  WarpSlots& slots() { return slots_; }
  /// Of the busiest part of the path to memory.
  double loadStoreBusyCycles() const;

  // The steps of the issue loop.
  std::span<SubPartition> subPartitions() { return subPartitions_; }
  void beginStep(Cycle cycle) { context_.now = cycle; }
  void setNextIssue(Cycle cycle) { nextIssue_ = cycle; }
  bool countsByInstruction() const { return context_.countsByInstruction; }
  void countPassedOver(PassedOver counts) {
    latestKernel_->passedOver.all += counts.all;
    latestKernel_->passedOver.forMemory += counts.forMemory;
  }
  static void countPassedOver(const ReadyQueue& queue, const Eligible& eligible, uint32_t chosen);
  /// Executes an instruction that is not plain. Returns when the warp may issue again; it may also block the
  /// warp.
  Cycle execute(Warp& warp, const Op& op, Cycle cycle) {
    return op.unit == kMemoryUnit ? enterMemoryQueue(warp, op, cycle) : executeOther(warp, op, cycle);
  }
  /// Moves on from `last`, the end of a run of instructions. Returns when the next may issue, or kNever if
  /// the warp exited.
  Cycle nextRun(Warp& warp, const Op& last, Cycle ready);
  /// Makes `op` the warp's next instruction. Returns when it is ready, given that the warp itself is at
  /// `ready`; kNever if that is not known yet.
  Cycle prepare(Warp& warp, Op& op, Cycle ready) {
    if (warp.fetched[op.index] == 0) [[unlikely]] {
      ready = fetch(warp, op, ready);
    }
    const Cycle* marks = warp.marks;
    const Cycle resolved =
        std::max(std::max(ready, marks[op.waits[0]]), std::max(marks[op.waits[1]], marks[op.waits[2]]));
    warp.op = &op;
    if (resolved >= kUnknownResult || op.hasMoreWaits || warp.blocked) [[unlikely]] {
      warp.heldFrom = ready;
      warp.awaitsResults = true;
      return warp.readyAt = endOfHold(warp);
    }
    op.dependenceCycles += static_cast<uint64_t>(resolved - ready);
    return warp.readyAt = resolved;
  }

 private:
  /// An instruction on its way through its scheduler's queue, and then through the SM's to the load/store
  /// unit.
  struct MemoryInstruction {
    Warp* warp;
    const Op* op;
    Cycle cycle;      ///< Of its issue; once it has left its scheduler's queue, of that.
    Cycle stepStart;  ///< Of its issue.
    traces::Access access;
    uint32_t mask;
    uint32_t copySegment = 0;
    bool readIsOpen = false;  ///< Its warp's scoreboard counts the mark among the unknown results.
    bool writeIsOpen = false;
  };

  struct PendingSignal {
    uint64_t address;
    uint64_t count;
  };

  /// What an access in flight is for.
  struct InFlight {
    Warp* warp = nullptr;
    const Op* op = nullptr;
    const Cycle* marks = nullptr;  ///< The warp's, only for the host to fetch early.
    const KernelPart* kernel = nullptr;
    uint32_t copySegment = 0;
    std::shared_ptr<Cluster> cluster;    ///< Of a bulk load's mbarriers.
    std::vector<PendingSignal> signals;  ///< To those, or else to flags in global memory.
  };

  /// A warp's asynchronous copies up to the next instruction that needs their end: a commit or an arrival.
  struct CopySegment {
    uint32_t unfinished = 0;
    Cycle done = 0;
    const Op* closedBy = nullptr;
    traces::Access mbarrier;
  };

  // A warp's life, and the instructions that need no memory: sm.cpp.
  void seat(Warp& warp, const traces::WarpTrace& trace, Cycle start);
  void prefetchWarpsBefore(Cycle end);
  bool enterRun(Warp& warp);
  void schedule(Warp& warp);
  void exit(Warp& warp, const Op* last, Cycle exited);
  /// Whether it is known when each of its accesses and copies ends, so that it can retire.
  bool knowsAllEnds(const Warp& warp) const {
    return warp.unfinished == 0 && (copySegments_.empty() || copySegments_[warp.slot].empty());
  }
  void retire(Warp& warp);
  Cycle fetch(const Warp& warp, const Op& op, Cycle ready);
  Cycle executeOther(Warp& warp, const Op& op, Cycle cycle);
  /// Counts the cycles from `from` to `until`, if any, as a stall at `op`. Returns the later.
  static Cycle stall(const Warp& warp, const Op& op, Stall reason, Cycle from, Cycle until) {
    if (until <= from) return from;
    warp.kernel->profiles[op.index].stalls[static_cast<size_t>(reason)] +=
        static_cast<uint64_t>(until - from);
    return until;
  }
  static const OpDetails& detailsOf(const Warp& warp, const Op& op) { return warp.kernel->details[op.index]; }
  static traces::Access nextOperand(Warp& warp, uint32_t site) {
    __builtin_prefetch(warp.operands + site + 2);
    __builtin_prefetch(warp.operands + site + 4);
    return warp.operands[site].next(*warp.chunk);
  }
  static traces::Access nextAddress(Warp& warp, const Op& op) { return nextOperand(warp, op.site); }
  static uint64_t nextValue(Warp& warp, const Op& op) {
    return nextOperand(warp, op.site + (op.usesLoadStoreUnit ? 1 : 0)).base;
  }

  // The scoreboard, and warps that wait for what is not known yet: sm_scoreboard.cpp.
  /// The mark is ready no sooner than `cycle`. With `wasOpen`, it was among the unknown results until now.
  static void setMark(Warp& warp, Mark mark, const Op& op, Cycle cycle, bool wasOpen) {
    Cycle& entry = warp.marks[mark];
    const Cycle raised = (entry & -kUnknownResult) + cycle;
    if (warp.producers != nullptr && raised >= entry) [[unlikely]] {
      warp.producers[mark] = op.index;
    }
    entry = std::max(entry, raised) - (wasOpen ? kUnknownResult : 0);
  }
  static void setWriteMarks(Warp& warp, const Op& op, Cycle cycle, bool wereOpen) {
    setMark(warp, op.write, op, cycle, wereOpen);
    if (!op.hasMoreWrites) return;
    for (const Mark mark : detailsOf(warp, op).moreWrites) setMark(warp, mark, op, cycle, wereOpen);
  }
  static void complete(Warp& warp, const Op& op, Cycle operandsRead, Cycle done) {
    setMark(warp, op.read, op, operandsRead, false);
    setWriteMarks(warp, op, done, false);
  }
  static void openWriteMarks(Warp& warp, const Op& op);
  /// When a warp that awaits results or is blocked is ready, or kNever. Its waits are counted once that is
  /// known.
  static Cycle endOfHold(Warp& warp);
  /// Something that the warp may wait for has become known.
  void goOn(Warp& warp);
  /// For a fence or a wait for copies, which may have to block the warp until its own accesses are answered.
  Cycle awaitOwnWork(Warp& warp, const Op& op, Stall reason, Cycle cycle);
  Cycle endOfOwnWork(Warp& warp, const Op& op, Cycle cycle);

  // The queues of memory instructions: sm_memory_queues.cpp.
  Cycle enterMemoryQueue(Warp& warp, const Op& op, Cycle cycle);
  bool passSharedMemory(Warp& warp, const Op& op, Cycle cycle, traces::Access access);
  /// kNever if it is not known yet.
  Cycle roomInSmQueue(const MemoryInstruction& instruction) const {
    const bool limited =
        placesNotForLoads_ != 0 && instruction.op->work == traces::Work::Load && isGlobal(instruction);
    return lsuQueue_.roomAt(beforeLsu_.size() + (limited ? placesNotForLoads_ : 0));
  }
  bool canLeaveSchedulerQueue(const MemoryInstruction& instruction) const {
    return !instruction.op->usesLoadStoreUnit || roomInSmQueue(instruction) != kNever;
  }
  void leaveSchedulerQueue(MemoryInstruction& instruction);
  void resumeMemoryQueues(Cycle begin);
  static void leaveOpen(MemoryInstruction& instruction);
  void finish(const MemoryInstruction& instruction, Cycle done);
  void loadConstant(MemoryInstruction& instruction);
  void readSpecialRegister(MemoryInstruction& instruction);
  /// The unit for barriers and constant loads. Returns when it takes the instruction.
  Cycle enterControlUnit(const MemoryInstruction& instruction, Cycle cycle, Ticks work);

  // What the load/store unit does with them: sm_memory.cpp.
  /// Whether it has lanes in global or local memory.
  bool isGlobal(const MemoryInstruction& instruction) const;
  const Footprint* footprintOf(const MemoryInstruction& instruction, traces::Access& access) const;
  /// False if the unit cannot take the instruction in this window.
  bool accessMemory(MemoryInstruction& instruction);
  void synchronise(const MemoryInstruction& instruction, const Completion& completion, traces::Access access);
  Completion accessShared(const Warp& warp, const Op& op, const Footprint& footprint, uint64_t address,
                          const Arrival& arrival);
  std::optional<Completion> accessGlobal(MemoryInstruction& instruction, const Footprint& footprint,
                                         traces::Access access);
  std::optional<Completion> loadGlobal(const MemoryInstruction& instruction, uint64_t firstLine,
                                       const Footprint& footprint);
  Arrival arrivalOf(const MemoryInstruction& instruction) const;
  InFlight& follow(uint32_t access, const MemoryInstruction& instruction);
  void takeAnswers(const GpcPorts& gpc);
  void endAccess(InFlight& access, Cycle done);

  // Asynchronous and bulk copies: sm_copies.cpp.
  Ring<CopySegment>& copiesOf(const Warp& warp) {
    copySegments_.resize(warps_.size());
    return copySegments_[warp.slot];
  }
  uint32_t joinCopies(const Warp& warp);
  uint32_t closeCopies(Warp& warp, const Op& op, traces::Access mbarrier);
  void commitCopies(Warp& warp, const Op& op);
  void finishCopy(Warp& warp, uint32_t segment, Cycle done);
  Cycle tensorMapsReady(const Warp& warp, Cycle cycle);
  void copyInBulk(const MemoryInstruction& instruction, Cycle accepted);

  // Waits for other warps: sm_synchronisation.cpp.
  static bool block(Warp& warp, const Op& op, Stall reason);
  static Cycle await(Warp& warp, const Op& op, Stall reason, Signals& signals, uint64_t address,
                     uint64_t count, Cycle ready);
  Cycle awaitFlag(Warp& warp, const Op& op, uint64_t address, Cycle ready);
  /// Returns when the warp may go on, or kNever if it has to wait in `barrier`.
  Cycle arriveAtBarrier(MemoryInstruction& instruction, BlockBarrier*& barrier);
  Cycle releaseIfComplete(BlockBarrier& barrier, uint32_t liveWarps, bool oneMoreWaits);
  void arriveAtClusterBarrier(Cluster& cluster, uint32_t warps, Cycle cycle);
  static void appendSignals(const Warp& warp, traces::Access mbarrier, std::vector<PendingSignal>& signals);
  void signalMbarriers(Cluster& cluster, std::vector<PendingSignal>& signals, Cycle cycle);
  void signalMbarriers(const Warp& warp, traces::Access mbarrier, Cycle cycle);
  static Cycle awaitMbarrier(Warp& warp, const Op& op, Cycle ready);
  static Cycle awaitCluster(Warp& warp, const Op& op, Cycle ready);
  Cycle setRegisters(Warp& warp, const Op& op, Cycle ready);
  void leaveBarriers(Warp& warp, Cycle cycle);

  SmContext& context_;
  const arch::Timing& timing_;
  uint32_t number_;
  Cycle nextIssue_ = kNever;
  Cycle& nextEvent_;
  KernelPart* latestKernel_ = nullptr;
  std::vector<SubPartition> subPartitions_;
  std::span<Warp> warps_;
  std::vector<Block> blocks_;
  WarpSlots slots_;
  FrontEnd frontEnd_;

  /// Since the last prefetch of its warps. Only then is it worth the host's time to prefetch L1's tags.
  bool accessesGlobalMemory_ = false;
  LoadStoreUnit lsu_;
  Queue lsuQueue_;
  uint32_t placesNotForLoads_;  ///< Those of that queue beyond lsu.sm_load_depth.
  /// In order of issue, the instructions whose time to leave a scheduler's queue, or the SM's, is not known
  /// yet.
  std::vector<MemoryInstruction> inSchedulerQueues_;
  Ring<MemoryInstruction> beforeLsu_;
  std::vector<InFlight> inFlight_;  ///< By the load/store unit's numbers.
  Server controlUnit_;
  Server fences_;
  Ticks constantWork_;
  Ticks barrierWork_;
  Cycle storeAcknowledge_;

  std::vector<Ring<CopySegment>> copySegments_;  ///< By warp slot; empty until the first copy.
  std::vector<PendingSignal> signals_;
  uint32_t kernelOnEmptySm_ = ~0U;  ///< The launch that L1 was last configured for.
  uint32_t kernelOfTensorMaps_ = ~0U;
  Cycle tensorMapsArrive_ = kNever;
  double loadedTensorLines_ = 0;  ///< Distinct ones, of copies without an address.
  uint64_t storedTensorLines_ = 0;
};

inline Completion Sm::accessShared(const Warp& warp, const Op& op, const Footprint& footprint,
                                   uint64_t address, const Arrival& arrival) {
  KernelPart& kernel = *warp.kernel;
  uint32_t passes = footprint.passes, fewest = footprint.fewestPasses;
  if (op.work == traces::Work::Atomic && !kernel.details[op.index].lanesTogether)
    passes = footprint.atomicPasses;
  if (op.movesMatrices) {
    // A matrix takes a pass, whichever lanes the trace lists for it.
    passes = passes * kernel.details[op.index].matrices / fewest;
    fewest = kernel.details[op.index].matrices;
  }
  ++kernel.traffic.sharedAccesses;
  kernel.traffic.sharedConflicts += passes - fewest;
  Completion completion = lsu_.pass(arrival, passes, timing_.lsu.sharedLatency);
  if (warp.block->isRemote(address))
    completion.done = lsu_.crossCluster(completion.done, arrival.stepStart, passes);
  if (op.work == traces::Work::Store) completion.done = completion.accepted + timing_.lsu.operandLatency;
  return completion;
}

}  // namespace warpsim::sim
