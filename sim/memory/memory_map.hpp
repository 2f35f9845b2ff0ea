// Where a line lives, and how far away that is.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/sim/cycle.hpp>
#include <warpsim/sim/memory/line.hpp>

namespace warpsim::sim {

class MemoryMap {
 public:
  explicit MemoryMap(const arch::Gpu& gpu);

  uint32_t channels() const { return channels_; }
  uint32_t channelOf(uint64_t line) const { return placeOf(channels_, hashOf(line >> pageShift_)); }
  /// What the choice of the channel leaves of the hash: even over a channel's pages, for sets and slices.
  uint32_t hashInChannel(uint64_t line) const { return hashOf(line >> pageShift_) * channels_; }
  uint32_t lineInPage(uint64_t line) const { return static_cast<uint32_t>(line) & ((1U << pageShift_) - 1); }

  /// The partition of L2 that a line is at home in. The others keep copies of what their SMs read.
  uint32_t homeOf(uint64_t line) const {
    uint64_t number = line >> partitionShift_;
    if (partitions_ <= 2) return static_cast<uint32_t>(std::popcount(number)) & (partitions_ - 1);
    uint64_t digits = 0;
    for (; number != 0; number /= partitions_) digits += number % partitions_;
    return static_cast<uint32_t>(digits % partitions_);
  }
  uint32_t gpcOf(uint32_t sm) const { return places_[sm].gpc; }
  uint32_t partitionOf(uint32_t sm) const { return places_[sm].partition; }
  uint32_t gpcs() const { return gpcs_; }

  /// Of a hit in the SM's own partition, beyond L1's latency.
  Cycle latencyOf(uint32_t sm, uint64_t line) const {
    return places_[sm].nearest + placeOf(2 * sliceSpread_ + 1, hashInChannel(line) * kHashSteps);
  }
  Cycle farLatency() const { return farLatency_; }
  /// To another partition and back, for a typical SM and slice.
  Cycle roundTrip() const { return latency_ + farLatency_; }
  Cycle dramTrip() const { return roundTrip() + dramLatency_; }
  /// No SM learns anything of a request sooner than this after sending it: neither its answer, nor that L2 is
  /// too busy to take more. It is the longest window in which SMs can run on their own.
  Cycle leastLatency() const { return leastLatency_; }

 private:
  /// Takes a slice's distance from other bits of the hash than its sets.
  static constexpr uint32_t kHashSteps = 61;

  struct Place {
    uint32_t gpc;
    uint32_t partition;
    Cycle nearest;  ///< The latency of its nearest slice.
  };

  uint32_t channels_;
  uint32_t partitions_;
  uint32_t pageShift_;
  uint32_t partitionShift_;
  uint32_t gpcs_ = 0;
  uint32_t sliceSpread_;
  Cycle latency_;
  Cycle farLatency_;
  Cycle dramLatency_;
  Cycle leastLatency_;
  std::vector<Place> places_;
};

}  // namespace warpsim::sim
