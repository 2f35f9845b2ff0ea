#include <warpsim/sim/memory/l2.hpp>

#include <bit>
#include <cmath>

namespace warpsim::sim {
namespace {

// A line's flags: the sectors that are valid, those that the far partition has copied, and those that were
// written.
constexpr int kCopiedShift = 4;
constexpr int kModifiedShift = 8;

/// One line in this many can remember which of its bytes were written. An H100 holds about 45,000.
constexpr uint64_t kLinesPerPartialLine = 9;

/// Sectors that were written in part, and whose other bytes are still in DRAM.
uint32_t partialSectors(uint32_t flags) { return flags >> kModifiedShift & ~flags; }

uint32_t widenTo(uint32_t accessBytes, uint32_t sectors) {
  if (accessBytes >= kLineBytes) return kAllSectors;
  return accessBytes > kSectorBytes ? sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1 : sectors;
}

}  // namespace

L2::L2(const arch::Gpu& gpu, L2Contents& contents)
    : contents_(contents),
      dram_(gpu.timing),
      ports_(std::ranges::max(gpu.chip.gpcOfEachSm()) + 1),
      atomics_(gpu.timing),
      caches_(gpu.timing.memory.l2Bytes != 0),
      sideMask_(gpu.timing.memory.l2Partitions - 1),
      requestBytes_(gpu.timing.memory.l2RequestBytes),
      accessBytes_(gpu.timing.memory.dramAccessBytes),
      dirtyLimit_(static_cast<uint64_t>(gpu.timing.memory.l2Bytes * gpu.timing.memory.l2DirtyShare) /
                  kSectorBytes),
      partialLimit_(gpu.timing.memory.l2Bytes / kLineBytes / kLinesPerPartialLine) {
  const arch::Memory& memory = gpu.timing.memory;
  const double l2Cycle = gpu.timing.clocks.smMhz / gpu.timing.clocks.l2Mhz;
  latency_ = static_cast<Cycle>(memory.l2Latency * l2Cycle);
  farLatency_ = static_cast<Cycle>(sideMask_ * memory.l2FarLatency * l2Cycle);
  const auto ports = static_cast<double>(ports_.size());
  readSector_ = ticksOf(l2Cycle * ports * kSectorBytes / memory.l2ReadBytesPerCycle);
  writeSector_ = ticksOf(l2Cycle * ports * kSectorBytes / memory.l2WriteBytesPerCycle);
  sliceSector_ = ticksOf(l2Cycle * kSectorBytes / (memory.l2Slices * memory.l2RequestBytes));
  linkSector_ = ticksOf(l2Cycle * kSectorBytes / memory.l2LinkBytesPerCycle);
  sliceSpread_ = static_cast<uint32_t>(std::min(memory.l2SliceSpread, memory.l2Latency / 2) * l2Cycle);
  smSpread_ = std::min(memory.l2SmSpread, memory.l2Latency / 2) * l2Cycle;
  queueCycles_ = memory.l2QueueCycles;
  for (Port& port : ports_) port.inFlight.resize(memory.l2MergeEntries);
  atomicPortSector_ = ticksOf(l2Cycle * ports / memory.atomicSectorsPerCycle);
}

Cycle L2::read(uint32_t gpc, Cycle sent, uint64_t line, uint32_t sectors) {
  std::vector<InFlight>& inFlight = ports_[gpc].inFlight;
  if (inFlight.empty()) return readFromSlice(gpc, sent, line, sectors);
  InFlight& earlier = inFlight[spreadOver(inFlight.size(), line)];
  const uint32_t tag = static_cast<uint32_t>(line) << kCopiedShift | sectors;
  if (const auto wait = static_cast<int32_t>(earlier.arrival - static_cast<uint32_t>(sent));
      earlier.tag == tag && wait > 0) {
    // As in fill, a read that an SM made while running ahead does not hold up this one.
    return std::min(sent + std::max<Cycle>(wait, latency_), dram_.expectedAnswer(sent) + roundTrip());
  }
  const Cycle arrival = readFromSlice(gpc, sent, line, sectors);
  earlier = {tag, static_cast<uint32_t>(arrival)};
  return arrival;
}

Cycle L2::readFromSlice(uint32_t gpc, Cycle sent, uint64_t line, uint32_t sectors) {
  readSectors_ += countOf(sectors);
  const Cycle atPort = ports_[gpc].reads.serve(floor_, sent, countOf(sectors) * readSector_);
  if (!caches_) {
    missedSectors_ += countOf(sectors);
    return dram_.read(atPort, line, countOf(sectors)) + latency_;
  }
  Cycle served = passSlice(atPort, sectors);
  SectorCache::Line entry = touch(line, served);
  const uint32_t uncopied =
      isFar(gpc, line) ? widenTo(accessBytes_, sectors) & ~(entry.flags() >> kCopiedShift) : 0;
  entry.addFlags(uncopied << kCopiedShift);
  if (uncopied != 0) served = cross(served, uncopied);
  missedSectors_ += countOf(sectors & ~entry.flags());
  return fill(entry, served, line, sectors) + latencyOf(line) + (uncopied != 0 ? farLatency_ : 0);
}

Cycle L2::passSlice(Cycle arrival, uint32_t sectors) {
  return slices_.serve(floor_, arrival, countOf(widenTo(requestBytes_, sectors)) * sliceSector_);
}

/// What goes to the other partition passes a slice on either side.
Cycle L2::cross(Cycle arrival, uint32_t sectors) {
  return link_.serve(floor_, passSlice(arrival, sectors), countOf(sectors) * linkSector_);
}

Cycle L2::latencyOf(uint64_t line) const {
  return latency_ - sliceSpread_ + static_cast<Cycle>(spreadOver(2 * sliceSpread_ + 1, line / kLinesInSlice));
}

Cycle L2::distanceOf(uint32_t sm) const {
  constexpr uint64_t kSteps = 1024;
  return std::lround(smSpread_ * (2 * static_cast<double>(spreadOver(kSteps + 1, sm + 1)) / kSteps - 1));
}

Cycle L2::write(uint32_t gpc, Cycle sent, uint64_t line, const LineUse& use, uint32_t carried) {
  writtenSectors_ += countOf(carried);
  Cycle served =
      ports_[gpc].writes.serve(floor_, sent, countOf(widenTo(requestBytes_, carried)) * writeSector_);
  if (!caches_) return carried == 0 ? served : dram_.write(served, line, countOf(carried));
  if (isFar(gpc, line)) served = cross(served, carried);
  served = passSlice(served, carried);
  const Cycle crossed = served;
  SectorCache::Line entry = touch(line, served);
  const bool wasPartial = partialSectors(entry.flags()) != 0;
  // Bytes are not tracked: a sector that is written in part twice is taken to be on its way to being whole.
  entry.addFlags(use.wholeSectors | (use.sectors & entry.flags() >> kModifiedShift));
  const uint32_t partial = use.sectors & ~entry.flags();
  if (partial != 0 && !wasPartial && contents_.partialLines >= partialLimit_) {
    // Another line has to make room, by being completed and written back. This one stands in for it.
    entry.addFlags(partial);
    dram_.read(served, line, countOf(partial));
    return std::max(crossed, dram_.write(served, ~line, countOf(use.sectors)) - queueCycles_);
  }
  contents_.partialLines += int{(partial | partialSectors(entry.flags())) != 0} - int{wasPartial};
  return std::max(crossed, modify(entry, served, line, use.sectors) - queueCycles_);
}

L2::AtomicTimes L2::atomic(uint32_t gpc, Cycle sent, uint64_t line, const LineUse& use, bool floating) {
  writtenSectors_ += countOf(use.sectors);
  const Cycle atPort = ports_[gpc].writes.serve(floor_, sent, use.sectorTurns * atomicPortSector_);
  const AtomicUnits::Times times = atomics_.serve(floor_, atPort, line, use, floating);
  Cycle served = times.begin;
  SectorCache::Line entry = touch(line, served);
  const Cycle present = fill(entry, served, line, use.sectors);
  const Cycle taken = modify(entry, served, line, use.sectors);
  lastTaken_ = std::max(lastTaken_, taken);
  const Cycle waitForDram = taken - times.begin;
  return {times.queued + std::max<Cycle>(0, waitForDram - queueCycles_),
          std::max(present, taken) + times.work + latencyOf(line) + (isFar(gpc, line) ? farLatency_ : 0)};
}

bool L2::isFar(uint32_t gpc, uint64_t line) const {
  constexpr uint64_t kLinesInPartition = 32;
  return ((static_cast<uint32_t>(std::popcount(line / kLinesInPartition)) ^ gpc) & sideMask_) != 0;
}

/// An evicted line is written back only if the early write-backs have not covered it. Its partly written
/// sectors are read first. `arrival` is put off until it has left.
SectorCache::Line L2::touch(uint64_t line, Cycle& arrival) {
  const SectorCache::Line entry = contents_.lines.touch(line, floor_);
  const uint32_t modified = entry.evictedFlags >> kModifiedShift;
  if (modified == 0) return entry;
  // The victim's address is not kept. It lies as its successor does, near other victims or far from them.
  const uint64_t victim = ~line;
  if (const uint32_t partial = partialSectors(entry.evictedFlags); partial != 0) {
    dram_.read(arrival, victim, countOf(partial));
    --contents_.partialLines;
  }
  contents_.modifiedSectors -= countOf(modified);
  if (contents_.dirtySectors > contents_.modifiedSectors) {
    arrival = dram_.write(arrival, victim,
                          static_cast<uint32_t>(contents_.dirtySectors - contents_.modifiedSectors));
    contents_.dirtySectors = contents_.modifiedSectors;
  }
  return entry;
}

/// Returns when `sectors` are in L2.
Cycle L2::fill(SectorCache::Line& entry, Cycle arrival, uint64_t line, uint32_t sectors) {
  const uint32_t missing = sectors & ~entry.flags();
  // An SM that runs ahead may have asked for the line at a later time, but it comes no later than a miss
  // would.
  if (missing == 0) return std::min(entry.filledBy(arrival), dram_.expectedAnswer(arrival));
  const uint32_t fetched = widenTo(accessBytes_, missing) & ~entry.flags();
  const bool wasPartial = partialSectors(entry.flags()) != 0;
  entry.addFlags(fetched);
  if (wasPartial && partialSectors(entry.flags()) == 0) --contents_.partialLines;
  const Cycle filled = dram_.read(arrival, line, countOf(fetched));
  entry.fillAt(filled);
  return filled;
}

/// Past the share of L2 that may be dirty, a write waits until DRAM takes as much.
Cycle L2::modify(SectorCache::Line& entry, Cycle arrival, uint64_t line, uint32_t sectors) {
  const uint32_t added = countOf(sectors & ~(entry.flags() >> kModifiedShift));
  entry.addFlags(sectors << kModifiedShift);
  contents_.modifiedSectors += added;
  if (added != 0 && contents_.dirtySectors + added > dirtyLimit_) return dram_.write(arrival, line, added);
  contents_.dirtySectors += added;
  return arrival;
}

void L2::report(double cycles, Result& result) const {
  MemoryTraffic& traffic = result.traffic;
  traffic.l2ReadSectors = readSectors_;
  traffic.l2ReadHits = readSectors_ - missedSectors_;
  traffic.l2WriteSectors = writtenSectors_;
  traffic.dramReadBytes = dram_.readBytes();
  traffic.dramWriteBytes = dram_.writtenBytes();
  double busy = std::max({slices_.busyCycles(), link_.busyCycles(), atomics_.busyCycles()});
  for (const Port& port : ports_) busy = std::max({busy, port.reads.busyCycles(), port.writes.busyCycles()});
  result.utilisation.l2 = std::min(1.0, busy / cycles);
  result.utilisation.dramBusy = dram_.busyCyclesBefore(static_cast<Cycle>(cycles)) / cycles;
  result.utilisation.dram = std::min(1.0, static_cast<double>(dram_.readBytes() + dram_.writtenBytes()) /
                                              dram_.peakBytesPerCycle() / cycles);
}

}  // namespace warpsim::sim
