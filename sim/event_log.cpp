#include <warpsim/sim/event_log.hpp>

#include <algorithm>
#include <utility>

namespace warpsim::sim {

void EventLog::watch(uint32_t kernel, const std::vector<Observer*>& observers) {
  if (observers.empty()) return;
  watched_.resize(std::max<size_t>(watched_.size(), kernel + 1));
  watched_[kernel].observers = observers;
}

void EventLog::take(std::vector<Event>& events) {
  events_.insert(events_.end(), events.begin(), events.end());
  events.clear();
}

void EventLog::add(std::span<const BlockAssignment> assignments) {
  if (!isWatched()) return;
  for (const BlockAssignment& one : assignments)
    events_.push_back({.cycle = one.cycle, .block = one.block, .sm = one.sm, .kernel = one.kernel});
}

void EventLog::publish() {
  std::ranges::stable_sort(events_, {},
                           [](const Event& event) { return std::pair(event.kernel, event.cycle); });
  for (std::span<const Event> rest = events_; !rest.empty();) {
    const uint32_t kernel = rest.front().kernel;
    const std::span own(rest.begin(), std::ranges::upper_bound(rest, kernel, {}, &Event::kernel));
    rest = rest.subspan(own.size());
    if (kernel >= watched_.size()) break;
    watched_[kernel].lastEvent = own.back().cycle;
    for (Observer* observer : watched_[kernel].observers) observer->observe(own);
  }
  events_.clear();
}

void EventLog::end(uint32_t kernel) {
  if (kernel >= watched_.size()) return;
  for (Observer* observer : watched_[kernel].observers) observer->end(watched_[kernel].lastEvent);
}

}  // namespace warpsim::sim
