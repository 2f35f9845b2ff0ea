#pragma once

#include <bit>
#include <cstdint>

#include <warpsim/base/bits.hpp>
#include <warpsim/traces/capture/wire/record.hpp>
#include <warpsim/traces/cluster_address.hpp>

namespace warpsim::capture {

/// A record, as a warp's walk sees it. It may point into the record's words.
struct WarpEvent {
  uint32_t instruction = 0;
  uint32_t mask = 0;
  /// The first lane's value. For a Jump, the target's instruction, the same for all lanes.
  uint64_t base = 0;
  Event event = Event::Exit;
  Form form = Form::Strided;
  uint8_t bytes = 0;
  int32_t stride = 0;
  const uint64_t* payload = nullptr;

  static WarpEvent of(const RecordHeader& header, const uint64_t* record, uint32_t instruction) {
    const uint64_t* payload = record + kHeaderWords;
    return {instruction,   header.mask, payload[0],
            header.event,  header.form, static_cast<uint8_t>(header.bytes),
            header.stride, payload};
  }

  uint64_t valueOf(uint32_t lane) const {
    if (form == Form::Packed) {
      const uint64_t field = payload[1 + lane / 3] >> lane % 3 * kPackedBits;
      return base + (static_cast<int64_t>(field << (64 - kPackedBits)) >> (64 - kPackedBits));
    }
    const int rank = std::popcount(mask & ((1u << lane) - 1));
    return form == Form::Listed ? payload[rank] : base + int64_t{stride} * rank;
  }
};

inline constexpr uint32_t kSharedOffsetMask = (1 << traces::kRankShift) - 1;

constexpr uint32_t inBlock(uint32_t rank, uint64_t address) {
  return rank << traces::kRankShift | (address & kSharedOffsetMask);
}

/// The value of a Bulk event.
struct BulkCopy {
  uint32_t mbarrier = 0;
  uint32_t bytes = 0;
  uint32_t multicast = 0;  ///< The ranks that receive it; 0 for the mbarrier's own block.

  static BulkCopy of(uint64_t value) {
    return {static_cast<uint32_t>(value), static_cast<uint32_t>(value >> 32 & 0xffff) * 16,
            static_cast<uint32_t>(value >> 48)};
  }
  uint64_t value() const {
    return mbarrier | uint64_t{bytes / 16 & 0xffff} << 32 | uint64_t{multicast} << 48;
  }

  template <class Visit>
  void forEachMbarrier(Visit visit) const {
    if (multicast == 0) visit(mbarrier);
    forEachBit(multicast, [&](uint32_t rank) { visit(inBlock(rank, mbarrier)); });
  }
};

}  // namespace warpsim::capture
