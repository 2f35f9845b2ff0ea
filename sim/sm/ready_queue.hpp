// The warps of one scheduler, oldest first, with the cycle at which each can issue. Times are 16-bit offsets
// side by side, so a few vector instructions find the next issue without looking at any waiting warp.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#if defined(__SSE4_1__)
#include <smmintrin.h>
#endif

#include <warpsim/base/bits.hpp>
#include <warpsim/sim/cycle.hpp>
#include <warpsim/sim/decode/code.hpp>
#include <warpsim/sim/host/prefetch.hpp>

namespace warpsim::sim {

struct Warp;

/// The warps that can issue in one cycle. A warp is known by its place among its scheduler's warps: 0 is the
/// oldest.
class Eligible {
 public:
  static constexpr uint32_t kNone = ~0U;
  static constexpr uint32_t kPlacesPerMask = 16;

  Eligible(std::span<const uint32_t> masks, const uint64_t* blocks) : masks_(masks), blocks_(blocks) {}

  bool has(uint32_t place) const {
    if (masks_.size() == 1) return (masks_[0] >> std::min(place, kPlacesPerMask) & 1) != 0;
    return place < masks_.size() * kPlacesPerMask &&
           (masks_[place / kPlacesPerMask] >> place % kPlacesPerMask & 1) != 0;
  }
  uint32_t oldest() const {
    if (masks_.size() == 1) return lowestOf(masks_[0]);
    size_t mask = 0;
    while (mask + 1 < masks_.size() && masks_[mask] == 0) ++mask;
    return placeOf(mask, std::countr_zero(masks_[mask]));
  }
  uint32_t youngest() const {
    size_t mask = masks_.size() - 1;
    while (mask > 0 && masks_[mask] == 0) --mask;
    return placeOf(mask, 31 - std::countl_zero(masks_[mask]));
  }
  /// The first from `place` on, going round to the oldest after the youngest.
  uint32_t nextFrom(uint32_t place) const {
    if (masks_.size() == 1) {
      const uint32_t twice = masks_[0] * (1 + (1U << kPlacesPerMask));
      place = std::min(place, kPlacesPerMask);
      return (place + lowestOf(twice >> place)) % kPlacesPerMask;
    }
    for (; place < masks_.size() * kPlacesPerMask; ++place) {
      if (has(place)) return place;
    }
    return oldest();
  }
  uint32_t count() const {
    int total = 0;
    for (const uint32_t mask : masks_) total += std::popcount(mask);
    return static_cast<uint32_t>(total);
  }
  template <class Visit>
  void forEach(Visit visit) const {
    for (size_t mask = 0; mask < masks_.size(); ++mask) {
      for (uint32_t bits = masks_[mask]; bits != 0; bits &= bits - 1)
        visit(placeOf(mask, std::countr_zero(bits)));
    }
  }
  /// The block of the warp at a place, numbered in launch order.
  uint64_t blockOf(uint32_t place) const { return blocks_[place]; }

 private:
  /// Unlike std::countr_zero, it has no test for 0.
  static uint32_t lowestOf(uint32_t bits) { return static_cast<uint32_t>(__builtin_ctz(bits)); }
  static uint32_t placeOf(size_t mask, int bit) {
    return static_cast<uint32_t>(mask) * kPlacesPerMask + static_cast<uint32_t>(bit);
  }

  std::span<const uint32_t> masks_;
  const uint64_t* blocks_;
};

class ReadyQueue {
 public:
  using Offset = int16_t;
  static constexpr Offset kFar = INT16_MAX;
  /// Warps issue only at offsets below this, so that any unit's interval can still be added.
  static constexpr Offset kReach = kFar / 2;

  explicit ReadyQueue(uint32_t capacity)
      : groups_(divideUp(std::max(1U, capacity), kGroupSize)), warps_(capacity), blocks_(capacity) {}

  size_t groups() const { return groups_.size(); }
  uint32_t size() const { return size_; }
  Warp* warpAt(uint32_t place) const { return warps_[place]; }
  const uint64_t* blocks() const { return blocks_.data(); }
  Cycle base() const { return base_; }

  Offset offsetOf(Cycle cycle) const {
    return static_cast<Offset>(std::clamp<Cycle>(cycle - base_, 0, kFar));
  }
  Offset offsetOfLater(Cycle cycle) const {
    return static_cast<Offset>(std::min<Cycle>(cycle - base_, kFar));
  }
  /// Every warp's time must be set again afterwards.
  void rebase(Cycle base) { base_ = base; }

  uint32_t add(Warp* warp, uint64_t block) {
    warps_[size_] = warp;
    blocks_[size_] = block;
    return size_++;
  }

  void set(uint32_t place, Offset ready, Unit unit) {
    Group& group = groups_[place / kGroupSize];
    group.ready[place / 8 % 2][place % 8] = ready;
    group.units[place / 8 % 2][place % 8] = unit;
  }

