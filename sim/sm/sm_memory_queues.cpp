// A memory instruction waits in its scheduler's queue and then in the SM's, both in order. Most pass both at
// once. Only behind an access that waits for L2 do they stay in the queues until a later window.
#include <warpsim/sim/sm/sm.hpp>

#include <utility>

namespace warpsim::sim {
namespace {

using traces::SpinRole;
using traces::Work;

bool writesMemory(const Op& op) {
  return op.work == Work::Store || op.work == Work::Atomic || op.work == Work::Reduction;
}

}  // namespace

/// The whole way of a plain load or store of shared memory while nothing waits in the queues, in one piece,
/// as many kernels do little else. False if its address turns out to be elsewhere.
inline bool Sm::passSharedMemory(Warp& warp, const Op& op, Cycle cycle, traces::Access access) {
  const Footprint& footprint = warp.kernel->footprints.of(*warp.chunk, access);
  if (footprint.space != traces::Space::Shared) return false;
  SubPartition& subPartition = *warp.subPartition;
  const Cycle arrival = subPartition.leaveMemoryQueue(std::max(cycle, lsuQueue_.roomAt()), op.portInterval);
  const Completion completion = accessShared(warp, op, footprint, access.base, {arrival, context_.now});
  lsuQueue_.occupyUntil(completion.accepted);
  subPartition.awaitMemoryQueue(subPartition.unitFree[kMemoryUnit]);
  complete(warp, op, arrival + timing_.lsu.operandLatency, completion.done);
  warp.memoryDone = std::max(warp.memoryDone, completion.done);
  return true;
}

[[gnu::flatten]] Cycle Sm::enterMemoryQueue(Warp& warp, const Op& op, Cycle cycle) {
  SubPartition& subPartition = *warp.subPartition;
  Cycle ready = cycle + op.stall;
  const traces::Access access = op.hasLaneAddresses ? nextAddress(warp, op) : traces::Access{};
  if (op.onlySharedMemory && beforeLsu_.empty() && access.pattern != 0 &&
      passSharedMemory(warp, op, cycle, access))
    return ready;
  MemoryInstruction instruction{&warp, &op, cycle, context_.now, access, warp.mask};
  if (warp.kernel->run.code.awaitsStores && writesMemory(op)) ++warp.unansweredStores;
  if (op.work == Work::AsyncCopy || op.work == Work::BulkStore) instruction.copySegment = joinCopies(warp);
  if (op.work == Work::BarrierSignal) {
    instruction.access = nextAddress(warp, op);
    if (detailsOf(warp, op).afterCopies) instruction.copySegment = closeCopies(warp, op, instruction.access);
  }

  if (subPartition.undecidedInMemoryQueue != 0 || !canLeaveSchedulerQueue(instruction)) [[unlikely]] {
    warp.marks[op.read] += kUnknownResult;
    instruction.readIsOpen = true;
    leaveOpen(instruction);
    ++subPartition.undecidedInMemoryQueue;
    inSchedulerQueues_.push_back(instruction);
    if (op.work == Work::Barrier && detailsOf(warp, op).waits) block(warp, op, Stall::Barrier);
  } else if (op.work == Work::Barrier) {
    BlockBarrier* barrier = nullptr;
    const Cycle released = arriveAtBarrier(instruction, barrier);
    if (released != kNever) {
      ready = stall(warp, op, Stall::Barrier, ready, released);
    } else if (block(warp, op, Stall::Barrier)) {
      barrier->waiting.push_back(&warp);
    }
  } else {
    leaveSchedulerQueue(instruction);
  }
  subPartition.awaitMemoryQueue(subPartition.unitFree[kMemoryUnit]);

  if (!op.synchronises) [[likely]] {
    return ready;
  }
  if (op.work == Work::BarrierAwait) return awaitMbarrier(warp, op, ready);
  return detailsOf(warp, op).spin == SpinRole::Await ? awaitFlag(warp, op, instruction.access.base, ready)
                                                     : ready;
}

/// The instruction's end will be known only after its issue.
void Sm::leaveOpen(MemoryInstruction& instruction) {
  if (std::exchange(instruction.writeIsOpen, true)) return;
  openWriteMarks(*instruction.warp, *instruction.op);
  ++instruction.warp->unfinished;
}

void Sm::finish(const MemoryInstruction& instruction, Cycle done) {
  Warp& warp = *instruction.warp;
  setWriteMarks(warp, *instruction.op, done, instruction.writeIsOpen);
  if (!instruction.writeIsOpen) return;
  --warp.unfinished;
  goOn(warp);
}

void Sm::leaveSchedulerQueue(MemoryInstruction& instruction) {
  const Op& op = *instruction.op;
  if (op.work == Work::Constant) return loadConstant(instruction);
  if (op.work == Work::SpecialRegister) return readSpecialRegister(instruction);
  Warp& warp = *instruction.warp;
  instruction.cycle = warp.subPartition->leaveMemoryQueue(
      std::max(instruction.cycle, roomInSmQueue(instruction)),
      isGlobal(instruction) ? timing_.lsu.issueInterval : op.portInterval);
  setMark(warp, op.read, op, instruction.cycle + timing_.lsu.operandLatency, instruction.readIsOpen);
  if (instruction.readIsOpen) goOn(warp);
  if (beforeLsu_.empty() && accessMemory(instruction)) [[likely]] {
    return;
  }
  leaveOpen(instruction);
  beforeLsu_.push() = instruction;
}

void Sm::resumeMemoryQueues(Cycle begin) {
  while (!beforeLsu_.empty() && accessMemory(beforeLsu_.front())) beforeLsu_.pop();
  if (inSchedulerQueues_.empty()) return;

  uint64_t stuck = 0;  // A bit for each scheduler.
  std::erase_if(inSchedulerQueues_, [&](MemoryInstruction& next) {
    Warp& warp = *next.warp;
    const uint64_t scheduler = uint64_t{1} << (warp.subPartition - subPartitions_.data());
    if (!canLeaveSchedulerQueue(next)) stuck |= scheduler;
    if ((stuck & scheduler) != 0) return false;
    --warp.subPartition->undecidedInMemoryQueue;
    if (next.op->work != Work::Barrier) {
      leaveSchedulerQueue(next);
      return true;
    }
    BlockBarrier* barrier = nullptr;
    const bool waits = warp.blocked && warp.blockedAt == next.op;
    const Cycle released = arriveAtBarrier(next, barrier);
    setMark(warp, next.op->read, *next.op, 0, true);
    if (waits && released == kNever) barrier->waiting.push_back(&warp);
    if (waits && released != kNever) wake(warp, released);
    finish(next, 0);
    return true;
  });
  for (SubPartition& subPartition : subPartitions_) {
    if (subPartition.unitFree[kMemoryUnit] != kNever) continue;
    subPartition.awaitMemoryQueue(begin);
    subPartition.rebase(begin);
    subPartition.next = std::max(subPartition.now, subPartition.earliestIssue());
    nextIssue_ = std::min(nextIssue_, subPartition.next);
  }
}

Cycle Sm::enterControlUnit(const MemoryInstruction& instruction, Cycle cycle, Ticks work) {
  return instruction.warp->subPartition->leaveMemoryQueue(
      std::max(cycle, controlUnit_.serve(instruction.stepStart, work)), instruction.op->portInterval);
}

/// A scheduler gets no more than its share of the unit, but its other memory instructions go in between.
void Sm::loadConstant(MemoryInstruction& instruction) {
  Warp& warp = *instruction.warp;
  const Op& op = *instruction.op;
  SubPartition& subPartition = *warp.subPartition;
  const Cycle taken = enterControlUnit(
      instruction, std::max(instruction.cycle, subPartition.nextConstantLoad), constantWork_);
  subPartition.nextConstantLoad = taken + (constantWork_ * timing_.issue.schedulers >> kTickBits);
  const Cycle present =
      warp.fetched[op.index] != 0
          ? taken
          : frontEnd_.constantReady(*warp.code, detailsOf(warp, op).constantLine, true, taken);
  setMark(warp, op.read, op, taken + timing_.lsu.operandLatency, instruction.readIsOpen);
  warp.memoryDone = std::max(warp.memoryDone, present + op.latency - timing_.lsu.operandLatency);
  finish(instruction, present + op.latency);
}

/// It waits behind its scheduler's memory instructions, but passes those that wait in the SM.
void Sm::readSpecialRegister(MemoryInstruction& instruction) {
  Warp& warp = *instruction.warp;
  const Op& op = *instruction.op;
  SubPartition& subPartition = *warp.subPartition;
  const bool uniform = detailsOf(warp, op).uniform;
  const Cycle arrival = subPartition.leaveMemoryQueue(
      uniform ? instruction.cycle : std::max(instruction.cycle, subPartition.nextSpecialRegister),
      op.portInterval);
  if (!uniform)
    subPartition.nextSpecialRegister = arrival + timing_.pipes[arch::Pipe::SpecialRegister].interval;
  setMark(warp, op.read, op, arrival, instruction.readIsOpen);
  finish(instruction,
         (uniform ? arrival : lsu_.readSpecialRegister(arrival, instruction.stepStart)) + op.latency);
}

}  // namespace warpsim::sim
