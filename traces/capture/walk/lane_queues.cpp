#include <warpsim/traces/capture/walk/lane_queues.hpp>

#include <algorithm>
#include <utility>

namespace warpsim::capture {

void LaneQueues::reset(std::span<const WarpEvent> events, uint32_t lanes) {
  leaders_ = 1;
  queues_[0].lanes = lanes;
  uint32_t lastMask = lanes;
  for (const WarpEvent& event : events) {
    if (std::exchange(lastMask, event.mask) == event.mask) continue;
    forEachQueue(lanes, [&](Queue& queue) {
      const uint32_t inside = queue.lanes & event.mask, outside = queue.lanes & ~event.mask;
      if (inside == 0 || outside == 0) return;
      for (const uint32_t part : {inside, outside}) {
        leaders_ |= part & -part;
        queues_[std::countr_zero(part)].lanes = part;
      }
    });
  }
  forEachQueue(lanes, [](Queue& queue) {
    queue.next = 0;
    queue.events.clear();
  });
  for (const WarpEvent& event : events)
    forEachQueue(event.mask, [&](Queue& queue) { queue.events.push_back(&event); });
}

std::span<const Part> LaneQueues::take(uint32_t instruction, uint32_t lanes) {
  parts_.clear();
  forEachQueue(lanes, [&](Queue& queue) {
    for (const WarpEvent* event;
         (event = queue.at(queue.next)) != nullptr && event->instruction == instruction;) {
      ++queue.next;
      const auto known = std::ranges::find(parts_, event, &Part::event);
      if (known == parts_.end()) {
        parts_.push_back({event, queue.lanes});
      } else {
        known->lanes |= queue.lanes;
      }
      // A lane cannot come back to an instruction without one of these.
      if (event->event == Event::Jump || event->event == Event::Return) break;
    }
  });
  return parts_;
}

Part LaneQueues::earliest(uint32_t lanes, bool pastJumps) const {
  Part first;
  forEachBit(lanes & leaders_, [&](uint32_t lane) {
    const Queue& queue = queues_[lane];
    const WarpEvent* event = queue.at(pastJumps ? queue.pastJumps() : queue.next);
    if (event == nullptr) return;
    if (first.event == nullptr || event < first.event) first = {event, 0};
    if (event == first.event) first.lanes |= queue.lanes;
  });
  return first;
}

uint32_t LaneQueues::skipToRetry(uint32_t first, uint32_t last, uint32_t lanes) {
  uint32_t found = 0;
  forEachQueue(lanes, [&](Queue& queue) {
    const size_t index = queue.pastJumps();
    if (index == queue.events.size() || queue.events[index]->instruction - first > last - first) return;
    queue.next = index;
    found |= queue.lanes;
  });
  return found;
}

void LaneQueues::skipJumpTo(uint32_t target, uint32_t lanes) {
  forEachQueue(lanes, [&](Queue& queue) {
    const WarpEvent* event = queue.at(queue.next);
    if (event != nullptr && event->event == Event::Jump && event->base == target) ++queue.next;
  });
}

}  // namespace warpsim::capture
