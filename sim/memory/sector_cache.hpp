#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include <warpsim/sim/arena.hpp>
#include <warpsim/sim/cycle.hpp>

namespace warpsim::sim {

inline constexpr uint32_t kLineBytes = 128;
inline constexpr uint32_t kSectorBytes = 32;
inline constexpr uint32_t kAllSectors = 0xf;
inline constexpr uint64_t kLinesInSlice = 4;  ///< Consecutive lines that lie in one slice of L2.

/// `sectors` has a bit for each.
constexpr uint32_t countOf(uint32_t sectors) { return static_cast<uint32_t>(std::popcount(sectors)); }

/// A place below `places` for `number`. Multiples of the golden ratio spread any run of numbers evenly, as
/// the hardware's address hashes do.
constexpr uint64_t spreadOver(uint64_t places, uint64_t number) {
  return (number * 0x9e3779b97f4a7c15 >> 32) * places >> 32;
}

/// The tags of a cache of 128-byte lines, eight ways to a set, least recently used out. A set fills one line
/// of the host's cache, at the price of 20-bit hashed tags: about one miss in 130,000 is taken for a hit.
class SectorCache {
 public:
  /// The owner's bits, four to a kind: a sector each.
  static constexpr uint32_t kFlagMask = 0xfff;

  class Line {
   public:
    uint32_t flags() const { return *tag_ & kFlagMask; }
    void addFlags(uint32_t flags) { *tag_ |= flags; }
    /// The later of `cycle` and the arrival of the line's data.
    Cycle filledBy(Cycle cycle) const {
      constexpr uint32_t kLongestFill = 1 << 24;
      const uint32_t wait = *stamp_ - static_cast<uint32_t>(cycle + epoch_);
      return wait < kLongestFill ? cycle + wait : cycle;
    }
    void fillAt(Cycle cycle) { *stamp_ = static_cast<uint32_t>(filledBy(cycle) + epoch_); }

    uint32_t evictedFlags = 0;

   private:
    friend class SectorCache;
    uint32_t* tag_ = nullptr;
    uint32_t* stamp_ = nullptr;
    Cycle epoch_ = 0;
  };

  SectorCache(uint64_t bytes, Arena& arena)
      : setCount_(static_cast<uint32_t>(std::max<uint64_t>(1, bytes / (kLineBytes * kWays)))),
        sets_(arena.make<Set>(setCount_ + kNeighbours).data()) {}

  /// The line, with no flags if it had to be allocated. `now` is no later than any request still to come.
  Line touch(uint64_t line, Cycle now) {
    Set& set = setOf(line);
    const uint32_t tag = static_cast<uint32_t>((line ^ salt_) * 0xc2b2ae3d27d4eb4f >> 32) & ~kFlagMask;
    uint32_t found = 0;
    for (uint32_t way = 0; way < kWays; ++way) found |= (set.tags[way] & ~kFlagMask) == tag ? way + kWays : 0;
    Line result;
    result.epoch_ = epoch_;
    const uint32_t way = found != 0 ? found - kWays : oldestWay(set, now);
    result.tag_ = &set.tags[way];
    result.stamp_ = &set.stamps[way];
    if (found == 0) {
      result.evictedFlags = result.flags();
      set.tags[way] = tag;
      set.stamps[way] = static_cast<uint32_t>(now + epoch_);
    } else {
      result.fillAt(now);
    }
    return result;
  }

  /// Every line gets another tag, so what the cache holds is never found again, and ages out.
  void invalidate() { salt_ += uint64_t{1} << 40; }

  void prefetch(uint64_t line) { __builtin_prefetch(&setOf(line)); }

  /// The next launch counts its cycles from 0 again.
  void restartClock(Cycle elapsed) { epoch_ += elapsed; }

 private:
  static constexpr uint32_t kWays = 8;
  static constexpr uint32_t kNeighbours = 4;  ///< Consecutive lines that go to consecutive sets.

  /// A stamp is the line's last use, or the arrival of its data while that lies ahead.
  struct Set {
    std::array<uint32_t, kWays> tags;
    std::array<uint32_t, kWays> stamps;
  };

  Set& setOf(uint64_t line) {
    const uint64_t index = spreadOver(setCount_, line / kNeighbours) + line % kNeighbours;
    return sets_[index >= setCount_ ? index - setCount_ : index];
  }

  uint32_t oldestWay(const Set& set, Cycle now) const {
    int64_t oldest = INT64_MIN;
    for (uint32_t way = 0; way < kWays; ++way) {
      const auto age = static_cast<int32_t>(static_cast<uint32_t>(now + epoch_) - set.stamps[way]);
      oldest = std::max(oldest, int64_t{age} * kWays + way);
    }
    return static_cast<uint32_t>(oldest) % kWays;
  }

  uint32_t setCount_;
  Set* sets_;
  uint64_t salt_ = 0;
  Cycle epoch_ = 1;  ///< So that an unused way is older than any line.
};

}  // namespace warpsim::sim
