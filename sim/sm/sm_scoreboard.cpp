// Warps whose next issue depends on a time that is not known yet: a result from L2, or another warp's
// arrival.
#include <warpsim/sim/sm/sm.hpp>

namespace warpsim::sim {

void Sm::openWriteMarks(Warp& warp, const Op& op) {
  warp.marks[op.write] += kUnknownResult;
  if (!op.hasMoreWrites) return;
  for (const Mark mark : detailsOf(warp, op).moreWrites) warp.marks[mark] += kUnknownResult;
}

Cycle Sm::endOfHold(Warp& warp) {
  if (warp.awaitsResults) {
    Op& op = *warp.op;
    Mark last = op.waits[0];
    const auto consider = [&](Mark mark) { last = warp.marks[mark] > warp.marks[last] ? mark : last; };
    consider(op.waits[1]);
    consider(op.waits[2]);
    if (op.hasMoreWaits) std::ranges::for_each(detailsOf(warp, op).moreWaits, consider);
    if (warp.marks[last] >= kUnknownResult) return kNever;
    warp.awaitsResults = false;
    if (const Cycle waited = warp.marks[last] - warp.heldFrom; waited > 0) {
      op.dependenceCycles += static_cast<uint64_t>(waited);
      if (warp.producers != nullptr)
        warp.kernel->profiles[warp.producers[last]].awaitedCycles += static_cast<uint64_t>(waited);
      warp.heldFrom += waited;
    }
  }
  if (warp.blockedAt == nullptr) return warp.heldFrom;
  if (warp.blocked) return kNever;
  return stall(warp, *std::exchange(warp.blockedAt, nullptr), warp.blockedFor, warp.heldFrom, warp.wokenAt);
}

void Sm::wake(Warp& warp, Cycle cycle) {
  warp.blocked = false;
  warp.wokenAt = std::max(cycle, context_.now);
  warp.readyAt = endOfHold(warp);
  if (warp.readyAt != kNever) schedule(warp);
}

void Sm::goOn(Warp& warp) {
  if (warp.exited) {
    if (knowsAllEnds(warp)) retire(warp);
    return;
  }
  if (warp.waitsForItself) {
    if (const Cycle end = endOfOwnWork(warp, *warp.blockedAt, warp.blockedSince); end != kNever) {
      warp.waitsForItself = false;
      return wake(warp, end);
    }
  }
  if (!warp.awaitsResults) return;
  warp.readyAt = endOfHold(warp);
  if (warp.readyAt != kNever) schedule(warp);
}

Cycle Sm::awaitOwnWork(Warp& warp, const Op& op, Stall reason, Cycle cycle) {
  const Cycle ready = cycle + op.stall, end = endOfOwnWork(warp, op, cycle);
  if (end != kNever) return stall(warp, op, reason, ready, end);
  warp.blockedSince = cycle;
  warp.waitsForItself = block(warp, op, reason);
  return ready;
}

/// kNever if it is not known yet.
Cycle Sm::endOfOwnWork(Warp& warp, const Op& op, Cycle cycle) {
  const OpDetails& details = detailsOf(warp, op);
  if (op.work == traces::Work::DependenceWait)
    return warp.openCommits > details.pendingGroups
               ? kNever
               : warp.copies.allBut(details.pendingGroups - warp.openCommits);
  if (!details.waits) return warp.unfinished != 0 ? kNever : warp.memoryDone;
  // A fence for the whole GPU takes its turn among the SM's, and waits for the warp's stores to be in L2.
  if (!warp.waitsForItself)
    warp.wokenAt = std::max(cycle, fences_.serve(context_.now, ticksOf(timing_.issue.fenceInterval)));
  return warp.unansweredStores != 0 ? kNever
                                    : std::max(warp.wokenAt, warp.storesDone) + timing_.issue.fenceLatency;
}

}  // namespace warpsim::sim
