#include <warpsim/sim/partition.hpp>

#include <algorithm>

namespace warpsim::sim {
namespace {

Cycle issueTime(const Warp& warp) { return std::max(warp.readyAt, warp.partition->unitFree[warp.op->unit]); }

}  // namespace

void Partition::remove(const Warp& warp) {
  queue.remove(warp.place);
  for (uint32_t place = warp.place; place < queue.size(); ++place)
    queue.warpAt(place)->place = static_cast<uint16_t>(place);
}

void Partition::schedule(const Warp& warp) {
  const Cycle ready = issueTime(warp);
  queue.set(warp.place, queue.offsetOf(ready), warp.op->unit);
  next = std::min(next, std::max(ready, now));
}

void Partition::rebase(Cycle base) {
  queue.rebase(base);
  for (uint32_t place = 0; place < queue.size(); ++place) {
    const Warp& warp = *queue.warpAt(place);
    queue.set(place, queue.offsetOf(issueTime(warp)), warp.op->unit);
  }
}

Cycle Partition::earliestIssue() const {
  Cycle earliest = kNever;
  for (uint32_t place = 0; place < queue.size(); ++place)
    earliest = std::min(earliest, issueTime(*queue.warpAt(place)));
  return earliest;
}

}  // namespace warpsim::sim
