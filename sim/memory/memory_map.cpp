#include <warpsim/sim/memory/memory_map.hpp>

#include <cmath>

namespace warpsim::sim {

MemoryMap::MemoryMap(const arch::Gpu& gpu)
    : channels_(gpu.timing.memory.dramChannels),
      partitions_(gpu.timing.memory.l2Partitions),
      pageShift_(shiftTo(gpu.timing.memory.dramPageBytes)),
      partitionShift_(shiftTo(gpu.timing.memory.l2PartitionBytes)) {
  const arch::Memory& memory = gpu.timing.memory;
  const double l2Cycle = gpu.timing.clocks.smMhz / gpu.timing.clocks.l2Mhz;
  latency_ = static_cast<Cycle>(memory.l2Latency * l2Cycle);
  farLatency_ = partitions_ > 1 ? static_cast<Cycle>(memory.l2FarLatency * l2Cycle) : 0;
  dramLatency_ = static_cast<Cycle>(memory.dramLatencyNs * gpu.timing.clocks.smMhz / 1000);
  sliceSpread_ = static_cast<uint32_t>(std::min(memory.l2SliceSpread, memory.l2Latency / 2) * l2Cycle);
  const double smSpread = std::min(memory.l2SmSpread, memory.l2Latency / 2) * l2Cycle;

  // Without an L2, every read goes on to DRAM.
  const Cycle beyondL2 = memory.l2Bytes == 0 ? dramLatency_ : 0;
  leastLatency_ = memory.backPressureLatency;
  for (const uint32_t gpc : gpu.chip.gpcOfEachSm()) {
    const double distance = 2 * std::ldexp(hashOf(places_.size() + 1), -32) - 1;
    const Cycle nearest = std::max<Cycle>(1, latency_ - sliceSpread_ + std::lround(smSpread * distance));
    places_.push_back({gpc, gpc % partitions_, nearest});
    gpcs_ = std::max(gpcs_, gpc + 1);
    leastLatency_ = std::min(leastLatency_, nearest + beyondL2);
  }
}

}  // namespace warpsim::sim
