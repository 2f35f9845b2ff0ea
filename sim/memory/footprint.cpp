#include <warpsim/sim/memory/footprint.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <warpsim/base/bits.hpp>
#include <warpsim/base/shape.hpp>

namespace warpsim::sim {
namespace {

constexpr uint32_t kWordBytes = 4;
constexpr uint32_t kHalfWarp = kWarpSize / 2;
constexpr uint32_t kMostBanks = 1024;  ///< The limit of shared.banks.

struct Lanes {
  uint32_t mask = 0;
  uint32_t bytes = 0;
  std::array<uint64_t, kWarpSize> addresses;  ///< By lane, relative to the base's line. They wrap below it.

  uint32_t among(uint32_t first, uint32_t count) const {
    return mask & static_cast<uint32_t>(((uint64_t{1} << count) - 1) << first);
  }
};

/// Gathers accesses by line.
class LineGatherer {
 public:
  explicit LineGatherer(Footprint& result) : lines_(result.lines), first_(lines_.size()) {}

  void add(uint64_t address, uint32_t bytes) {
    const size_t index = indexOf(static_cast<int64_t>(address) >> std::countr_zero(kLineBytes));
    const auto offset = static_cast<uint32_t>(address % kLineBytes);
    const uint32_t words = static_cast<uint32_t>((uint64_t{1} << divideUp(bytes, kWordBytes)) - 1)
                           << offset / kWordBytes;
    // Narrow lanes share a word without being at one address.
    if ((words_[index] & words) != 0 && offset % kWordBytes == 0) repeat(index, words);
    words_[index] |= words;
  }

  void finish() {
    for (size_t index = 0; first_ + index < lines_.size(); ++index) {
      LineUse& use = lines_[first_ + index];
      use.sectors = sectorsWithAny(words_[index]);
      use.wholeSectors = static_cast<uint8_t>(~sectorsWithAny(~words_[index]) & kAllSectors);
      use.sectorTurns = static_cast<uint8_t>(countOf(use.sectors));
    }
    for (const Turn& turn : std::span(laterTurns_).first(laterTurnCount_)) {
      LineUse& use = lines_[first_ + turn.index];
      ++use.turns;
      use.sectorTurns += static_cast<uint8_t>(countOf(sectorsWithAny(turn.words)));
    }
  }

 private:
  /// The words of a line that are used a second time, or a third, and so on.
  struct Turn {
    size_t index;
    uint32_t words;
  };

  static uint8_t sectorsWithAny(uint32_t words) {
    // A sector's eight words are one byte. Its top bit is set if any is, and the product gathers those four
    // bits.
    const uint32_t tops = (((words & 0x7f7f7f7f) + 0x7f7f7f7f) | words) & 0x80808080;
    const uint32_t sectors = tops * 0x204081 >> 28;
    return static_cast<uint8_t>(sectors);
  }

  void repeat(size_t index, uint32_t words) {
    size_t turn = 0;
    while (turn < laterTurnCount_ &&
           (laterTurns_[turn].index != index || (laterTurns_[turn].words & words) != 0))
      ++turn;
    if (turn == laterTurnCount_) laterTurns_[laterTurnCount_++] = {index, 0};
    laterTurns_[turn].words |= words;
  }

  size_t indexOf(int64_t line) {
    uint8_t& seen = seen_[spreadOver(seen_.size(), static_cast<uint64_t>(line))];
    if (seen != 0) {
      for (size_t index = lines_.size(); index-- > first_;) {
        if (lines_[index].line == line) return index - first_;
      }
    }
    seen = 1;
    words_[lines_.size() - first_] = 0;
    lines_.push_back({line});
    return lines_.size() - first_ - 1;
  }

