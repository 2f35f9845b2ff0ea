#include <warpsim/sim/memory/l2_slice.hpp>

#include <algorithm>
#include <utility>

namespace warpsim::sim {
namespace {

// A line's state has eight bits for its valid sectors, eight for those that were written, and the mark if it
// is a copy.
constexpr uint32_t kModifiedShift = 8;
constexpr uint32_t kEightSectors = 0xff;
constexpr uint32_t kCopy = SectorCache::kMark;

/// Sectors that were written in part, and whose other bytes are still in DRAM.
uint32_t partialSectors(uint32_t state) { return state >> kModifiedShift & ~state & kEightSectors; }

void addTo(uint8_t& count, uint32_t more) { count = static_cast<uint8_t>(std::min(255U, count + more)); }

}  // namespace

L2Contents::L2Contents(const arch::Memory& memory) : slices(memory.dramChannels) {
  if (memory.l2Bytes == 0) return;
  const uint64_t lines = memory.l2Bytes / memory.l2LineBytes / memory.dramChannels / memory.l2Partitions;
  for (Slice& slice : slices) {
    for (uint32_t partition = 0; partition < memory.l2Partitions; ++partition)
      slice.partitions.emplace_back(lines, memory.l2Ways, arena);
  }
}

struct L2Slice::Entry {
  SectorCache::Line line;  ///< Unset if the policy kept it out.
  uint32_t shift = 0;
  uint32_t covered = 0;

