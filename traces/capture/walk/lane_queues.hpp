// A warp's events, as a queue for each lane. Hooks disturb how lanes are grouped, but not what each one does.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/capture/walk/warp_event.hpp>

namespace warpsim::capture {

/// The lanes that took part in an event.
struct Part {
  const WarpEvent* event = nullptr;
  uint32_t lanes = 0;
};

/// Lanes that share all their events share a queue. Any set of lanes passed in is a union of such classes.
class LaneQueues {
 public:
  void reset(std::span<const WarpEvent> events, uint32_t lanes);

  /// Removes the events of one execution of `instruction` from the lanes that have them next.
  std::span<const Part> take(uint32_t instruction, uint32_t lanes);
  /// The earliest of the lanes' next events, with the lanes that have it next; no event if they have none.
  Part earliest(uint32_t lanes, bool pastJumps = false) const;
  /// Drops the jumps of failed attempts, if the next other event lies between the instructions `first` and
  /// `last`. Gives the lanes for which it does.
  uint32_t skipToRetry(uint32_t first, uint32_t last, uint32_t lanes);
  /// Drops all but the last of consecutive polls of one address, and what `isIdle` accepts between them.
  template <class IsIdle>
  void skipToLastPoll(uint32_t poll, uint32_t lanes, IsIdle isIdle);
  /// Drops each lane's next event if it is a jump to `target`.
  void skipJumpTo(uint32_t target, uint32_t lanes);

 private:
  struct Queue {
    uint32_t lanes = 0;
    size_t next = 0;
    std::vector<const WarpEvent*> events;

    size_t pastJumps() const {
      size_t index = next;
      while (index < events.size() && events[index]->event == Event::Jump) ++index;
      return index;
    }
    const WarpEvent* at(size_t index) const { return index < events.size() ? events[index] : nullptr; }
  };

  /// Each queue is stored at its lowest lane.
  template <class Visit>
  void forEachQueue(uint32_t lanes, Visit visit) {
    forEachBit(lanes & leaders_, [&](uint32_t lane) { visit(queues_[lane]); });
  }

  std::array<Queue, kWarpSize> queues_;
  uint32_t leaders_ = 0;
  std::vector<Part> parts_;
};

template <class IsIdle>
void LaneQueues::skipToLastPoll(uint32_t poll, uint32_t lanes, IsIdle isIdle) {
  forEachQueue(lanes, [&](Queue& queue) {
    const WarpEvent* first = queue.at(queue.next);
    if (first == nullptr || first->instruction != poll) return;
    const uint32_t lane = std::countr_zero(queue.lanes);
    for (size_t index = queue.next + 1; index < queue.events.size() && isIdle(*queue.events[index]);
         ++index) {
      const WarpEvent& event = *queue.events[index];
      if (event.instruction != poll || event.event != first->event) continue;
      if (event.valueOf(lane) != first->valueOf(lane)) return;
      queue.next = index;
    }
  });
}

}  // namespace warpsim::capture