  /// Younger warps move up one place.
  void remove(uint32_t place) {
    std::shift_left(warps_.begin() + place, warps_.begin() + size_, 1);
    std::shift_left(blocks_.begin() + place, blocks_.begin() + size_, 1);
    --size_;
    const Group none;
    for (size_t i = place / kGroupSize; i < groups_.size(); ++i) {
      const Group& next = i + 1 < groups_.size() ? groups_[i + 1] : none;
      const auto first = static_cast<Offset>(place - i * kGroupSize);
      moveUp(groups_[i].ready, next.ready[0], first);
      moveUp(groups_[i].units, next.units[0], first);
    }
  }

  /// The first cycle from `now` on at which a warp can issue. `masks`, one per group, get the warps that can
  /// then.
  Offset next(Offset now, std::span<uint32_t> masks) const {
    Vector least = lesser(groups_[0].ready[0], groups_[0].ready[1]);
    for (size_t i = 1; i < masks.size(); ++i)
      least = lesser(least, lesser(groups_[i].ready[0], groups_[i].ready[1]));
    const Offset cycle = std::max(now, leastOf(least));
    for (size_t i = 0; i < masks.size(); ++i)
      masks[i] = bitsOf(groups_[i].ready[0] > cycle, groups_[i].ready[1] > cycle) ^ 0xffff;
    return cycle;
  }

  /// Visits those of the first 16 warps that can issue before `end`.
  template <class Visit>
  void forEachBefore(Cycle end, Visit visit) const {
    const Offset offset = offsetOf(end);
    forEachBit(bitsOf(groups_[0].ready[0] < offset, groups_[0].ready[1] < offset),
               [&](uint32_t place) { visit(*warps_[place]); });
  }
  void prefetch() const {
    prefetchAll(groups_);
    prefetchAll(warps_);
    prefetchAll(blocks_);
  }

  /// Of the first 16 places, those whose warps go to `unit` next, a bit each.
  uint32_t placesFor(Unit unit) const {
    return bitsOf(groups_[0].units[0] == Offset{unit}, groups_[0].units[1] == Offset{unit});
  }

  /// The warp at `place` has issued to `unit`, which is busy until `unitFree`; its next instruction is as
  /// given.
  void issued(size_t groups, uint32_t place, Unit unit, Offset unitFree, Offset nextReady, Unit nextUnit) {
    Vector places = {0, 1, 2, 3, 4, 5, 6, 7};
    for (size_t i = 0; i < groups; ++i) {
      for (size_t half = 0; half < 2; ++half, places += 8) {
        Vector& ready = groups_[i].ready[half];
        Vector& units = groups_[i].units[half];
        const Vector held = (units == Offset{unit}) & unitFree;
        const Vector own = places == static_cast<Offset>(place);
        ready = own ? Vector{} + nextReady : (ready > held ? ready : held);
        units = own ? Vector{} + Offset{nextUnit} : units;
      }
    }
  }

 private:
  using Vector = Offset __attribute__((vector_size(16)));
  static constexpr uint32_t kGroupSize = Eligible::kPlacesPerMask;

  struct alignas(64) Group {
    Vector ready[2] = {Vector{} + kFar, Vector{} + kFar};
    Vector units[2] = {Vector{} + Offset{kNoUnit}, Vector{} + Offset{kNoUnit}};
  };

  /// From `first` on, each entry becomes the one after it. `next` follows the row.
  static void moveUp(Vector (&row)[2], Vector next, Offset first) {
    const Vector places = {0, 1, 2, 3, 4, 5, 6, 7};
    row[0] = places >= first ? __builtin_shufflevector(row[0], row[1], 1, 2, 3, 4, 5, 6, 7, 8) : row[0];
    row[1] = places + 8 >= first ? __builtin_shufflevector(row[1], next, 1, 2, 3, 4, 5, 6, 7, 8) : row[1];
  }
  static Vector lesser(Vector a, Vector b) { return a < b ? a : b; }

#if defined(__SSE4_1__)
  static Offset leastOf(Vector v) {
    return static_cast<Offset>(_mm_cvtsi128_si32(_mm_minpos_epu16(reinterpret_cast<__m128i>(v))));
  }
  static uint32_t bitsOf(Vector low, Vector high) {
    return static_cast<uint32_t>(
        _mm_movemask_epi8(_mm_packs_epi16(reinterpret_cast<__m128i>(low), reinterpret_cast<__m128i>(high))));
  }
#else
  static Offset leastOf(Vector v) { return std::min({v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]}); }
  static uint32_t bitsOf(Vector low, Vector high) {
    uint32_t bits = 0;
    for (int i = 0; i < 8; ++i) bits |= static_cast<uint32_t>((low[i] & 1) << i | (high[i] & 1) << (i + 8));
    return bits;
  }
#endif

  std::vector<Group> groups_;
  std::vector<Warp*> warps_;
  std::vector<uint64_t> blocks_;
  uint32_t size_ = 0;
  Cycle base_ = 0;
};

}  // namespace warpsim::sim