  std::vector<LineUse>& lines_;
  size_t first_;
  std::array<uint8_t, 256> seen_{};
  std::array<uint32_t, kMostLinesInAccess> words_;
  std::array<Turn, kMostLinesInAccess> laterTurns_;
  size_t laterTurnCount_ = 0;
};

[[gnu::flatten]] void gather(const Lanes& lanes, uint32_t mask, Footprint& result) {
  LineGatherer gatherer(result);
  forEachBit(mask, [&](uint32_t lane) { gatherer.add(lanes.addresses[lane], lanes.bytes); });
  gatherer.finish();
}

/// The rule of compute capability 1.0 and 1.1: lane k is at the k-th item of an aligned segment.
bool inOrder(const Lanes& lanes, uint32_t mask) {
  const auto segmentOf = [&](uint32_t lane) {
    return lanes.addresses[lane] - uint64_t{lane % kHalfWarp} * lanes.bytes;
  };
  const uint64_t segment = segmentOf(static_cast<uint32_t>(std::countr_zero(mask)));
  bool ordered = lanes.bytes >= kWordBytes && segment % std::min(kLineBytes, kHalfWarp * lanes.bytes) == 0;
  forEachBit(mask, [&](uint32_t lane) { ordered = ordered && segmentOf(lane) == segment; });
  return ordered;
}

void coalesce(const Lanes& lanes, arch::Coalescing rule, Footprint& result) {
  if (rule == arch::Coalescing::Warp) return gather(lanes, lanes.mask, result);
  for (const uint32_t half : {lanes.among(0, kHalfWarp), lanes.among(kHalfWarp, kHalfWarp)}) {
    if (half == 0 || rule == arch::Coalescing::HalfWarp || inOrder(lanes, half)) {
      gather(lanes, half, result);
    } else {
      forEachBit(half, [&](uint32_t lane) { gather(lanes, 1U << lane, result); });
    }
  }
}

/// Local memory interleaves its threads word by word, so a line holds one word of every lane.
void interleave(const Lanes& lanes, uint32_t alignment, Footprint& result) {
  LineGatherer gatherer(result);
  const uint32_t words = std::min(4U, divideUp(lanes.bytes, kWordBytes));
  forEachBit(lanes.mask, [&](uint32_t lane) {
    const uint64_t first = lanes.addresses[lane] / kWordBytes - alignment / kWordBytes;
    for (uint32_t word = 0; word < words; ++word)
      gatherer.add((first + word) * kLineBytes + lane * kWordBytes, kWordBytes);
  });
  gatherer.finish();
}

/// Whether each lane is at the address of the lane whose number differs in `bit`, so that both take one
/// place.
bool pairedBy(const Lanes& lanes, uint32_t bit) {
  bool paired = true;
  forEachBit(lanes.mask, [&](uint32_t lane) {
    paired = paired &&
             ((lanes.mask >> (lane ^ bit) & 1) == 0 || lanes.addresses[lane] == lanes.addresses[lane ^ bit]);
  });
  return paired;
}

/// A group of lanes takes a pass for each distinct word of its fullest bank.
void countGroup(const Lanes& lanes, uint32_t mask, uint32_t wordBytes, uint32_t banks, Footprint& result) {
  /// A bank's lanes form a chain, latest first, that ends at entry 0. The counts go up to the entry.
  struct Entry {
    uint32_t word;
    uint8_t previous;
    uint8_t lanes;
    uint8_t words;
  };
  std::array<Entry, kWarpSize + 1> entries;
  entries[0] = {};
  std::array<uint8_t, kMostBanks> latestInBank;
  std::fill_n(latestInBank.begin(), banks, 0);
  uint8_t count = 0;
  uint8_t passes = 0;
  uint8_t atomicPasses = 0;
  forEachBit(mask, [&](uint32_t lane) {
    // Shifted up, as lanes below the base must keep their order.
    const uint32_t word = (static_cast<uint32_t>(lanes.addresses[lane]) + (1U << 31)) / wordBytes;
    const uint8_t previous = std::exchange(latestInBank[word % banks], ++count);
    uint8_t same = previous;
    while (same != 0 && entries[same].word != word) same = entries[same].previous;
    entries[count] = {word, previous, static_cast<uint8_t>(entries[previous].lanes + 1),
                      static_cast<uint8_t>(entries[previous].words + (same == 0 ? 1 : 0))};
    passes = std::max(passes, entries[count].words);
    atomicPasses = std::max(atomicPasses, entries[count].lanes);
  });
  result.passes += passes;
  result.atomicPasses += atomicPasses;
  result.fewestPasses += mask != 0 ? 1 : 0;
}

/// Lanes are served in groups that fill the banks once. In shared memory, paired lanes take one place.
void countPasses(const Lanes& lanes, const arch::LoadStore& lsu, Footprint& result) {
  const uint32_t unit = std::max(lanes.bytes, lsu.bankBytes);
  const uint32_t places = std::max(1U, lsu.sharedBanks * lsu.bankBytes / unit);
  const bool halved = result.space == traces::Space::Shared && unit > lsu.bankBytes &&
                      (pairedBy(lanes, 1) || pairedBy(lanes, 2));
  const uint32_t groupSize = std::min(kWarpSize, halved ? 2 * places : places);
  for (uint32_t first = 0; first < kWarpSize; first += groupSize)
    countGroup(lanes, lanes.among(first, groupSize), unit, places, result);
}

/// Where L1 reads several tags a cycle, they lie in banks. A line's bank is the exclusive or of its number's
/// digits, which spreads regular strides evenly.
uint32_t countLookUps(const std::vector<LineUse>& lines, const arch::LoadStore& lsu) {
  if (lsu.l1LinesPerCycle <= 1) return static_cast<uint32_t>(lines.size());
  const auto digitBits =
      static_cast<uint32_t>(std::max(1, static_cast<int>(std::bit_width(lsu.tagBanks - 1))));
  std::array<uint8_t, 64> inBank{};
  uint32_t most = 0;
  for (const LineUse& use : lines) {
    auto folded = static_cast<uint64_t>(use.line);
    for (uint32_t shift = digitBits; shift < 64; shift *= 2) folded ^= folded >> shift;
    const auto digit = static_cast<uint32_t>(folded) & ((1U << digitBits) - 1);
    most = std::max<uint32_t>(most, ++inBank[digit < lsu.tagBanks ? digit : digit - lsu.tagBanks]);
  }
  return lsu.tagBanks * most;
}

void describe(const Lanes& lanes, traces::Space space, uint32_t alignment, const arch::LoadStore& lsu,
              Footprint& result) {
  result.lines.clear();
  result.space = space;
  result.sectors = result.passes = result.fewestPasses = result.atomicPasses = 0;
  if (space == traces::Space::Local) {
    // Each lane has a bank of its own.
    result.passes = divideUp(lanes.bytes, kWordBytes);
    interleave(lanes, alignment, result);
  } else {
    countPasses(lanes, lsu, result);
    if (space == traces::Space::Global) coalesce(lanes, lsu.coalescing, result);
  }
  for (const LineUse& use : result.lines) result.sectors += countOf(use.sectors);
  result.lookUps = countLookUps(result.lines, lsu);
}

}  // namespace

const Footprint& Footprints::ofFormula(const traces::Chunk& chunk, traces::Access& access) {
  traces::LaneOffsets offsets;
  access = traces::computeAccess(chunk, access, offsets);
  const traces::LanePattern& pattern = chunk.patterns[access.pattern];
  if (!traces::isFormula(pattern)) return of(chunk, access);
  derive(pattern, offsets.data(), static_cast<uint32_t>(access.base % kAlignment), computed_);
  return computed_;
}

void Footprints::derive(const traces::LanePattern& pattern, const int64_t* offset, uint32_t alignment,
                        Footprint& result) const {
  Lanes lanes;
  lanes.mask = pattern.mask;
  lanes.bytes = std::max<uint32_t>(1, pattern.bytes);
  forEachBit(lanes.mask,
             [&](uint32_t lane) { lanes.addresses[lane] = alignment + static_cast<uint64_t>(*offset++); });
  describe(lanes, pattern.space, alignment, lsu_, result);
}

const Footprint& Footprints::ofSpill(uint32_t mask, uint32_t bytes) {
  Entry& entry = spills_[std::min<size_t>(bytes / (2 * kWordBytes), spills_.size() - 1)];
  const uint64_t key = uint64_t{bytes} << kWarpSize | mask;
  if (std::exchange(entry.key, key) != key)
    describe({.mask = mask, .bytes = bytes, .addresses = {}}, traces::Space::Local, 0, lsu_, entry.footprint);
  return entry.footprint;
}

}  // namespace warpsim::sim
