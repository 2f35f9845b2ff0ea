// The tags of a set-associative cache whose lines have sectors. L1 and L2 are both made of it.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <warpsim/base/error.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/sim/host/arena.hpp>
#include <warpsim/sim/host/prefetch.hpp>
#include <warpsim/sim/memory/cache_policy.hpp>
#include <warpsim/sim/memory/line.hpp>

namespace warpsim::sim {

/// A set is three rows of 32-bit words, so that one vector instruction looks at four ways: the low bits of
/// each line's number, its state with the high bits, and its stamp. Lines are told apart by 46 bits.
class SectorCache {
 public:
  /// The low 16 bits of a line's state are its owner's, for sectors. So is this bit, which `marked` finds.
  static constexpr uint32_t kMark = 1U << 31;
  static constexpr uint32_t kNoWay = ~0U;

  /// One way of one set.
  class Line {
   public:
    Line() = default;
    Line(uint32_t* low, uint32_t rowWords) : low_(low), rowWords_(rowWords) {}

    explicit operator bool() const { return low_ != nullptr; }
    uint32_t& state() const { return low_[rowWords_]; }
    /// When it was last used, or when its data arrives while that lies ahead. It wraps around.
    uint32_t& stamp() const { return low_[2 * size_t{rowWords_}]; }
    uint64_t number() const { return uint64_t{(state() & kHighMask) >> kHighShift} << 32 | *low_; }
    /// The later of `cycle` and the arrival of the line's data.
    Cycle filledBy(Cycle cycle) const {
      constexpr uint32_t kLongestFill = 1 << 24;
      const uint32_t wait = stamp() - stampOf(cycle);
      return wait < kLongestFill ? cycle + wait : cycle;
    }
    void useAt(Cycle cycle) const { stamp() = stampOf(filledBy(cycle)); }
    /// Makes it an empty line of this number.
    void replace(uint64_t line, Cycle cycle) const {
      *low_ = static_cast<uint32_t>(line);
      state() = identityOf(line);
      stamp() = stampOf(cycle);
    }

   private:
    uint32_t* low_ = nullptr;
    uint32_t rowWords_ = 0;
  };

  SectorCache(uint64_t lines, uint32_t ways, Arena& arena)
      : ways_(static_cast<uint32_t>(std::clamp<uint64_t>(lines, 1, ways))),
        rowWords_(roundUp(ways_, kRowUnit)),
        sets_(static_cast<uint32_t>(std::max<uint64_t>(1, lines / ways_))),
        words_(arena.make<uint32_t>(size_t{sets_} * kRows * rowWords_)) {}

  /// Never 0, so that an empty way is older than any line.
  static uint32_t stampOf(Cycle cycle) { return static_cast<uint32_t>(cycle + 1); }

  uint32_t ways() const { return ways_; }
  /// Lines that share a `hash` go to consecutive sets, by their `offset`.
  uint32_t setOf(uint32_t hash, uint32_t offset) const {
    const uint32_t set = placeOf(sets_, hash) + offset;
    return set < sets_ ? set : set % sets_;
  }
  void prefetch(uint32_t set) const {
    prefetchForHost(rowsOf(set));
    prefetchForHost(rowsOf(set) + size_t{kRows} * rowWords_ - 1);
  }
  Line at(uint32_t set, uint32_t way) const { return {rowsOf(set) + way, rowWords_}; }

  /// The way that holds a line, or kNoWay.
  uint32_t find(uint32_t set, uint64_t line) const {
    const uint32_t* low = rowsOf(set);
    uint32_t ways = waysWhere(low, [&](Vector words) { return words == static_cast<int32_t>(line); });
    for (; ways != 0; ways &= ways - 1) {
      const auto way = static_cast<uint32_t>(std::countr_zero(ways));
      if ((low[rowWords_ + way] & (kHighMask | kInUse)) == identityOf(line)) return way;
    }
    return kNoWay;
  }

  // Each of these has a bit for a way.
  uint32_t allWays() const { return ~0U >> (32 - ways_); }
  uint32_t marked(uint32_t set) const { return waysWithBit(set, 0); }
  uint32_t empty(uint32_t set) const { return allWays() & ~waysWithBit(set, 1); }

  /// Asks `policy` about a miss, and holds it to the rules.
  CachePolicy::Decision decide(CachePolicy& policy, const CacheAccess& access, uint32_t set,
                               uint32_t evictable) const {
    const CachePolicy::Decision decision = policy.onMiss(
        access, {set, ways_, evictable, stampOf(access.cycle), rowsOf(set) + 2 * size_t{rowWords_}});
    if (decision.way != CachePolicy::kBypass &&
        (decision.way >= ways_ || (evictable >> decision.way & 1) == 0)) [[unlikely]] {
      refuse(decision.way);
    }
    return decision;
  }

  void clear() { std::ranges::fill(words_, 0); }

 private:
  using Vector = int32_t __attribute__((vector_size(16)));
  static constexpr uint32_t kLanes = 4;
  static constexpr uint32_t kRowUnit = 2 * kLanes;
  static constexpr uint32_t kRows = 3;
  static constexpr uint32_t kInUse = 1U << 30;
  static constexpr uint32_t kHighShift = 16;
  static constexpr uint32_t kHighMask = 0x3fffU << kHighShift;

  static uint32_t identityOf(uint64_t line) {
    return (static_cast<uint32_t>(line >> 32) << kHighShift & kHighMask) | kInUse;
  }
  static Vector load(const uint32_t* words) {
    Vector vector;
    std::memcpy(&vector, words, sizeof vector);
    return vector;
  }
  static uint32_t signsOf(Vector v) {
#if defined(__SSE2__)
    return static_cast<uint32_t>(_mm_movemask_ps(reinterpret_cast<__m128>(v)));
#else
    return (v[0] < 0 ? 1U : 0) | (v[1] < 0 ? 2U : 0) | (v[2] < 0 ? 4U : 0) | (v[3] < 0 ? 8U : 0);
#endif
  }
  [[noreturn]] static void refuse(uint32_t way) {
    fail("the cache policy chose way {}, which cannot be evicted", way);
  }

  uint32_t* rowsOf(uint32_t set) const { return words_.data() + size_t{set} * kRows * rowWords_; }
  /// The ways of a row for which `test` gives a negative word.
  template <class Test>
  uint32_t waysWhere(const uint32_t* row, Test test) const {
    uint32_t ways = signsOf(test(load(row))) | signsOf(test(load(row + kLanes))) << kLanes;
    for (uint32_t way = kRowUnit; way < rowWords_; way += kLanes)
      ways |= signsOf(test(load(row + way))) << way;
    return ways;
  }
  /// The bit is counted from the state's top.
  uint32_t waysWithBit(uint32_t set, int fromTop) const {
    return waysWhere(rowsOf(set) + rowWords_, [&](Vector states) { return states << fromTop; });
  }

  uint32_t ways_;
  uint32_t rowWords_;
  uint32_t sets_;
  std::span<uint32_t> words_;
};

}  // namespace warpsim::sim
