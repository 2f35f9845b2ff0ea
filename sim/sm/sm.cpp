#include <warpsim/sim/sm/sm.hpp>

#include <utility>

namespace warpsim::sim {
namespace {

using traces::Work;

/// A slot's first cursors are all reset when a warp comes. Of the others, only those that it used are, when
/// it leaves: a warp may run a small part of a large program.
constexpr uint32_t kFewOperands = 16;

template <class Visit>
void forEachOperand(const Warp& warp, Visit visit) {
  const std::vector<uint32_t>& siteOfSeries = warp.kernel->run.code.siteOfSeries;
  for (const traces::Series& series : warp.series.of(warp.chunk->series)) {
    if (const uint32_t site = siteOfSeries[series.site]; site != kNoSite)
      visit(warp.operands[site], series.runs);
  }
}

/// A slot keeps its scoreboard and its cursors, unless a launch needs larger ones.
void makeRoomFor(const KernelRun& run, Warp& warp, Arena& arena) {
  if (warp.markRoom < run.code.marks) {
    warp.markRoom = run.code.marks;
    warp.marks = arena.make<Cycle>(warp.markRoom).data();
    if (run.profiled) warp.producers = arena.make<uint32_t>(warp.markRoom).data();
  }
  if (warp.operandRoom < run.code.sites) {
    warp.operandRoom = run.code.sites;
    warp.operands = arena.make<OperandCursor>(warp.operandRoom).data();
  }
}

}  // namespace

Sm::Sm(SmContext& context, uint32_t number, FreedWarps& freedWarps, Cycle& nextEvent)
    : context_(context),
      timing_(context.gpu.timing),
      number_(number),
      nextEvent_(nextEvent),
      warps_(context.arena.make<Warp>(context.slots.warps)),
      blocks_(context.slots.blocks),
      slots_(context.gpu, context.slots, number,
             {&freedWarps, &context.notices, context.observed ? &context.events : nullptr}),
      frontEnd_(timing_.fetch, context.map, context.codeMisses),
      lsu_(context.gpu, context.map, number, context.l1Policy(context.gpu), context.arena),
      lsuQueue_(timing_.lsu.smQueueDepth),
      placesNotForLoads_(timing_.lsu.smLoadDepth == 0
                             ? 0
                             : timing_.lsu.smQueueDepth -
                                   std::min(timing_.lsu.smLoadDepth, timing_.lsu.smQueueDepth)),
      constantWork_(ticksOf(timing_.lsu.controlInterval)),
      barrierWork_(ticksOf(timing_.issue.barrierPerWarp)),
      storeAcknowledge_(static_cast<Cycle>(timing_.lsu.storeAcknowledge * timing_.lsu.operandLatency)) {
  const uint32_t schedulers = timing_.issue.schedulers;
  subPartitions_.assign(schedulers,
                        SubPartition(divideUp(context.slots.warps, schedulers), timing_.lsu.queueDepth));
  for (uint32_t slot = 0; slot < warps_.size(); ++slot) {
    warps_[slot].sm = this;
    warps_[slot].subPartition = &subPartitions_[slot % schedulers];
    warps_[slot].slotInScheduler = static_cast<uint16_t>(slot / schedulers);
    warps_[slot].slot = static_cast<uint16_t>(slot);
  }
}

void Sm::start(const BlockAssignment& assignment, KernelPart& kernel,
               std::shared_ptr<const traces::Chunk> chunk, std::shared_ptr<Cluster> cluster) {
  const KernelRun& run = kernel.run;
  // L1 is not coherent, so a launch that finds the SM empty starts without what earlier ones left there.
  if (slots_.isEmpty() && std::exchange(kernelOnEmptySm_, run.index) != run.index)
    lsu_.configure(run.needs.capacity.carveoutBytes);
  latestKernel_ = &kernel;
  const uint32_t size = run.needs.warps;
  const Placement placement = slots_.admit(assignment, size);
  Block& block = blocks_[placement.blockSlot];
  block.number = assignment.block;
  block.chunk = std::move(chunk);
  block.cluster = std::move(cluster);
  block.rank = block.cluster ? static_cast<uint32_t>(assignment.block % run.trace.shape.cluster.count()) : 0;
  block.liveWarps = block.warpsToRetire = size;
  block.claimedRegisters = 0;
  for (BlockBarrier& barrier : block.barriers) barrier.arrivedWarps = 0;

  CodeImage& image = frontEnd_.imageOf(*run.onChip, run.index);
  const traces::WarpTrace* traces = &block.chunk->warps[(assignment.block - block.chunk->firstBlock) * size];
  for (const Placement::Warp& placed : placement.warps) prefetchForHost(&warps_[placed.slot], sizeof(Warp));
  for (const Placement::Warp& placed : placement.warps) {
    prefetchForHost(warps_[placed.slot].marks);
    prefetchForHost(warps_[placed.slot].operands);
  }
  for (uint32_t index = 0; index < size; ++index) {
    Warp& warp = warps_[placement.warps[index].slot];
    warp.kernel = &kernel;
    warp.block = &block;
    warp.index = index;
    warp.code = &image;
    warp.fetched = image.fetched.data();
    seat(warp, traces[index], placement.warps[index].start);
  }
  nextEvent_ = std::min(nextEvent_, slots_.nextChange());
}

void Sm::seat(Warp& warp, const traces::WarpTrace& trace, Cycle start) {
  const KernelRun& run = warp.kernel->run;
  const traces::Chunk& chunk = *warp.block->chunk;
  warp.chunk = &chunk;
  warp.path.restart(trace.steps.of(chunk.steps));
  warp.memoryDone = warp.storesDone = 0;
  warp.clusterArrivals = 0;
  warp.narrowStoreLine = 0;
  warp.registers = run.trace.shape.registers;
  warp.copies.clear();
  warp.products.clear();
  warp.series = {};
  if (!enterRun(warp)) return exit(warp, nullptr, start);

  makeRoomFor(run, warp, context_.arena);
  std::fill_n(warp.marks, run.code.marks, 0);
  warp.series = trace.series;
  std::fill_n(warp.operands, std::min(run.code.sites, kFewOperands), OperandCursor{});
  forEachOperand(warp, [&](OperandCursor& cursor, traces::Range runs) { cursor = {chunk, runs}; });
  warp.subPartition->add(warp, warp.block->number);
  prepare(warp, *warp.op,
          stall(warp, *warp.op, Stall::NoInstruction, start, start + timing_.fetch.warpStartLatency));
  schedule(warp);
}

void Sm::beginWindow(Cycle begin, Cycle end, const GpcPorts& gpc) {
  context_.now = begin;
  lsu_.port().beginWindow(begin, end);
  if (lsu_.port().hasAnswers()) takeAnswers(gpc);
  if (!beforeLsu_.empty()) resumeMemoryQueues(begin);
  if (nextIssue_ < end) prefetchWarpsBefore(end);
}

void Sm::prefetchTables() const {
  prefetchAll(subPartitions_);
  slots_.prefetch();
  lsu_.prefetch();
}

void Sm::prefetchQueues() const {
  for (const SubPartition& subPartition : subPartitions_) subPartition.prefetch();
}

void Sm::prefetchWarpsBefore(Cycle end) {
  constexpr uint32_t kOperandsAhead = 3;
  for (const SubPartition& subPartition : subPartitions_)
    subPartition.queue.forEachBefore(end,
                                     [](const Warp& warp) { prefetchForHost(&warp, offsetof(Warp, code)); });
  for (const SubPartition& subPartition : subPartitions_) {
    subPartition.queue.forEachBefore(end, [](const Warp& warp) {
      prefetchForHost(warp.marks);
      prefetchForHost(warp.operands + warp.op->site);
      prefetchForHost(warp.operands + warp.op->site + 2);
      prefetchForHost(warp.block);
    });
  }
  if (!std::exchange(accessesGlobalMemory_, false)) return;
  for (const SubPartition& subPartition : subPartitions_) {
    subPartition.queue.forEachBefore(end, [&](const Warp& warp) {
      const uint32_t last = std::min(warp.op->site + kOperandsAhead, warp.operandRoom);
      for (uint32_t site = warp.op->site; site < last; ++site)
        lsu_.prefetchLine(warp.operands[site].nextAddress() / kLineBytes);
    });
  }
}

void Sm::endWindow(Cycle end) {
  L2Port& port = lsu_.port();
  port.send();
  const uint32_t posted = port.post(context_.mailboxes);
  context_.postedRequests += posted;
  slots_.settleBefore(end);
  nextEvent_ = posted != 0 ? end : std::min({nextIssue_, port.nextSend(), slots_.nextChange()});
}

inline bool Sm::enterRun(Warp& warp) {
  const traces::Step* step = warp.path.next();
  if (step == nullptr) return false;
  warp.op = &warp.kernel->ops[step->first];
  warp.stop = warp.op + step->count;
  warp.mask = step->mask;
  return true;
}

void Sm::schedule(Warp& warp) {
  warp.subPartition->schedule(warp);
  nextIssue_ = std::min(nextIssue_, warp.subPartition->next);
  nextEvent_ = std::min(nextEvent_, nextIssue_);
}

Cycle Sm::nextRun(Warp& warp, const Op& last, Cycle ready) {
  if (enterRun(warp)) return ready;
  warp.subPartition->remove(warp);
  ++warp.kernel->profiles[last.index].exits;
  exit(warp, &last, ready - last.stall + 1);
  return kNever;
}

void Sm::exit(Warp& warp, const Op* last, Cycle exited) {
  slots_.bookExit(warp.slot, exited);
  leaveBarriers(warp, exited);
  warp.exited = true;
  warp.lastOp = last;
  warp.blockedSince = exited;
  if (knowsAllEnds(warp)) retire(warp);
}

/// Once the ends of all its accesses are known.
void Sm::retire(Warp& warp) {
  const Cycle exited = warp.blockedSince;
  const Cycle retired = std::max(
      std::max({exited, warp.memoryDone, warp.copies.latest()}) + timing_.issue.exitLatency, context_.now);
  if (warp.lastOp != nullptr) {
    stall(warp, *warp.lastOp, Stall::Drain, exited, retired);
  } else {
    warp.kernel->drainWithoutInstructions += static_cast<uint64_t>(retired - exited);
  }
  slots_.bookRetirement(warp.slot, retired);
  if (warp.kernel->run.code.sites > kFewOperands)
    forEachOperand(warp, [](OperandCursor& cursor, traces::Range) { cursor = OperandCursor{}; });
  warp.exited = false;
  Block& block = *std::exchange(warp.block, nullptr);
  if (--block.warpsToRetire != 0) return;
  block.chunk.reset();
  block.cluster.reset();
}

/// When an instruction that may not be in the SM's caches can issue.
Cycle Sm::fetch(const Warp& warp, const Op& op, Cycle ready) {
  CodeImage& image = *warp.code;
  const uint32_t constantLine = detailsOf(warp, op).constantLine;
  const Cycle asked = ready;
  ready = stall(warp, op, Stall::NoInstruction, ready, frontEnd_.instructionReady(image, op.index, ready));
  // A miss of LDC delays its result; one of a constant operand delays the issue.
  if (op.work != Work::Constant)
    ready = stall(warp, op, Stall::ConstantMiss, ready,
                  frontEnd_.constantReady(image, constantLine, false, ready));
  if (ready == asked && frontEnd_.arrivedBy(image, op.index, constantLine, context_.now))
    image.fetched[op.index] = 1;
  return ready;
}

Cycle Sm::executeOther(Warp& warp, const Op& op, Cycle cycle) {
  const Cycle ready = cycle + op.stall;
  const OpDetails& details = detailsOf(warp, op);
  switch (op.work) {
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
      if (details.readsTensorMap) tensorMapsReady(warp, cycle);
      complete(warp, op, cycle, cycle);
      return ready;
    case Work::Fence:
      return awaitOwnWork(warp, op, Stall::Membar, cycle);
    case Work::DependenceWait:
      return details.waits ? awaitOwnWork(warp, op, Stall::LongScoreboard, cycle) : ready;
    case Work::Sleep: {
      const auto ns = static_cast<uint32_t>(details.valueInTrace ? nextValue(warp, op) : details.sleepNs);
      return stall(warp, op, Stall::Sleeping, ready,
                   cycle + static_cast<Cycle>(ns * timing_.clocks.smMhz / 1000));
    }
    case Work::AsyncCommit:
    case Work::BulkCommit:
      commitCopies(warp, op);
      return ready;
    case Work::GroupMma: {
      Cycle& free = warp.subPartition->tensorCoreFree;
      free = std::max(free, cycle) + details.tensorCycles;
      warp.products.add(free + timing_.pipes.groupMmaLatency);
      if (details.commits) warp.products.commit();
      return ready;
    }
    case Work::GroupWait:
      return stall(warp, op, Stall::Gmma, ready, warp.products.allBut(details.pendingGroups));
    default:
      complete(warp, op, cycle + std::min<Cycle>(op.latency, timing_.lsu.operandLatency), cycle + op.latency);
      return ready;
  }
}

void Sm::countPassedOver(const ReadyQueue& queue, const Eligible& eligible, uint32_t chosen) {
  eligible.forEach([&](uint32_t place) {
    const Warp& warp = *queue.warpAt(place);
    if (place != chosen)
      ++warp.kernel->profiles[warp.op->index].stalls[static_cast<size_t>(Stall::NotSelected)];
  });
}

double Sm::loadStoreBusyCycles() const {
  double busiest = std::max(lsu_.busyCycles(), controlUnit_.busyCycles());
  for (const SubPartition& subPartition : subPartitions_)
    busiest = std::max(busiest, static_cast<double>(subPartition.memoryPortCycles));
  return busiest;
}

}  // namespace warpsim::sim
