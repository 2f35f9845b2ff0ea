// How an SM's warps wait for each other: block and cluster barriers, mbarriers, and the register pool.
#include <warpsim/sim/sm/sm.hpp>

#include <utility>

namespace warpsim::sim {
namespace {

// Among a cluster's signals, these two lie past any mbarrier's address.
constexpr uint64_t kClusterBarrier = uint64_t{1} << 62;
constexpr uint64_t kRegisterPool = uint64_t{1} << 61;

}  // namespace

/// False if the warp's path ends here, so that there is nothing to hold back.
bool Sm::block(Warp& warp, const Op& op, Stall reason) {
  if (&op + 1 == warp.stop && traces::PathCursor(warp.path).next() == nullptr) return false;
  warp.blocked = true;
  warp.blockedAt = &op;
  warp.blockedFor = reason;
  return true;
}

Cycle Sm::await(Warp& warp, const Op& op, Stall reason, Signals& signals, uint64_t address, uint64_t count,
                Cycle ready) {
  const Cycle signalled = signals.readyAt(address, count);
  if (signalled != kNever) return stall(warp, op, reason, ready, signalled);
  if (block(warp, op, reason)) signals.addWaiter(address, count, warp);
  return ready;
}

/// Flags in global memory are for all SMs, so the wait is entered between windows. No signal is seen that
/// soon.
Cycle Sm::awaitFlag(Warp& warp, const Op& op, uint64_t address, Cycle ready) {
  const uint64_t count = nextValue(warp, op);
  const Cycle signalled = warp.kernel->run.globalSignals.readyAt(address, count);
  if (signalled != kNever) return stall(warp, op, Stall::LongScoreboard, ready, signalled);
  if (block(warp, op, Stall::LongScoreboard)) context_.globalWaits.push_back({&warp, address, count});
  return ready;
}

Cycle Sm::arriveAtBarrier(MemoryInstruction& instruction, BlockBarrier*& barrier) {
  Warp& warp = *instruction.warp;
  const OpDetails& details = detailsOf(warp, *instruction.op);
  const Cycle cycle =
      enterControlUnit(instruction, instruction.cycle, barrierWork_) + (barrierWork_ >> kTickBits);
  const uint64_t number = details.valueInTrace ? nextValue(warp, *instruction.op) : details.barrierAndThreads;
  // An arrival whose barrier is unknown would be mistaken for one at the whole block's.
  if (instruction.mask == 0 || (!details.waits && number < Block::kBarriers)) return 0;
  Block& own = *warp.block;
  const size_t index = number % Block::kBarriers +
                       (details.perWarpgroup ? warp.index / kWarpgroupWarps * Block::kBarriers : 0);
  if (index >= own.barriers.size()) own.barriers.resize(index + 1);
  barrier = &own.barriers[index];
  barrier->expectedWarps = static_cast<uint32_t>(divideUp<uint64_t>(number / Block::kBarriers, kWarpSize));
  barrier->lastArrival = barrier->arrivedWarps++ == 0 ? cycle : std::max(barrier->lastArrival, cycle);
  const Cycle released = releaseIfComplete(*barrier, own.liveWarps, details.waits);
  return details.waits ? released : 0;
}

/// Returns when the barrier's warps go on, or kNever if some are missing.
Cycle Sm::releaseIfComplete(BlockBarrier& barrier, uint32_t liveWarps, bool oneMoreWaits) {
  const uint32_t expected = barrier.expectedWarps == 0 ? liveWarps : barrier.expectedWarps;
  // A count that includes exited warps is met once all the others wait.
  if (barrier.arrivedWarps < expected && barrier.waiting.size() + (oneMoreWaits ? 1 : 0) < liveWarps)
    return kNever;
  const Cycle released = barrier.lastArrival + timing_.issue.barrierLatency;
  for (Warp* waiting : barrier.waiting) wake(*waiting, released);
  barrier.waiting.clear();
  barrier.arrivedWarps = 0;
  return released;
}

void Sm::arriveAtClusterBarrier(Cluster& cluster, uint32_t warps, Cycle cycle) {
  cluster.arrivedWarps += warps;
  cluster.lastArrival = std::max(cluster.lastArrival, cycle);
  if (cluster.arrivedWarps == 0 || cluster.arrivedWarps < cluster.liveWarps) return;
  cluster.arrivedWarps = 0;
  cluster.signals.signal(kClusterBarrier, 1, cluster.lastArrival + timing_.issue.clusterBarrierLatency,
                         context_.now);
}

Cycle Sm::awaitCluster(Warp& warp, const Op& op, Cycle ready) {
  return await(warp, op, Stall::Barrier, warp.block->cluster->signals, kClusterBarrier, warp.clusterArrivals,
               ready);
}

/// Each lane is one signal, and neighbours at one mbarrier go together.
void Sm::appendSignals(const Warp& warp, traces::Access mbarrier, std::vector<PendingSignal>& signals) {
  for (const int64_t offset : warp.chunk->offsetsOf(mbarrier.pattern)) {
    const uint64_t address = warp.block->inCluster(mbarrier.base + static_cast<uint64_t>(offset));
    if (signals.empty() || signals.back().address != address) signals.push_back({address, 0});
    ++signals.back().count;
  }
}

/// Leaves `signals` empty.
void Sm::signalMbarriers(Cluster& cluster, std::vector<PendingSignal>& signals, Cycle cycle) {
  for (const auto [address, count] : signals)
    cluster.signals.signal(address, count, cycle + timing_.issue.mbarrierLatency, context_.now);
  signals.clear();
}

void Sm::signalMbarriers(const Warp& warp, traces::Access mbarrier, Cycle cycle) {
  appendSignals(warp, mbarrier, signals_);
  signalMbarriers(*warp.block->cluster, signals_, cycle);
}

Cycle Sm::awaitMbarrier(Warp& warp, const Op& op, Cycle ready) {
  const uint64_t address = warp.block->inCluster(nextAddress(warp, op).base);
  return await(warp, op, Stall::LongScoreboard, warp.block->cluster->signals, address, nextValue(warp, op),
               ready);
}

Cycle Sm::setRegisters(Warp& warp, const Op& op, Cycle ready) {
  Block& own = *warp.block;
  const uint32_t wanted = detailsOf(warp, op).registers;
  if (wanted == 0) return ready;
  const uint32_t held = std::exchange(warp.registers, wanted);
  if (wanted <= held) {
    own.cluster->signals.signal(kRegisterPool + own.rank, held - wanted, ready, context_.now);
    return ready;
  }
  own.claimedRegisters += wanted - held;
  return await(warp, op, Stall::Barrier, own.cluster->signals, kRegisterPool + own.rank, own.claimedRegisters,
               ready);
}

/// Barriers stop waiting for a warp that has exited.
void Sm::leaveBarriers(Warp& warp, Cycle cycle) {
  Block& own = *warp.block;
  --own.liveWarps;
  for (BlockBarrier& barrier : own.barriers) {
    if (barrier.arrivedWarps == 0) continue;
    barrier.lastArrival = std::max(barrier.lastArrival, cycle);
    releaseIfComplete(barrier, own.liveWarps, false);
  }
  if (!own.cluster) return;
  --own.cluster->liveWarps;
  arriveAtClusterBarrier(*own.cluster, 0, cycle);
}

}  // namespace warpsim::sim
