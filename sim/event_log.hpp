#pragma once

#include <span>
#include <vector>

#include <warpsim/sim/dispatch/messages.hpp>
#include <warpsim/sim/observer.hpp>

namespace warpsim::sim {

/// Gathers a window's events from the whole chip, and gives each launch's to its observers in order of time.
class EventLog {
 public:
  void watch(uint32_t kernel, const std::vector<Observer*>& observers);
  bool isWatched() const { return !watched_.empty(); }

  /// Leaves `events` empty.
  void take(std::vector<Event>& events);
  void add(std::span<const BlockAssignment> assignments);
  void publish();
  /// After the launch's last events.
  void end(uint32_t kernel);

 private:
  struct Watched {
    std::vector<Observer*> observers;
    Cycle lastEvent = 0;
  };

  std::vector<Watched> watched_;  ///< By kernel.
  std::vector<Event> events_;
};

}  // namespace warpsim::sim
