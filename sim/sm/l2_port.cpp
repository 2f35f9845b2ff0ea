#include <warpsim/sim/sm/l2_port.hpp>

#include <algorithm>

#include <warpsim/base/shape.hpp>

namespace warpsim::sim {

static_assert(sizeof(L2Port::Entry) == 64);

L2Port::L2Port(const arch::Gpu& gpu, const MemoryMap& map, uint32_t sm)
    : map_(map),
      incomingSector_(ticksOf(kSectorBytes / gpu.timing.lsu.readBytesPerCycle)),
      partition_(map.partitionOf(sm)),
      longestRead_(map.dramTrip() + gpu.timing.memory.l2QueueCycles),
      queuedAtomics_(divideUp(gpu.timing.memory.queuedAtomics, gpu.chip.sms)),
      storeQueue_(gpu.timing.lsu.storeQueueSectors) {}

void L2Port::forgetFills() {
  for (uint32_t ticket = reads_.entries.begin(); ticket != reads_.entries.end(); ++ticket)
    reads_.entries[ticket].setOrHolder = kNone;
}

void L2Port::send() {
  while (true) {
    const Cycle free = std::max({outgoing_.freeAt(), windowStart_, pausedUntil_});
    const Cycle readTurn = std::max({reads_.nextDue(), free, incoming_.freeAt()});
    const Cycle writeTurn = std::max(writes_.nextDue(), free);
    // When both could go, the one that has waited longer does.
    const bool read =
        readTurn < writeTurn || (readTurn == writeTurn && reads_.nextDue() <= writes_.nextDue());
    const Cycle cycle = std::min(readTurn, writeTurn);
    if (cycle >= windowEnd_) return;
    // A pause that begins within the window is known by now, as its request was sent before the window.
    if (!pauses_.empty() && pauses_.front().from <= cycle) {
      pausedUntil_ = std::max(pausedUntil_, pauses_.front().until);
      pauses_.pop();
      continue;
    }

    Entry& entry = read ? reads_.entries[reads_.unsent++] : writes_.entries[writes_.unsent++];
    entry.cycle = cycle;
    outgoing_.serve(cycle, ticksOf(entry.cycles) * entry.times);
    if (read) {
      incoming_.serve(cycle, incomingSector_ * countOf(entry.request.sectors.accessed) * entry.times);
    } else if (entry.setOrHolder != kNone) {
      storeQueue_.release(entry.setOrHolder, cycle);
    }
  }
}

uint32_t L2Port::post(std::span<Mailbox> mailboxes) {
  const uint32_t posted = reads_.unsent - reads_.unposted + writes_.unsent - writes_.unposted;
  postedIn_ = windowStart_;
  for (Lane* lane : {&writes_, &reads_}) {
    for (; lane->unposted != lane->unsent; ++lane->unposted) {
      Entry& entry = lane->entries[lane->unposted];
      std::vector<Posted>& requests = mailboxes[map_.channelOf(entry.line)].requests;
      requests.emplace_back() = {&entry.request, entry.line,
                                 static_cast<uint64_t>(entry.cycle - windowStart_),
                                 static_cast<uint64_t>(entry.kind), partition_};
      prefetchForHost(&requests.back() + kHostLineBytes / sizeof(Posted));
    }
  }
  return posted;
}

/// An atomic operation is out of the SM once there is a place for it in the queue before the units.
Cycle L2Port::atomicTaken(const Entry& entry, Cycle done) {
  const Answer& answer = entry.request.answer;
  const Cycle queued = queuedAtomics_.admit(entry.cycle, entry.request.sectors.turns);
  queuedAtomics_.hold(std::max(entry.cycle + answer.taken, done - map_.dramTrip()),
                      entry.request.sectors.turns);
  return queued;
}

}  // namespace warpsim::sim
