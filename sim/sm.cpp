#include <warpsim/sim/sm.hpp>

namespace warpsim::sim {

namespace {

using traces::Work;

template <class Visit>
void forEachOperand(const Warp& warp, const Code& code, Visit visit) {
  for (const traces::Series& series : warp.series.of(warp.chunk->series)) {
    if (const uint32_t site = code.siteOfSeries[series.site]; site != kNoSite)
      visit(warp.operands[site], series.runs);
  }
}

}  // namespace

Sm::Sm(LaunchState& launch, uint32_t number, uint32_t gpc, Cycle& nextIssue)
    : launch_(launch),
      timing_(launch.gpu.timing),
      number_(number),
      nextIssue_(nextIssue),
      warps_(launch.arena.make<Warp>(launch.chip.capacity().warpSlots)),
      blocks_(std::min(launch.chip.capacity().blockSlots, launch.chip.capacity().warpSlots)),
      frontEnd_(timing_.fetch, launch.code, launch.codeOnChip),
      lsu_(timing_.lsu, launch.chip.capacity().carveoutBytes, launch.l2, number, gpc, launch.traffic,
           launch.arena),
      lsuQueue_(timing_.lsu.smQueueDepth),
      constantWork_(ticksOf(timing_.lsu.controlInterval)),
      barrierWork_(ticksOf(timing_.issue.barrierPerWarp)) {
  const uint32_t schedulers = timing_.issue.schedulers;
  partitions_.assign(schedulers, Partition(divideUp(static_cast<uint32_t>(warps_.size()), schedulers),
                                           timing_.lsu.queueDepth));
  for (uint32_t slot = 0; slot < warps_.size(); ++slot) {
    Warp& warp = warps_[slot];
    warp.marks = launch.arena.make<Cycle>(launch.code.marks).data();
    warp.operands = launch.arena.make<OperandCursor>(launch.code.sites).data();
    warp.sm = this;
    warp.partition = &partitions_[slot % schedulers];
    warp.slot = slot;
  }
}

void Sm::start(const Placement& placement, std::shared_ptr<const traces::Chunk> chunk,
               std::shared_ptr<Cluster> cluster) {
  const auto size = static_cast<uint32_t>(placement.seats.size());
  Block& block = blocks_[placement.blockSlot];
  block.number = placement.block;
  block.chunk = std::move(chunk);
  block.cluster = std::move(cluster);
  block.rank =
      block.cluster ? static_cast<uint32_t>(placement.block % launch_.trace.shape.cluster.count()) : 0;
  block.liveWarps = size;
  block.claimedRegisters = 0;
  for (BlockBarrier& barrier : block.barriers) barrier.arrivedWarps = 0;
  const traces::WarpTrace* traces = &block.chunk->warps[(placement.block - block.chunk->firstBlock) * size];
  for (uint32_t index = 0; index < size; ++index) {
    Warp& warp = warps_[placement.seats[index].slot];
    warp.block = &block;
    warp.index = index;
    seat(warp, traces[index], placement.seats[index].start);
  }
}

void Sm::seat(Warp& warp, const traces::WarpTrace& trace, Cycle start) {
  const Code& code = launch_.code;
  const traces::Chunk& chunk = *warp.block->chunk;
  warp.chunk = &chunk;
  warp.path.restart(trace.steps.of(chunk.steps));
  warp.memoryDone = warp.storesDone = 0;
  warp.clusterArrivals = 0;
  warp.registers = launch_.trace.shape.registers;
  warp.copies.clear();
  warp.products.clear();
  if (!enterRun(warp)) return exit(warp, nullptr, start);

  std::fill_n(warp.marks, code.marks, 0);
  warp.series = trace.series;
  forEachOperand(warp, code, [&](OperandCursor& cursor, traces::Range runs) { cursor = {chunk, runs}; });
  warp.partition->add(warp, warp.block->number);
  prepare(warp, *warp.op,
          stall(*warp.op, Stall::NoInstruction, start, start + timing_.fetch.warpStartLatency));
  schedule(warp);
}

inline bool Sm::enterRun(Warp& warp) {
  const traces::Step* step = warp.path.next();
  if (step == nullptr) return false;
  warp.op = &launch_.code.ops[step->first];
  warp.stop = warp.op + step->count;
  warp.mask = step->mask;
  return true;
}

void Sm::schedule(Warp& warp) {
  warp.partition->schedule(warp);
  nextIssue_ = std::min(nextIssue_, warp.partition->next);
}

void Sm::wake(Warp& warp, Cycle cycle) {
  warp.readyAt = stall(*warp.blockedAt, warp.blockedFor, warp.readyOnceWoken, std::max(cycle, launch_.floor));
  warp.blocked = false;
  schedule(warp);
}

Cycle Sm::nextRun(Warp& warp, const Op& last, Cycle ready) {
  if (enterRun(warp)) return ready;
  warp.partition->remove(warp);
  // Only those in use are reset: a warp may have run a small part of a large program.
  forEachOperand(warp, launch_.code, [](OperandCursor& cursor, traces::Range) { cursor = OperandCursor{}; });
  ++launch_.profiles[last.index].exits;
  exit(warp, &last, ready - last.stall + 1);
  return kNever;
}

void Sm::exit(Warp& warp, const Op* last, Cycle exited) {
  const Cycle retired = std::max(exited, warp.memoryDone) + timing_.issue.exitLatency;
  if (last != nullptr) {
    stall(*last, Stall::Drain, exited, retired);
  } else {
    launch_.drainWithoutInstructions += static_cast<uint64_t>(retired - exited);
  }
  Block& block = *warp.block;
  leaveBarriers(warp, exited);
  warp.block = nullptr;
  if (block.liveWarps == 0) {
    block.chunk.reset();
    block.cluster.reset();
  }
  launch_.chip.exit(number_, warp.slot, exited, retired);
}

Cycle Sm::fetch(const Warp& warp, const Op& op, Cycle ready) {
  if (!frontEnd_.isWarm(op)) {
    const Cycle asked = ready;
    ready = stall(op, Stall::NoInstruction, ready, frontEnd_.instructionReady(op, ready));
    // A miss of LDC delays its result; one of a constant operand delays the issue.
    if (op.work != Work::Constant)
      ready = stall(op, Stall::ConstantMiss, ready, frontEnd_.constantReady(op, ready));
    if (ready == asked && frontEnd_.arrivedBy(op, floor_)) frontEnd_.markWarm(op);
  }
  Cycle resolved = ready;
  for (const Mark mark : detailsOf(op).moreWaits) resolved = std::max(resolved, warp.marks[mark]);
  return stall(op, detailsOf(op).dependence, ready, resolved);
}

Cycle Sm::executeOther(Warp& warp, const Op& op, Cycle cycle) {
  const Cycle ready = cycle + op.stall;
  const OpDetails& details = detailsOf(op);
  switch (op.work) {
    case Work::Constant:
      return loadConstant(warp, op, cycle, ready);
    case Work::SpecialRegister:
      return readSpecialRegister(warp, op, cycle, ready);
    case Work::Barrier:
      return arriveAtBarrier(
          warp, op, enterControlUnit(*warp.partition, op, cycle, barrierWork_) + (barrierWork_ >> kTickBits),
          ready);
    case Work::ClusterArrive:
      ++warp.clusterArrivals;
      arriveAtClusterBarrier(*warp.block->cluster, 1, cycle);
      return ready;
    case Work::ClusterWait:
      return awaitCluster(warp, op, ready);
    case Work::SetRegisters:
      return setRegisters(warp, op, ready);
    case Work::Nop:
      if (details.invalidatesL1) lsu_.invalidateL1();
      if (details.readsTensorMap) tensorMapsReady(cycle);
      complete(warp, op, cycle, cycle);
      return ready;
    case Work::Fence:
      return fence(warp, op, cycle, ready);
    case Work::Sleep: {
      const auto ns = static_cast<uint32_t>(details.numberIsOperand ? nextValue(warp, op) : details.number);
      return stall(op, Stall::Sleeping, ready, cycle + static_cast<Cycle>(ns * timing_.clocks.smMhz / 1000));
    }
    case Work::AsyncCommit:
    case Work::BulkCommit:
      warp.copies.commit();
      complete(warp, op, warp.copies.latest(), warp.copies.latest());
      return ready;
    case Work::DependenceWait:
      return stall(op, Stall::LongScoreboard, ready, details.waits ? warp.copies.allBut(details.number) : 0);
    case Work::GroupMma: {
      Cycle& free = warp.partition->tensorCoreFree;
      free = std::max(free, cycle) + details.number;
      warp.products.add(free + timing_.pipes.groupMmaLatency);
      if (details.commits) warp.products.commit();
      return ready;
    }
    case Work::GroupWait:
      return stall(op, Stall::Gmma, ready, warp.products.allBut(details.number));
    default:
      complete(warp, op, cycle + std::min<Cycle>(op.latency, timing_.lsu.operandLatency), cycle + op.latency);
      return ready;
  }
}

}  // namespace warpsim::sim
