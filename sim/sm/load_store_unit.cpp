#include <warpsim/sim/sm/load_store_unit.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace warpsim::sim {
namespace {

constexpr uint32_t kNone = L2Port::kNone;
/// A line of L1 has this mark while its latest request is unanswered. Its stamp is then that request's
/// ticket.
constexpr uint32_t kAwaited = SectorCache::kMark;
/// Consecutive lines that go to consecutive sets of L1.
constexpr uint32_t kNeighbours = 4;

uint64_t lineOf(uint64_t firstLine, const LineUse& use) {
  return firstLine + static_cast<uint64_t>(use.line);
}

uint32_t setOf(const SectorCache& l1, uint64_t line) {
  return l1.setOf(hashOf(line / kNeighbours), static_cast<uint32_t>(line % kNeighbours));
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(const arch::Gpu& gpu, const MemoryMap& map, uint32_t sm,
                             std::unique_ptr<CachePolicy> policy, Arena& arena)
    : lsu_(gpu.timing.lsu),
      map_(map),
      arena_(arena),
      policy_(std::move(policy)),
      watchesHits_(policy_->watchesHits()),
      leastWork_(ticksOf(lsu_.smInterval)),
      passWork_(ticksOf(lsu_.bankCycles)),
      lineWork_(ticksOf(1 / lsu_.l1LinesPerCycle)),
      readRequestCycles_(static_cast<float>(1 / lsu_.requestsPerCycle)),
      writeRequestCycles_(static_cast<float>(1 / lsu_.writeRequestsPerCycle)),
      writeSectorCycles_(static_cast<float>(kSectorBytes / lsu_.writeBytesPerCycle)),
      queueCycles_(gpu.timing.memory.l2QueueCycles),
      pendingLines_(lsu_.pendingLines),
      combiner_(lsu_.combinedLines),
      widestCombined_(lsu_.combinedLines / gpu.timing.issue.schedulers),
      port_(gpu, map, sm),
      readsHeldUntil_(lsu_.pathsToL2) {}

void LoadStoreUnit::configure(uint32_t carveoutBytes) {
  invalidateL1();
  const uint32_t lines =
      (lsu_.l1Bytes - std::min(lsu_.l1Bytes, lsu_.l1SharesCarveout ? carveoutBytes : 0)) / kLineBytes;
  // A miss holds the line that it will fill.
  pendingLines_.resize(lines == 0 ? lsu_.pendingLines : std::min(lsu_.pendingLines, lines));
  // What is still on its way, such as a prefetch, was for the lines that are gone.
  port_.forgetFills();
  l1_ = nullptr;
  if (lines == 0) return;
  auto known = std::ranges::find(l1BySize_, lines, [](const auto& entry) { return entry.first; });
  if (known == l1BySize_.end())
    known = l1BySize_.emplace(known, lines, std::make_unique<SectorCache>(lines, lsu_.l1Ways, arena_));
  l1_ = known->second.get();
}

void LoadStoreUnit::prefetchLine(uint64_t line) const {
  if (l1_ != nullptr) l1_->prefetch(setOf(*l1_, line));
  combiner_.prefetch(line);
}

void LoadStoreUnit::invalidateL1() {
  if (!std::exchange(l1IsEmpty_, true)) l1_->clear();
}

Cycle LoadStoreUnit::crossCluster(Cycle cycle, Cycle stepStart, uint32_t passes) {
  const Ticks work = ticksOf(passes * kLineBytes / lsu_.writeBytesPerCycle);
  return std::max(cycle, clusterPort_.serve(stepStart, work)) + map_.roundTrip() / 2;
}

/// `done` is when a hit would be ready.
Completion LoadStoreUnit::passDataStage(Cycle cycle, Cycle stepStart, const Footprint& footprint) {
  const Ticks work = std::max({leastWork_, footprint.lookUps * lineWork_, footprint.passes * passWork_});
  const Cycle begin = std::max({banks_.serve(stepStart, work), cycle, blockedUntil_});
  return {begin, begin + extraLatency(work) + lsu_.l1Latency};
}

[[gnu::flatten]] std::optional<Completion> LoadStoreUnit::load(const Arrival& arrival, uint64_t firstLine,
                                                               const Footprint& footprint, Route route,
                                                               MemoryTraffic& traffic) {
  const auto lines = static_cast<uint32_t>(footprint.lines.size());
  const bool holds = route != Route::ToSharedMemory, cached = route == Route::ThroughL1 && l1_ != nullptr;
  if (holds && !pendingLines_.canAdmit(lines)) return std::nullopt;
  if (cached && lines > 1) {
    for (const LineUse& use : footprint.lines) l1_->prefetch(setOf(*l1_, lineOf(firstLine, use)));
  }
  // A load leaves the queue once its tags are read, and then waits in order for the data stage, hit or miss.
  const Cycle looked =
      std::max({tags_.serve(arrival.stepStart, std::max(leastWork_, footprint.lookUps * lineWork_)),
                arrival.cycle, blockedUntil_});
  const Cycle cycle = holds ? pendingLines_.admit(looked, lines) : looked;
  if (cycle > looked) blockedUntil_ = cycle;

  const uint32_t number = openAccess(lsu_.l1Latency), firstRead = port_.nextRead();
  Cycle present = cycle;
  for (const LineUse& use : footprint.lines) {
    if (cached) {
      const Lookup lookup = lookUp(arrival, cycle, lineOf(firstLine, use), use.sectors, number);
      present = std::max(present, lookup.present);
      traffic.l1LoadHits += lookup.hits;
    } else {
      read(arrival, cycle, lineOf(firstLine, use), use.sectors, number);
    }
  }
  const uint32_t misses = port_.nextRead() - firstRead;
  if (!prefetches_.empty()) readAhead(arrival, cycle);
  traffic.l1LoadSectors += footprint.sectors;

  Access& access = accesses_[number];
  access.done = std::max(passDataStage(cycle, arrival.stepStart, footprint).done, present + lsu_.l1Latency);
  const bool waits = access.unanswered != 0;
  // Each miss holds a place. Hits keep their turn with one for every four sectors.
  const uint32_t places = std::max(misses, divideUp(footprint.sectors, countOf(kAllSectors)));
  if (holds) access.holder = pendingLines_.hold(waits ? kNever : access.done - lsu_.l1Latency, places);
  if (!waits) freeAccesses_.push_back(number);
  return Completion{cycle, access.done, waits ? number : kNone};
}

LoadStoreUnit::Lookup LoadStoreUnit::lookUp(const Arrival& arrival, Cycle cycle, uint64_t line,
                                            uint32_t sectors, uint32_t access) {
  uint32_t set = 0, way = 0;
  const SectorCache::Line entry = touch(arrival, line, false, set, way);
  if (!entry) {
    read(arrival, cycle, line, sectors, access);
    return {cycle, 0};
  }
  uint32_t& state = entry.state();
  const Lookup lookup{(state & kAwaited) != 0 ? cycle : entry.filledBy(cycle), countOf(sectors & state)};
  if ((state & kAwaited) != 0 && access != kNone) {
    hitsOnMisses_.push_back({entry.stamp(), access});
    ++accesses_[access].unanswered;
  }
  if ((sectors & ~state) != 0) {
    const uint32_t wanted = (lsu_.l1FetchesLines ? kAllSectors : sectors) & ~state;
    state |= wanted | kAwaited;
    entry.stamp() = port_.nextRead();
    L2Port::Entry& fill = read(arrival, cycle, line, wanted, access);
    fill.setOrHolder = set;
    fill.way = static_cast<uint8_t>(way);
  }
  return lookup;
}

SectorCache::Line LoadStoreUnit::touch(const Arrival& arrival, uint64_t line, bool write, uint32_t& set,
                                       uint32_t& way) {
  const CacheAccess access{line, arrival.stepStart, &arrival.requester, write};
  set = setOf(*l1_, line);
  way = l1_->find(set, line);
  if (way != SectorCache::kNoWay) {
    if (watchesHits_) policy_->onHit(access, set, way);
    const SectorCache::Line entry = l1_->at(set, way);
    if ((entry.state() & kAwaited) == 0) entry.useAt(arrival.stepStart);
    return entry;
  }
  // If every way awaits its data, the new line goes past L1.
  const uint32_t evictable = l1_->allWays() & ~l1_->marked(set);
  if (evictable == 0) return {};
  const CachePolicy::Decision decision = l1_->decide(*policy_, access, set, evictable);
  if (!decision.prefetch.empty() && !write)
    prefetches_.insert(prefetches_.end(), decision.prefetch.begin(), decision.prefetch.end());
  if ((way = decision.way) == CachePolicy::kBypass) return {};
  l1IsEmpty_ = false;
  l1_->at(set, way).replace(line, arrival.stepStart);
  return l1_->at(set, way);
}

/// What a prefetch's own miss asks for is dropped, so that a policy cannot run ahead without end.
void LoadStoreUnit::readAhead(const Arrival& arrival, Cycle cycle) {
  for (const uint64_t line : std::exchange(prefetches_, {})) lookUp(arrival, cycle, line, kAllSectors, kNone);
  prefetches_.clear();
}

bool LoadStoreUnit::canAcceptWrite(uint32_t sectors) {
  if (port_.storeQueue().canAdmit(sectors)) return true;
  port_.send();
  return port_.storeQueue().canAdmit(sectors);
}

/// Returns when the store queue has room for a store or an atomic operation.
Cycle LoadStoreUnit::acceptWrite(const Arrival& arrival, const Footprint& footprint, uint32_t sectors) {
  const Cycle begin = passDataStage(arrival.cycle, arrival.stepStart, footprint).accepted;
  const Cycle accepted = port_.storeQueue().admit(begin, sectors);
  if (accepted > begin) blockedUntil_ = accepted;
  return accepted;
}

[[gnu::flatten]] std::optional<Completion> LoadStoreUnit::store(const Arrival& arrival, uint64_t firstLine,
                                                                const Footprint& footprint, StoreKind kind,
                                                                bool followed) {
  const bool combines = kind != StoreKind::Strong && footprint.lines.size() <= widestCombined_;
  uint32_t sectors = 0;
  for (const LineUse& use : footprint.lines)
    sectors += countOf(combines ? combiner_.newSectors(lineOf(firstLine, use), use.sectors) : use.sectors);
  if (!canAcceptWrite(sectors)) return std::nullopt;
  const Cycle accepted = acceptWrite(arrival, footprint, sectors);
  const uint32_t access = followed ? openAccess(0) : kNone;
  L2Port::Entry* last = nullptr;
  for (const LineUse& use : footprint.lines) {
    const uint64_t line = lineOf(firstLine, use);
    if (uint32_t set = 0, way = 0; kind == StoreKind::Local && l1_ != nullptr) {
      if (const SectorCache::Line entry = touch(arrival, line, true, set, way)) entry.state() |= use.sectors;
    }
    const auto carried = static_cast<uint8_t>(combines ? combiner_.add(line, use.sectors) : use.sectors);
    last = &request(arrival, accepted, RequestKind::Write, line, {use.sectors, use.wholeSectors, carried},
                    access);
    const float size =
        static_cast<float>(bytesOnPorts(last->request.sectors, lsu_.writeMaskBytes)) / kSectorBytes;
    last->cycles = carried == 0 ? 0 : std::max(writeRequestCycles_, size * writeSectorCycles_);
  }
  last->setOrHolder = port_.storeQueue().hold(kNever, sectors);
  return Completion{accepted, accepted, access};
}

std::optional<Completion> LoadStoreUnit::atomic(const Arrival& arrival, uint64_t firstLine,
                                                const Footprint& footprint, RequestKind kind) {
  if (!canAcceptWrite(footprint.sectors)) return std::nullopt;
  const Cycle accepted = acceptWrite(arrival, footprint, footprint.sectors);
  const uint32_t access = openAccess(lsu_.l1Latency);
  L2Port::Entry* last = nullptr;
  uint32_t places = 0;
  for (const LineUse& use : footprint.lines) {
    last = &request(arrival, accepted, kind, lineOf(firstLine, use),
                    {use.sectors, use.wholeSectors, use.sectors, use.sectorTurns}, access);
    last->cycles = std::max(use.turns * readRequestCycles_, use.sectorTurns * writeSectorCycles_);
    places += use.sectorTurns;
  }
  last->setOrHolder = port_.storeQueue().hold(kNever, places);
  return Completion{accepted, accepted, access};
}

uint32_t LoadStoreUnit::bulkLoad(const Arrival& arrival, uint64_t firstLine, uint32_t lines,
                                 uint32_t distinct) {
  const uint32_t access = openAccess(lsu_.bulkLatency);
  // The lines that L2 has anyway take only this SM's port. One request stands for several.
  constexpr uint32_t kTogether = 8;
  for (uint32_t line = 0; line < distinct; ++line)
    read(arrival, arrival.cycle, firstLine + line, kAllSectors, access);
  for (uint32_t line = distinct; line < lines; line += kTogether) {
    read(arrival, arrival.cycle, firstLine - 1, kAllSectors, access).times =
        static_cast<uint16_t>(std::min(kTogether, lines - line));
  }
  return access;
}

uint32_t LoadStoreUnit::bulkStore(const Arrival& arrival, uint64_t firstLine, uint32_t lines) {
  const uint32_t access = openAccess(static_cast<uint32_t>(map_.leastLatency()));
  for (uint32_t line = 0; line < lines; ++line) {
    request(arrival, arrival.cycle, RequestKind::Write, firstLine + line,
            {kAllSectors, kAllSectors, kAllSectors}, access)
        .cycles = std::max(writeRequestCycles_, countOf(kAllSectors) * writeSectorCycles_);
  }
  return access;
}

L2Port::Entry& LoadStoreUnit::request(const Arrival& arrival, Cycle cycle, RequestKind kind, uint64_t line,
                                      Sectors sectors, uint32_t access) {
  if (access != kNone) ++accesses_[access].unanswered;
  L2Port::Entry& entry = port_.add(kind);
  entry.request = {arrival.requester, sectors};
  entry.line = line;
  entry.kind = kind;
  entry.times = 1;
  entry.cycle = cycle;
  entry.access = access;
  entry.setOrHolder = kNone;
  return entry;
}

L2Port::Entry& LoadStoreUnit::read(const Arrival& arrival, Cycle cycle, uint64_t line, uint32_t sectors,
                                   uint32_t access) {
  L2Port::Entry& entry =
      request(arrival, cycle, RequestKind::Read, line, {static_cast<uint8_t>(sectors)}, access);
  entry.cycles = readRequestCycles_;
  return entry;
}

uint32_t LoadStoreUnit::openAccess(uint32_t latency) {
  if (freeAccesses_.empty()) {
    freeAccesses_.push_back(static_cast<uint32_t>(accesses_.size()));
    accesses_.emplace_back();
  }
  const uint32_t number = freeAccesses_.back();
  freeAccesses_.pop_back();
  accesses_[number] = {0, 0, kNone, latency};
  return number;
}

void LoadStoreUnit::answer(uint32_t number, Cycle cycle) {
  Access& access = accesses_[number];
  access.done = std::max(access.done, cycle + access.latency);
  if (--access.unanswered != 0) return;
  if (access.holder != kNone) pendingLines_.release(access.holder, access.done - lsu_.l1Latency);
  ended_.push_back({number, access.done});
  freeAccesses_.push_back(number);
}

[[gnu::flatten]] std::span<const LoadStoreUnit::EndedAccess> LoadStoreUnit::takeAnswers(const GpcPorts& gpc) {
  ended_.clear();
  std::erase_if(hitsOnMisses_, [&](const HitOnMiss& hit) {
    const L2Port::Entry* read = port_.answeredRead(hit.ticket);
    if (read != nullptr) answer(hit.access, port_.doneAt(*read, gpc));
    return read != nullptr;
  });
  port_.takeAnswers(gpc, [&](uint32_t ticket, const L2Port::Entry& entry, Cycle done) {
    if (entry.kind == RequestKind::Read) {
      if (entry.setOrHolder != kNone) {
        const SectorCache::Line line = l1_->at(entry.setOrHolder, entry.way);
        if ((line.state() & kAwaited) != 0 && line.stamp() == ticket) {
          line.state() &= ~kAwaited;
          line.stamp() = SectorCache::stampOf(done);
        }
      }
      if (anyReadsHeld_) done = std::max(done, readsHeldUntil_[pathOf(entry.line)]);
    } else if (entry.kind != RequestKind::Write && done > entry.cycle + queueCycles_) {
      Cycle& held = readsHeldUntil_[pathOf(entry.line)];
      held = std::max(held, done - queueCycles_);
      anyReadsHeld_ = true;
    }
    if (entry.access != kNone) answer(entry.access, done);
  });
  return ended_;
}

}  // namespace warpsim::sim
