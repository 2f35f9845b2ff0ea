// Each GPC reaches the crossbar through a port for reads and one for writes, which all its SMs and all
// channels share. So that neither SMs nor channels need to see each other's requests, a port is a queue of
// work, not of requests: the channels add up the work of each step, and a request waits for the backlog at
// its cycle.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/sim/memory/server.hpp>

namespace warpsim::sim {

enum class PortDirection : uint8_t { Read, Write };

/// The work that one host thread's channels put on the ports in one window.
class alignas(64) PortWork {
 public:
  PortWork(uint32_t gpcs, Cycle window)
      : steps_(static_cast<uint32_t>((window + kStepCycles - 1) / kStepCycles)),
        work_(size_t{gpcs} * 2 * steps_) {}

  /// `sent` is in cycles after the window's start.
  void add(uint32_t gpc, PortDirection direction, uint32_t sent, Ticks work) {
    work_[indexOf(gpc, direction) + sent / kStepCycles] += work;
  }
  Ticks of(uint32_t gpc, PortDirection direction, uint32_t step) const {
    return work_[indexOf(gpc, direction) + step];
  }
  void clear() { std::ranges::fill(work_, 0); }

 private:
  size_t indexOf(uint32_t gpc, PortDirection direction) const {
    return (size_t{gpc} * 2 + static_cast<size_t>(direction)) * steps_;
  }

  uint32_t steps_;
  std::vector<Ticks> work_;
};

/// One GPC's two ports. Each thread that has SMs of the GPC keeps a copy, and all copies agree.
class GpcPorts {
 public:
  explicit GpcPorts(uint32_t gpc) : gpc_(gpc) {}

  /// Queues all the work of the window from `start` to `end`. A step's work arrives evenly over the step.
  void take(Cycle start, Cycle end, std::span<const PortWork> work);
  /// For a request that was sent so many cycles into that window.
  uint32_t waitOf(PortDirection direction, uint32_t sent) const {
    const Step& step = ports_[static_cast<size_t>(direction)].steps[sent / kStepCycles];
    const Ticks wait = step.backlog + step.growth * (sent % kStepCycles);
    return static_cast<uint32_t>(std::max<Ticks>(0, wait) >> kTickBits);
  }

  /// Of the busier.
  double busyCycles() const {
    return static_cast<double>(std::max(ports_[0].busy, ports_[1].busy)) / ticksOf(1);
  }

 private:
  struct Step {
    Ticks backlog;  ///< At its start.
    Ticks growth;   ///< In each of its cycles.
  };

  struct Port {
    std::vector<Step> steps;
    Ticks freeAt = 0;
    Ticks busy = 0;
  };

  uint32_t gpc_;
  std::array<Port, 2> ports_;
};

}  // namespace warpsim::sim
