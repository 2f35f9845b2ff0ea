#include <warpsim/sim/memory/gpc_ports.hpp>

#include <algorithm>

namespace warpsim::sim {

void GpcPorts::take(Cycle start, Cycle end, std::span<const PortWork> work) {
  for (const PortDirection direction : {PortDirection::Read, PortDirection::Write}) {
    Port& port = ports_[static_cast<size_t>(direction)];
    port.steps.clear();
    for (Cycle cycle = start; cycle < end; cycle += kStepCycles) {
      Ticks added = 0;
      for (const PortWork& part : work)
        added += part.of(gpc_, direction, static_cast<uint32_t>(port.steps.size()));
      const Ticks backlog = std::max<Ticks>(0, port.freeAt - (cycle << kTickBits));
      port.steps.push_back({backlog, added / std::min(kStepCycles, end - cycle) - ticksOf(1)});
      port.freeAt = (cycle << kTickBits) + backlog + added;
      port.busy += added;
    }
  }
}

}  // namespace warpsim::sim