  uint32_t valid() const { return line ? line.state() >> shift & kAllSectors : 0; }
  uint32_t modified() const { return line.state() >> (kModifiedShift + shift) & kAllSectors; }
  void addValid(uint32_t sectors) const { line.state() |= sectors << shift; }
  void addModified(uint32_t sectors) const { line.state() |= sectors << (kModifiedShift + shift); }
  bool isPartial() const { return partialSectors(line.state()) != 0; }
};

L2Slice::L2Slice(const arch::Gpu& gpu, const MemoryMap& map, L2Contents::Slice& contents, Cycle age,
                 const CachePolicyFactory& makePolicy)
    : map_(map), contents_(contents), age_(age), dram_(gpu.timing) {
  const arch::Memory& memory = gpu.timing.memory;
  lineBytes_ = memory.l2LineBytes;
  accessBytes_ = memory.dramAccessBytes;
  copyWays_ = static_cast<uint32_t>(256 * memory.l2Ways * (1 - memory.l2UsableShare));
  const double bytes = static_cast<double>(memory.l2Bytes) / memory.dramChannels;
  dirtyLimit_ = static_cast<uint64_t>(bytes * memory.l2DirtyShare / kSectorBytes);
  partialLimit_ = static_cast<int64_t>(bytes * memory.l2PartialShare / lineBytes_);
  while (policies_.size() < contents.partitions.size())
    watchesHits_ |= policies_.emplace_back(makePolicy(gpu))->watchesHits();
}

template <class Visit>
void L2Slice::forEachPart(uint64_t line, uint32_t sectors, Visit visit) const {
  const SectorCache& cache = contents_.partitions.front();
  const uint32_t hash = map_.hashInChannel(line), inPage = map_.lineInPage(line);
  if (lineBytes_ >= kLineBytes) [[likely]] {
    const uint32_t halves = lineBytes_ / kLineBytes - 1;
    return visit(Part{line >> halves, (inPage & halves) * countOf(kAllSectors), kAllSectors,
                      cache.setOf(hash, inPage >> halves)});
  }
  const uint32_t parts = kLineBytes / lineBytes_, each = lineBytes_ / kSectorBytes;
  for (uint32_t part = 0; part < parts; ++part) {
    const uint32_t covered = ((1U << each) - 1) << part * each;
    if ((covered & sectors) != 0)
      visit(Part{line * parts + part, 0, covered, cache.setOf(hash, inPage * parts + part)});
  }
}

void L2Slice::begin(Cycle sent, const Posted& posted) {
  request_ = posted.request;
  line_ = posted.line;
  writes_ = posted.requestKind() != RequestKind::Read;
  now_ = roomAt_ = sent;
}

[[gnu::flatten]] L2Slice::Read L2Slice::read(Cycle sent, const Posted& posted) {
  begin(sent, posted);
  const uint32_t wanted = request_->sectors.accessed;
  if (contents_.partitions.empty()) {
    request_->answer.missedSectors = static_cast<uint8_t>(countOf(wanted));
    return {readDram(posted.line, countOf(wanted)), 0};
  }
  const uint32_t home = map_.homeOf(posted.line), own = posted.partition;
  Read result{sent, 0};
  forEachPart(posted.line, wanted, [&](const Part& part) {
    uint32_t sectors = wanted & part.sectors;
    Entry copy;
    if (own != home) {
      copy = touch(own, part, true);
      if (copy.line) result.present = std::max(result.present, copy.line.filledBy(now_ + age_) - age_);
      if ((sectors &= ~copy.valid()) == 0) return;
      result.crossed |= widenTo(accessBytes_, sectors) & part.sectors & ~copy.valid();
    }
    const Entry entry = touch(home, part, false);
    addTo(request_->answer.missedSectors, countOf(sectors & ~entry.valid()));
    const Cycle present = fill(entry, posted.line, sectors);
    result.present = std::max(result.present, present);
    if (!copy.line) return;
    copy.addValid(result.crossed & part.sectors);
    copy.line.useAt(present + age_);
  });
  if (!prefetches_.empty()) readAhead();
  return result;
}

[[gnu::flatten]] Cycle L2Slice::write(Cycle sent, const Posted& posted) {
  begin(sent, posted);
  const Sectors& sectors = request_->sectors;
  if (contents_.partitions.empty())
    return sectors.carried == 0 ? sent : writeDram(posted.line, countOf(sectors.carried));
  Cycle taken = sent;
  forEachPart(posted.line, sectors.accessed, [&](const Part& part) {
    taken = std::max(taken, writePart(part, sectors.accessed & part.sectors));
  });
  prefetches_.clear();
  return std::max(taken, roomAt_);
}

Cycle L2Slice::writePart(const Part& part, uint32_t sectors) {
  const Entry entry = touch(map_.homeOf(line_), part, false);
  const bool wasPartial = entry.isPartial();
  // Bytes are not tracked: a sector that is written in part twice is taken to be on its way to being whole.
  entry.addValid(sectors & (request_->sectors.whole | entry.modified()));
  const uint32_t partial = sectors & ~entry.valid();
  if (partial != 0 && !wasPartial && contents_.partialLines >= partialLimit_) {
    // Another line has to make room, by being completed and written back. This one stands in for it, at an
    // address of another page.
    entry.addValid(partial);
    readDram(line_, countOf(partial));
    return writeDram(~line_, countOf(sectors));
  }
  contents_.partialLines += int{partial != 0 || entry.isPartial()} - int{wasPartial};
  return modify(entry, sectors);
}

L2Slice::Update L2Slice::update(Cycle sent, const Posted& posted) {
  begin(sent, posted);
  const uint32_t sectors = request_->sectors.accessed;
  if (contents_.partitions.empty())
    return {readDram(posted.line, countOf(sectors)), writeDram(posted.line, countOf(sectors))};
  Update result{sent, sent};
  forEachPart(posted.line, sectors, [&](const Part& part) {
    const Entry entry = touch(map_.homeOf(posted.line), part, false);
    result.present = std::max(result.present, fill(entry, posted.line, sectors & part.sectors));
    result.taken = std::max({result.taken, roomAt_, modify(entry, sectors & part.sectors)});
  });
  prefetches_.clear();
  return result;
}

L2Slice::Entry L2Slice::touch(uint32_t partition, const Part& part, bool isCopy) {
  const SectorCache& cache = contents_.partitions[partition];
  const CacheAccess access{part.line, now_ + age_, &request_->requester, writes_};
  if (const uint32_t way = cache.find(part.set, part.line); way != SectorCache::kNoWay) {
    if (watchesHits_) policies_[partition]->onHit(access, part.set, way);
    cache.at(part.set, way).useAt(access.cycle);
    return {cache.at(part.set, way), part.shift, part.sectors};
  }
  const uint32_t ways = evictable(cache, part.set, isCopy);
  if (ways == 0) return {{}, part.shift, part.sectors};
  auto [way, prefetch] = cache.decide(*policies_[partition], access, part.set, ways);
  if (!prefetch.empty()) prefetches_.insert(prefetches_.end(), prefetch.begin(), prefetch.end());
  if (way == CachePolicy::kBypass) {
    if (!access.write) return {{}, part.shift, part.sectors};
    way = static_cast<uint32_t>(std::countr_zero(ways));
  }
  const SectorCache::Line line = cache.at(part.set, way);
  if ((line.state() >> kModifiedShift & kEightSectors) != 0) evict(line);
  line.replace(part.line, access.cycle);
  if (isCopy) line.state() |= kCopy;
  return {line, part.shift, part.sectors};
}

/// Once a set is full, copies that have their share of it can only replace each other.
uint32_t L2Slice::evictable(const SectorCache& cache, uint32_t set, bool isCopy) const {
  if (contents_.partitions.size() == 1) return cache.allWays();
  if (const uint32_t empty = cache.empty(set); empty != 0) return empty;
  // A share that is no whole number of ways is rounded up in some sets, and down in the others.
  const uint32_t share = (copyWays_ + (hashOf(set) >> 24)) / 256;
  const uint32_t copies = cache.marked(set);
  return countOf(copies) + (isCopy ? 1 : 0) > share ? copies : cache.allWays();
}

/// A line is written back only if the early write-backs have not covered it. Its partly written sectors are
/// read first.
void L2Slice::evict(SectorCache::Line victim) {
  const uint64_t line = victim.number() * lineBytes_ / kLineBytes;
  if (const uint32_t partial = partialSectors(victim.state()); partial != 0) {
    readDram(line, countOf(partial));
    --contents_.partialLines;
  }
  contents_.modifiedSectors -= countOf(victim.state() >> kModifiedShift & kEightSectors);
  if (contents_.dirtySectors <= contents_.modifiedSectors) return;
  roomAt_ = writeDram(line, static_cast<uint32_t>(contents_.dirtySectors - contents_.modifiedSectors));
  contents_.dirtySectors = contents_.modifiedSectors;
}

/// Returns when `sectors` are in L2.
Cycle L2Slice::fill(const Entry& entry, uint64_t line, uint32_t sectors) {
  const uint32_t missing = sectors & ~entry.valid();
  if (missing == 0) return entry.line.filledBy(now_ + age_) - age_;
  const uint32_t fetched = widenTo(accessBytes_, missing) & entry.covered & ~entry.valid();
  const Cycle filled = readDram(line, countOf(fetched));
  if (!entry.line) return filled;
  const bool wasPartial = entry.isPartial();
  entry.addValid(fetched);
  if (wasPartial && !entry.isPartial()) --contents_.partialLines;
  entry.line.useAt(filled + age_);
  return filled;
}

/// Past the share of L2 that may be dirty, a write waits until DRAM takes as much.
Cycle L2Slice::modify(const Entry& entry, uint32_t sectors) {
  const uint32_t added = countOf(sectors & ~entry.modified());
  entry.addModified(sectors);
  contents_.modifiedSectors += added;
  if (added != 0 && contents_.dirtySectors + added > dirtyLimit_) return writeDram(line_, added);
  contents_.dirtySectors += added;
  return now_;
}

/// What a prefetch's own miss asks for is dropped, so that a policy cannot run ahead without end.
void L2Slice::readAhead() {
  for (const uint64_t wanted : std::exchange(prefetches_, {})) {
    const uint64_t line = wanted * lineBytes_ / kLineBytes;
    if (map_.channelOf(line) != map_.channelOf(line_)) continue;
    forEachPart(line, kAllSectors, [&](const Part& part) {
      if (part.line == wanted) fill(touch(map_.homeOf(line), part, false), line, part.sectors);
    });
  }
  prefetches_.clear();
}

Cycle L2Slice::readDram(uint64_t line, uint32_t sectors) {
  addTo(request_->answer.dramReadSectors, sectors);
  return dram_.read(now_, line, sectors);
}

Cycle L2Slice::writeDram(uint64_t line, uint32_t sectors) {
  addTo(request_->answer.dramWriteSectors, sectors);
  return dram_.write(now_, line, sectors);
}

}  // namespace warpsim::sim
