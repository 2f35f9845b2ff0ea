#include <warpsim/sim/sm/sub_partition.hpp>

#include <algorithm>

namespace warpsim::sim {
namespace {

Cycle issueTime(const Warp& warp) {
  return std::max(warp.readyAt, warp.subPartition->unitFree[warp.op->unit]);
}

}  // namespace

void SubPartition::remove(const Warp& warp) {
  const uint16_t freed = places[warp.slotInScheduler];
  queue.remove(freed);
  for (uint16_t& place : places) place -= static_cast<uint16_t>(place > freed);
}

void SubPartition::schedule(const Warp& warp) {
  const Cycle ready = issueTime(warp);
  queue.set(places[warp.slotInScheduler], queue.offsetOf(ready), warp.op->unit);
  next = std::min(next, std::max(ready, now));
}

void SubPartition::rebase(Cycle base) {
  queue.rebase(base);
  for (uint32_t place = 0; place < queue.size(); ++place) {
    const Warp& warp = *queue.warpAt(place);
    queue.set(place, queue.offsetOf(issueTime(warp)), warp.op->unit);
  }
}

Cycle SubPartition::earliestIssue() const {
  Cycle earliest = kNever;
  for (uint32_t place = 0; place < queue.size(); ++place)
    earliest = std::min(earliest, issueTime(*queue.warpAt(place)));
  return earliest;
}

}  // namespace warpsim::sim
