#include <warpsim/sim/memory/load_store_unit.hpp>

#include <array>

#include <warpsim/base/shape.hpp>

namespace warpsim::sim {
namespace {

uint64_t lineOf(uint64_t firstLine, const LineUse& use) {
  return firstLine + static_cast<uint64_t>(use.line);
}

/// An SM has two ways to L2's slices, which pairs of lines take in turn.
size_t wayOf(uint64_t line) { return line / 2 % 2; }

}  // namespace

LoadStoreUnit::LoadStoreUnit(const arch::LoadStore& lsu, uint32_t carveoutBytes, L2& l2, uint32_t sm,
                             uint32_t gpc, MemoryTraffic& traffic, Arena& arena)
    : lsu_(lsu),
      l2_(l2),
      gpc_(gpc),
      distance_(l2.distanceOf(sm)),
      traffic_(traffic),
      leastWork_(ticksOf(lsu.smInterval)),
      passWork_(ticksOf(lsu.bankCycles)),
      lineWork_(ticksOf(1 / lsu.l1LinesPerCycle)),
      requestWork_(ticksOf(1 / lsu.requestsPerCycle)),
      writeRequestWork_(ticksOf(1 / lsu.writeRequestsPerCycle)),
      readWork_(ticksOf(kSectorBytes / lsu.readBytesPerCycle)),
      writeWork_(ticksOf(kSectorBytes / lsu.writeBytesPerCycle)),
      pendingReads_(lsu.pendingLines),
      storeQueue_(lsu.storeQueueSectors),
      combiner_(lsu.combinedLines) {
  const uint32_t taken = lsu.l1SharesCarveout ? carveoutBytes : 0;
  if (lsu.l1Bytes <= taken) return;
  l1_.emplace(lsu.l1Bytes - taken, arena);
  // A miss holds the line that it will fill.
  pendingReads_ = Buffer(std::min(lsu.pendingLines, (lsu.l1Bytes - taken) / kLineBytes));
}

/// The data stage. `done` is when a hit would be ready.
Completion LoadStoreUnit::lookUp(Cycle arrival, const Footprint& footprint) {
  const Ticks work = std::max({leastWork_, footprint.lookUps * lineWork_, footprint.passes * passWork_});
  const Cycle begin = std::max(banks_.serve(floor_, arrival, work), blockedUntil_);
  return {begin, begin + extraLatency(work) + lsu_.l1Latency};
}

/// Returns when the sectors are at the SM.
Cycle LoadStoreUnit::fetch(Cycle arrival, uint64_t line, uint32_t sectors) {
  const Cycle sent = outgoing_.serve(floor_, arrival, requestWork_);
  // The way back is booked now, at the time of the request: its queue delays the data by as much later.
  const Cycle turn = incoming_.serve(floor_, sent, countOf(sectors) * readWork_);
  return l2_.read(gpc_, turn, line, sectors) + distance_;
}

/// Returns when L2 takes the data. Only the `carried` sectors travel.
Cycle LoadStoreUnit::write(Cycle arrival, uint64_t line, const LineUse& use, uint32_t carried) {
  const Ticks work = carried == 0 ? 0 : std::max(writeRequestWork_, countOf(carried) * writeWork_);
  return l2_.write(gpc_, outgoing_.serve(floor_, arrival, work), line, use, carried);
}

/// Returns when the store queue has room for a store or an atomic operation.
Cycle LoadStoreUnit::accept(Cycle arrival, uint64_t firstLine, const Footprint& footprint, uint32_t sectors) {
  for (const LineUse& use : footprint.lines) l2_.prefetch(lineOf(firstLine, use));
  const Cycle begin = lookUp(arrival, footprint).accepted;
  const Cycle accepted = storeQueue_.admit(begin, sectors);
  if (accepted > begin) holdUpUntil(accepted);
  return accepted;
}

Completion LoadStoreUnit::load(Cycle arrival, uint64_t firstLine, const Footprint& footprint, Route route) {
  for (const LineUse& use : footprint.lines) {
    if (l1_) l1_->prefetch(lineOf(firstLine, use));
    l2_.prefetch(lineOf(firstLine, use));
  }
  // A load leaves the queue once its tags are read, and then waits in order for the data stage, hit or miss.
  const auto lines = static_cast<uint32_t>(footprint.lines.size());
  const Cycle looked = std::max(
      tags_.serve(floor_, arrival, std::max(leastWork_, footprint.lookUps * lineWork_)), blockedUntil_);
  Cycle cycle = route == Route::ToSharedMemory ? looked : pendingReads_.admit(looked, lines);
  const Cycle hitsDone = lookUp(cycle, footprint).done;
  Cycle present = cycle;
  uint32_t hits = 0;
  for (const LineUse& use : footprint.lines) {
    const uint64_t line = lineOf(firstLine, use);
    if (route != Route::ThroughL1 || !l1_) {
      present = std::max(present, fetch(cycle, line, use.sectors));
      continue;
    }
    SectorCache::Line entry = l1_->touch(line, floor_);
    hits += countOf(use.sectors & entry.flags());
    if ((use.sectors & ~entry.flags()) != 0) {
      const uint32_t wanted = (lsu_.l1FetchesLines ? kAllSectors : use.sectors) & ~entry.flags();
      entry.addFlags(wanted);
      entry.fillAt(fetch(cycle, line, wanted));
    }
    present = entry.filledBy(present);
  }
  traffic_.l1LoadSectors += footprint.sectors;
  traffic_.l1LoadHits += hits;
  const Cycle held =
      hits == footprint.sectors ? 0 : readsHeldUntil_[wayOf(lineOf(firstLine, footprint.lines[0]))];
  const Cycle done = std::max({hitsDone, held, present + lsu_.l1Latency});
  if (route != Route::ToSharedMemory) pendingReads_.hold(done - lsu_.l1Latency, lines);
  cycle = std::max(cycle, present - l2_.queueCycles() - l2_.roundTrip() - l2_.dramLatency());
  if (cycle > looked) holdUpUntil(cycle);
  return {cycle, done};
}

Completion LoadStoreUnit::store(Cycle arrival, uint64_t firstLine, const Footprint& footprint,
                                StoreKind kind) {
  std::array<uint8_t, kMostLinesInAccess> carried;
  uint32_t sectors = 0;
  for (size_t i = 0; i < footprint.lines.size(); ++i) {
    const LineUse& use = footprint.lines[i];
    carried[i] = static_cast<uint8_t>(
        kind == StoreKind::Strong ? use.sectors : combiner_.add(lineOf(firstLine, use), use.sectors));
    sectors += countOf(carried[i]);
  }
  const Cycle accepted = accept(arrival, firstLine, footprint, sectors);
  Cycle taken = accepted;
  for (size_t i = 0; i < footprint.lines.size(); ++i) {
    const LineUse& use = footprint.lines[i];
    const uint64_t line = lineOf(firstLine, use);
    if (kind == StoreKind::Local && l1_) l1_->touch(line, floor_).addFlags(use.sectors);
    taken = std::max(taken, write(accepted, line, use, carried[i]));
  }
  storeQueue_.hold(taken, sectors);
  return {accepted, taken};
}

Completion LoadStoreUnit::atomic(Cycle arrival, uint64_t firstLine, const Footprint& footprint,
                                 bool floating) {
  const Cycle accepted = accept(arrival, firstLine, footprint, footprint.sectors);
  L2::AtomicTimes last{accepted, accepted};
  uint32_t places = 0;
  for (const LineUse& use : footprint.lines) {
    const Cycle sent =
        outgoing_.serve(floor_, accepted, std::max(use.turns * requestWork_, use.sectorTurns * writeWork_));
    places += use.sectorTurns;
    const L2::AtomicTimes times = l2_.atomic(gpc_, sent, lineOf(firstLine, use), use, floating);
    Cycle& held = readsHeldUntil_[wayOf(lineOf(firstLine, use))];
    held = std::max(held, times.answered - l2_.queueCycles());
    last = {std::max({last.taken, sent, times.taken}), std::max(last.answered, times.answered)};
  }
  storeQueue_.hold(last.taken, places);
  return {accepted, last.answered + distance_ + lsu_.l1Latency};
}

Cycle LoadStoreUnit::crossCluster(Cycle arrival, uint32_t passes) {
  return outgoing_.serve(floor_, arrival, passes * countOf(kAllSectors) * writeWork_) + l2_.roundTrip() / 2;
}

Cycle LoadStoreUnit::bulkLoad(Cycle arrival, uint64_t firstLine, uint64_t lines, uint64_t distinct) {
  Cycle present = arrival;
  for (uint64_t line = 0; line < lines; ++line)
    present =
        std::max(present, fetch(arrival, line < distinct ? firstLine + line : firstLine - 1, kAllSectors));
  return present + lsu_.bulkLatency;
}

Cycle LoadStoreUnit::bulkStore(Cycle arrival, uint64_t firstLine, uint64_t lines) {
  const LineUse whole{.sectors = kAllSectors, .wholeSectors = kAllSectors};
  Cycle taken = arrival;
  for (uint64_t line = 0; line < lines; ++line)
    taken = std::max(taken, write(arrival, firstLine + line, whole, kAllSectors));
  return taken + lsu_.l1Latency;
}

}  // namespace warpsim::sim
