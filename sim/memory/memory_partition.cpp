#include <warpsim/sim/memory/memory_partition.hpp>

#include <algorithm>
#include <numeric>

namespace warpsim::sim {
namespace {

uint32_t since(Cycle sent, Cycle cycle) {
  return static_cast<uint32_t>(std::clamp<Cycle>(cycle - sent, 0, UINT32_MAX));
}

uint16_t shortened(Cycle cycles) { return static_cast<uint16_t>(std::min<Cycle>(cycles, UINT16_MAX)); }

}  // namespace

MemoryPartition::MemoryPartition(const arch::Gpu& gpu, const MemoryMap& map, L2Contents::Slice& contents,
                                 Cycle age, const CachePolicyFactory& makePolicy)
    : map_(map), slice_(gpu, map, contents, age, makePolicy), atomics_(gpu.timing) {
  const arch::Memory& memory = gpu.timing.memory;
  mergeEntries_ = divideUp(memory.l2MergeEntries, map.channels());
  inFlight_.resize(size_t{map.gpcs()} * mergeEntries_);
  requestBytes_ = memory.l2RequestBytes;
  writeMaskBytes_ = gpu.timing.lsu.writeMaskBytes;
  hasL2_ = memory.l2Bytes != 0;
  queueCycles_ = memory.l2QueueCycles;
  // The parameters are rates of the whole chip, in bytes of an L2 cycle.
  const auto sectorAt = [&](double chipBytesPerCycle) {
    return ticksOf(gpu.timing.clocks.smMhz / gpu.timing.clocks.l2Mhz * map.channels() * kSectorBytes /
                   chipBytesPerCycle);
  };
  readSector_ = sectorAt(memory.l2ReadBytesPerCycle / map.gpcs() * map.channels());
  writeSector_ = sectorAt(memory.l2WriteBytesPerCycle / map.gpcs() * map.channels());
  atomicSector_ = sectorAt(memory.atomicSectorsPerCycle * kSectorBytes / map.gpcs() * map.channels());
  sliceSector_ = sectorAt(1.0 * memory.l2Slices * memory.l2RequestBytes);
  linkSector_ = sectorAt(memory.l2LinkBytesPerCycle);
  linkBurst_ = linkSector_ * memory.l2BurstBytes / kSectorBytes >> kTickBits;
  firstOfCycle_.resize(static_cast<size_t>(map.leastLatency()) + 1);
}

[[gnu::flatten]] void MemoryPartition::serve(Cycle windowStart, std::span<Mailbox* const> mailboxes,
                                             PortWork& portWork) {
  constexpr size_t kAhead = 6;
  const auto prefetch = [&](const Posted& posted) {
    prefetchForHost(posted.request);
    slice_.prefetch(posted);
  };
  sortByCycle(mailboxes);
  if (sorted_.size() > kAhead) {
    prefetchAll(inFlight_);
    slice_.dram().prefetch();
  }
  for (size_t i = 0; i < std::min(kAhead, sorted_.size()); ++i) prefetch(sorted_[i]);
  for (size_t i = 0; i < sorted_.size(); ++i) {
    if (i + kAhead < sorted_.size()) prefetch(sorted_[i + kAhead]);
    const Posted& posted = sorted_[i];
    const Cycle sent = windowStart + posted.sent;
    if (posted.requestKind() == RequestKind::Read) {
      read(sent, posted, portWork);
    } else if (posted.requestKind() == RequestKind::Write) {
      write(sent, posted, portWork);
    } else {
      atomic(sent, posted, portWork);
    }
  }
}

/// A stable sort: by insertion for a few requests, and by counting for many.
void MemoryPartition::sortByCycle(std::span<Mailbox* const> mailboxes) {
  constexpr size_t kFew = 16;
  const auto forEach = [&](auto visit) {
    for (const Mailbox* mailbox : mailboxes) std::ranges::for_each(mailbox->requests, visit);
  };
  size_t count = 0;
  for (const Mailbox* mailbox : mailboxes) count += mailbox->requests.size();
  sorted_.resize(count);
  if (count <= kFew) {
    size_t filled = 0;
    return forEach([&](const Posted& posted) {
      size_t place = filled++;
      for (; place > 0 && sorted_[place - 1].sent > posted.sent; --place) sorted_[place] = sorted_[place - 1];
      sorted_[place] = posted;
    });
  }
  std::ranges::fill(firstOfCycle_, 0);
  forEach([&](const Posted& posted) { ++firstOfCycle_[posted.sent + 1]; });
  std::partial_sum(firstOfCycle_.begin(), firstOfCycle_.end(), firstOfCycle_.begin());
  forEach([&](const Posted& posted) { sorted_[firstOfCycle_[posted.sent]++] = posted; });
}

void MemoryPartition::read(Cycle sent, const Posted& posted, PortWork& portWork) {
  const uint64_t line = posted.line;
  const uint32_t sm = posted.request->requester.sm, gpc = map_.gpcOf(sm),
                 sectors = posted.request->sectors.accessed;
  Answer& answer = posted.request->answer;
  Cycle latency = map_.latencyOf(sm, line);
  InFlight unkept;
  const uint32_t place = placeOf(mergeEntries_, map_.hashInChannel(line) + hashOf(map_.lineInPage(line)));
  InFlight& earlier = mergeEntries_ == 0 ? unkept : inFlight_[gpc * mergeEntries_ + place];
  const uint64_t lineAndSectors = line << countOf(kAllSectors) | sectors;
  if (earlier.lineAndSectors != lineAndSectors || earlier.arrival <= sent) {
    answer.readSectors = static_cast<uint8_t>(countOf(sectors));
    portWork.add(gpc, PortDirection::Read, posted.sent, countOf(sectors) * readSector_);
    Cycle served = hasL2_ ? passSlices(sent, sectors) : sent;
    const auto [present, crossed] = slice_.read(sent, posted);
    if (crossed != 0) {
      served = std::max(served, crossLink(sent, crossed));
      latency += map_.farLatency();
    }
    // A miss cannot reach DRAM before the crossbar has delivered it.
    const Cycle missLatency = answer.missedSectors != 0 ? slice_.dram().latency() : 0;
    earlier = {lineAndSectors, std::max(served + missLatency, present) + latency};
    latency += missLatency;
  }
  answer.done = since(sent, std::max(earlier.arrival, sent + std::max(latency, map_.leastLatency())));
  answer.beyondPort = shortened(latency);
}

void MemoryPartition::write(Cycle sent, const Posted& posted, PortWork& portWork) {
  Request& request = *posted.request;
  const uint32_t carried = request.sectors.carried;
  portWork.add(map_.gpcOf(request.requester.sm), PortDirection::Write, posted.sent,
               bytesOnPorts(request.sectors, writeMaskBytes_) * writeSector_ / kSectorBytes);
  const Cycle served =
      hasL2_ ? std::max(isFar(posted) ? crossLink(sent, carried) : sent, passSlices(sent, carried)) : sent;
  // L2 buffers what waits for DRAM.
  request.answer.done =
      since(sent, std::max(served, slice_.write(sent, posted) - (hasL2_ ? queueCycles_ : 0)));
}

void MemoryPartition::atomic(Cycle sent, const Posted& posted, PortWork& portWork) {
  Request& request = *posted.request;
  portWork.add(map_.gpcOf(request.requester.sm), PortDirection::Write, posted.sent,
               request.sectors.turns * atomicSector_);
  const AtomicUnits::Times times = atomics_.serve(sent, map_.hashInChannel(posted.line), posted);
  const auto [present, taken] = slice_.update(sent, posted);
  const Cycle latency = times.work + map_.latencyOf(request.requester.sm, posted.line) +
                        (isFar(posted) ? map_.farLatency() : 0);
  request.answer.taken = since(sent, std::max(times.begin, taken - queueCycles_));
  request.answer.done = since(sent, std::max({times.begin, present, taken}) + latency);
  request.answer.beyondPort = shortened(latency);
}

Cycle MemoryPartition::passSlices(Cycle sent, uint32_t sectors) {
  return slices_.serve(sent, countOf(widenTo(requestBytes_, sectors)) * sliceSector_);
}

/// What goes to another partition passes a slice on either side.
Cycle MemoryPartition::crossLink(Cycle sent, uint32_t sectors) {
  return std::max(passSlices(sent, sectors), link_.serve(sent, countOf(sectors) * linkSector_) - linkBurst_);
}

double MemoryPartition::l2BusyCycles() const {
  return std::max({slices_.busyCycles(), link_.busyCycles(), atomics_.busyCycles()});
}

}  // namespace warpsim::sim
