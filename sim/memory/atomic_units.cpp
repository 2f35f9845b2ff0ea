#include <warpsim/sim/memory/atomic_units.hpp>

#include <algorithm>

#include <warpsim/base/bits.hpp>

namespace warpsim::sim {

AtomicUnits::AtomicUnits(const arch::Timing& timing)
    : queue_(timing.memory.queuedAtomics), slices_(timing.memory.l2Slices) {
  const double l2Cycle = timing.clocks.smMhz / timing.clocks.l2Mhz;
  wholeSector_ = ticksOf(l2Cycle);
  partOfSector_ = ticksOf(l2Cycle * timing.memory.atomicInterval);
  floatAddition_ = ticksOf(l2Cycle * timing.memory.floatAtomicInterval);
}

AtomicUnits::Times AtomicUnits::serve(Cycle floor, Cycle arrival, uint64_t line, const LineUse& use,
                                      bool floating) {
  const Cycle queued = queue_.admit(arrival, use.sectorTurns);
  const uint32_t whole = countOf(use.wholeSectors);
  Ticks work = whole * wholeSector_ + (use.sectorTurns - whole) * partOfSector_;
  Cycle begin = slices_[spreadOver(slices_.size(), line / kLinesInSlice)].serve(floor, queued, work);
  if (floating) {
    const Ticks chain = floatAddition_ * use.sectorTurns / countOf(use.sectors);
    forEachBit(use.sectors, [&](uint32_t sector) {
      const uint64_t number = line * countOf(kAllSectors) + sector;
      begin = floatSectors_[spreadOver(floatSectors_.size(), number)].serve(floor, begin, chain);
    });
    work = std::max(work, chain);
  }
  queue_.hold(begin, use.sectorTurns);
  return {queued, begin, work >> kTickBits};
}

double AtomicUnits::busyCycles() const {
  double busiest = 0;
  for (const Server& slice : slices_) busiest = std::max(busiest, slice.busyCycles());
  for (const Server& sector : floatSectors_) busiest = std::max(busiest, sector.busyCycles());
  return busiest;
}

}  // namespace warpsim::sim
