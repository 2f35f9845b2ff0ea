// The units in which memory moves, and how addresses spread over the parts of the chip.
#pragma once

#include <bit>
#include <cstdint>

namespace warpsim::sim {

/// A request is for some of the four sectors of one line.
inline constexpr uint32_t kLineBytes = 128;
inline constexpr uint32_t kSectorBytes = 32;
inline constexpr uint32_t kAllSectors = 0xf;

/// `sectors` has a bit for each.
constexpr uint32_t countOf(uint32_t sectors) { return static_cast<uint32_t>(std::popcount(sectors)); }

/// The sectors of all aligned pieces of `bytes` that `sectors` touch.
constexpr uint32_t widenTo(uint32_t bytes, uint32_t sectors) {
  if (bytes >= kLineBytes) return sectors == 0 ? 0 : kAllSectors;
  return bytes > kSectorBytes ? sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1 : sectors;
}

/// A fraction of 2^32. Multiples of the golden ratio spread any run of numbers evenly, as the hardware's
/// address hashes do.
constexpr uint32_t hashOf(uint64_t number) {
  return static_cast<uint32_t>(number * 0x9e3779b97f4a7c15 >> 32);
}

/// The place below `places` that such a fraction stands for.
constexpr uint32_t placeOf(uint64_t places, uint32_t hash) {
  return static_cast<uint32_t>(hash * places >> 32);
}

constexpr uint64_t spreadOver(uint64_t places, uint64_t number) { return placeOf(places, hashOf(number)); }

/// How far to shift a line's number to get that of the aligned `bytes` around it, a power of two.
constexpr uint32_t shiftTo(uint32_t bytes) {
  return static_cast<uint32_t>(std::countr_zero(bytes / kLineBytes));
}

}  // namespace warpsim::sim
