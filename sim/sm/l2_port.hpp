#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <warpsim/sim/memory/gpc_ports.hpp>
#include <warpsim/sim/memory/memory_map.hpp>
#include <warpsim/sim/memory/request.hpp>
#include <warpsim/sim/memory/server.hpp>

namespace warpsim::sim {

/// An SM's port to the crossbar. Reads and writes queue apart, each in order, and share its bandwidth. When
/// L2 cannot take a request, the port learns of it l2.back_pressure_latency after sending it, and sends no
/// more until it is taken.
///
/// A request is queued, then sent, then posted to its channel's mailbox, and has its answer by the next
/// window.
class L2Port {
 public:
  static constexpr uint32_t kNone = ~0U;

  struct alignas(64) Entry {
    Request request;
    uint64_t line;
    Cycle cycle;      ///< The earliest at which it can be sent, and then the one at which it was.
    uint32_t access;  ///< The load/store unit's access that waits for it, or kNone.
    /// For a read, the set of L1 that it fills. Else the place in the store queue that sending it frees. Or
    /// kNone.
    uint32_t setOrHolder;
    uint8_t way;  ///< In that set.
    RequestKind kind;
    uint16_t times;  ///< It takes the port as long as this many such requests would.
    float cycles;    ///< For which one takes the way out.
  };

  L2Port(const arch::Gpu& gpu, const MemoryMap& map, uint32_t sm);

  /// The ticket that the next read will get.
  uint32_t nextRead() const { return reads_.entries.end(); }
  /// How many requests have been added, give or take a multiple of 2^32.
  uint32_t added() const { return reads_.entries.end() + writes_.entries.end(); }
  Entry& add(RequestKind kind) { return (kind == RequestKind::Read ? reads_ : writes_).entries.push(); }
  /// Holds stores from L1's accepting them until they are sent.
  Buffer& storeQueue() { return storeQueue_; }
  void forgetFills();

  void beginWindow(Cycle start, Cycle end) {
    windowStart_ = start;
    windowEnd_ = end;
  }
  /// Sends what can be sent in the window. What is added afterwards goes behind that.
  void send();
  /// What has been sent in the window goes into the mailboxes, by channel. Returns how many requests that is.
  uint32_t post(std::span<Mailbox> mailboxes);
  /// The earliest cycle at which a queued request could be sent, or kNever.
  Cycle nextSend() const {
    return std::max({std::min(reads_.nextDue(), writes_.nextDue()), outgoing_.freeAt(), pausedUntil_});
  }

  bool hasAnswers() const { return reads_.hasAnswers() || writes_.hasAnswers(); }
  /// Null unless the read of this ticket has its answer, which has not been taken yet.
  const Entry* answeredRead(uint32_t ticket) const {
    return static_cast<int32_t>(ticket - reads_.unposted) < 0 ? &reads_.entries[ticket] : nullptr;
  }
  /// When an answered request is done, with its wait for the GPC's port.
  Cycle doneAt(const Entry& entry, const GpcPorts& gpc) const {
    const PortDirection direction =
        entry.kind == RequestKind::Read ? PortDirection::Read : PortDirection::Write;
    const Answer& answer = entry.request.answer;
    const uint32_t wait = gpc.waitOf(direction, static_cast<uint32_t>(entry.cycle - postedIn_));
    return entry.cycle + std::max(answer.done, wait + answer.beyondPort);
  }
  template <class Visit>
  void forEachAnswered(Visit visit) const {
    for (const Lane* lane : {&reads_, &writes_}) {
      for (uint32_t ticket = lane->entries.begin(); ticket != lane->unposted; ++ticket)
        visit(lane->entries[ticket]);
    }
  }
  /// Calls take(ticket, entry, done) for the answered requests in the order of their sending, and forgets
  /// them.
  template <class Take>
  void takeAnswers(const GpcPorts& gpc, Take take) {
    while (hasAnswers()) {
      const bool read = !writes_.hasAnswers() || (reads_.hasAnswers() && reads_.entries.front().cycle <=
                                                                             writes_.entries.front().cycle);
      Lane& lane = read ? reads_ : writes_;
      const Entry& entry = lane.entries.front();
      const Cycle done = doneAt(entry, gpc);
      const Cycle taken = read                               ? done - longestRead_
                          : entry.kind == RequestKind::Write ? done
                                                             : atomicTaken(entry, done);
      if (taken > entry.cycle + map_.leastLatency())
        pauses_.push() = {entry.cycle + map_.leastLatency(), taken};
      take(lane.entries.begin(), entry, done);
      lane.entries.pop();
    }
  }

  /// Asks the host for the answered requests, and for the places of as many new ones.
  void prefetch() const {
    for (const Lane* lane : {&reads_, &writes_}) {
      const Ring<Entry>& entries = lane->entries;
      for (uint32_t ticket = entries.begin(); ticket != lane->unposted; ++ticket) {
        prefetchForHost(&entries[ticket]);
        prefetchForHost(&entries[ticket + entries.size()]);
      }
    }
    storeQueue_.prefetch();
  }

  double busyCycles() const { return std::max(outgoing_.busyCycles(), incoming_.busyCycles()); }

 private:
  struct Pause {
    Cycle from;
    Cycle until;
  };

  /// One of the two queues. Its entries are, in this order: posted, sent, and still to send.
  struct Lane {
    Ring<Entry> entries;
    uint32_t unposted = 0;
    uint32_t unsent = 0;

    bool hasAnswers() const { return entries.begin() != unposted; }
    Cycle nextDue() const { return unsent == entries.end() ? kNever : entries[unsent].cycle; }
  };

  Cycle atomicTaken(const Entry& entry, Cycle done);

  const MemoryMap& map_;
  Cycle windowStart_ = 0;
  Cycle windowEnd_ = 0;
  Cycle postedIn_ = 0;  ///< The start of the window of the requests that await their answers.
  Lane reads_;
  Lane writes_;  ///< With the atomic operations.
  Ring<Pause> pauses_;
  Cycle pausedUntil_ = 0;
  Server outgoing_;
  Server incoming_;  ///< A read is sent no sooner than there will be room for its data on the way back.
  Ticks incomingSector_;
  uint32_t partition_;
  Cycle longestRead_;  ///< A read that takes longer spends the rest of its wait in the SM.
  /// The SM's share of l2.queued_atomics, which an operation holds until it gets to its unit.
  Buffer queuedAtomics_;
  Buffer storeQueue_;
};

}  // namespace warpsim::sim
