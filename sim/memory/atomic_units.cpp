#include <warpsim/sim/memory/atomic_units.hpp>

#include <algorithm>

#include <warpsim/base/bits.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/sim/memory/line.hpp>

namespace warpsim::sim {

AtomicUnits::AtomicUnits(const arch::Timing& timing)
    : slices_(divideUp(timing.memory.l2Slices, timing.memory.dramChannels)) {
  const double l2Cycle = timing.clocks.smMhz / timing.clocks.l2Mhz;
  wholeSector_ = ticksOf(l2Cycle);
  partOfSector_ = ticksOf(l2Cycle * timing.memory.atomicInterval);
  floatAddition_ = ticksOf(l2Cycle * timing.memory.floatAtomicInterval);
}

AtomicUnits::Times AtomicUnits::serve(Cycle sent, uint32_t hash, const Posted& posted) {
  const Sectors& sectors = posted.request->sectors;
  const uint32_t whole = countOf(sectors.whole);
  Ticks work = whole * wholeSector_ + (sectors.turns - whole) * partOfSector_;
  Cycle begin = slices_[placeOf(slices_.size(), hash)].serve(sent, work);
  if (posted.requestKind() == RequestKind::FloatAtomic) {
    const Ticks chain = floatAddition_ * sectors.turns / countOf(sectors.accessed);
    forEachBit(sectors.accessed, [&](uint32_t sector) {
      const uint64_t number = posted.line * countOf(kAllSectors) + sector;
      const size_t index = (placeOf(floatSectors_.size(), hash) + number % 16) % floatSectors_.size();
      begin = std::max(begin, floatSectors_[index].serve(sent, chain));
    });
    work = std::max(work, chain);
  }
  return {begin, work >> kTickBits};
}

double AtomicUnits::busyCycles() const {
  double busiest = 0;
  for (const Server& slice : slices_) busiest = std::max(busiest, slice.busyCycles());
  for (const Server& sector : floatSectors_) busiest = std::max(busiest, sector.busyCycles());
  return busiest;
}

}  // namespace warpsim::sim
