// How an SM's warps wait for each other: block and cluster barriers, mbarriers, and the register pool.
#include <warpsim/sim/sm.hpp>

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
  if (signalled != kNever) return stall(op, reason, ready, signalled);
  if (block(warp, op, reason)) signals.addWaiter(address, count, warp);
  return ready;
}

Cycle Sm::arriveAtBarrier(Warp& warp, const Op& op, Cycle cycle, Cycle ready) {
  const OpDetails& details = detailsOf(op);
  const uint64_t number = details.numberIsOperand ? nextValue(warp, op) : details.number;
  // An arrival whose barrier is unknown would be mistaken for one at the whole block's.
  if (warp.mask == 0 || (!details.waits && number < Block::kBarriers)) return ready;
  Block& own = *warp.block;
  const size_t index = number % Block::kBarriers +
                       (details.perWarpgroup ? warp.index / kWarpgroupWarps * Block::kBarriers : 0);
  if (index >= own.barriers.size()) own.barriers.resize(index + 1);
  BlockBarrier& barrier = own.barriers[index];
  barrier.expectedWarps = static_cast<uint32_t>(divideUp<uint64_t>(number / Block::kBarriers, kWarpSize));
  barrier.lastArrival = barrier.arrivedWarps++ == 0 ? cycle : std::max(barrier.lastArrival, cycle);
  const Cycle released = releaseIfComplete(barrier, own.liveWarps, details.waits);
  if (!details.waits) return ready;
  if (released != kNever) return stall(op, Stall::Barrier, ready, released);
  if (block(warp, op, Stall::Barrier)) barrier.waiting.push_back(&warp);
  return ready;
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
                         launch_.floor);
}

Cycle Sm::awaitCluster(Warp& warp, const Op& op, Cycle ready) {
  return await(warp, op, Stall::Barrier, warp.block->cluster->signals, kClusterBarrier, warp.clusterArrivals,
               ready);
}

void Sm::signalMbarrier(Warp& warp, traces::Access barrier, Cycle cycle) {
  const auto offsets = warp.chunk->offsetsOf(barrier.pattern);
  for (size_t lane = 0, together = 1; lane < offsets.size(); ++lane, ++together) {
    if (lane + 1 < offsets.size() && offsets[lane + 1] == offsets[lane]) continue;
    const uint64_t address = warp.block->inCluster(barrier.base + static_cast<uint64_t>(offsets[lane]));
    warp.block->cluster->signals.signal(address, together, cycle + timing_.issue.mbarrierLatency,
                                        launch_.floor);
    together = 0;
  }
}

Cycle Sm::awaitMbarrier(Warp& warp, const Op& op, Cycle ready) {
  const uint64_t address = warp.block->inCluster(nextAddress(warp, op).base);
  return await(warp, op, Stall::LongScoreboard, warp.block->cluster->signals, address, nextValue(warp, op),
               ready);
}

Cycle Sm::setRegisters(Warp& warp, const Op& op, Cycle ready) {
  Block& own = *warp.block;
  const uint32_t wanted = detailsOf(op).number;
  if (wanted == 0) return ready;
  const uint32_t held = std::exchange(warp.registers, wanted);
  if (wanted <= held) {
    own.cluster->signals.signal(kRegisterPool + own.rank, held - wanted, ready, launch_.floor);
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
