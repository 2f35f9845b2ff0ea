#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include <warpsim/arch/timing.hpp>
#include <warpsim/sim/memory/server.hpp>

namespace warpsim::sim {

/// Channels that queue apart. Waits for a busy bank or a refresh do not hold up a channel; they are drawn
/// from the address, so that a replay repeats.
class Dram {
 public:
  explicit Dram(const arch::Timing& timing);

  /// No request will be made before `floor`.
  void beginWindow(Cycle floor);
  /// The requests of the next SM follow, of `turns` that go through the window one after another.
  void beginTurn(size_t turn, size_t turns, Cycle windowEnd);
  /// Returns when the data reaches L2.
  Cycle read(Cycle arrival, uint64_t line, uint32_t sectors);
  /// Returns when the bus takes the data.
  Cycle write(Cycle arrival, uint64_t line, uint32_t sectors);

  /// About when a read that is made now would be answered.
  Cycle expectedAnswer(Cycle arrival) const {
    return std::max(arrival, lastBegin_) + latency_ + bankWait_ + firstTouch_;
  }
  Cycle latency() const { return latency_; }
  double peakBytesPerCycle() const { return bytesPerCycle_; }
  /// The mean over the channels, with the time that turnarounds and scattered accesses waste.
  double busyCyclesBefore(Cycle cycle) const;
  uint64_t readBytes() const;
  uint64_t writtenBytes() const;

 private:
  Cycle translate(Cycle arrival, uint64_t line);
  Cycle transfer(Cycle arrival, uint64_t page, Ticks work);

  double bytesPerCycle_;
  Cycle latency_;
  Cycle firstTouch_;
  double queueCycles_;
  uint32_t refreshCycles_;
  uint32_t refreshInterval_;
  Ticks readSector_;
  Ticks writeSector_;
  Ticks turnaround_;  ///< What a written sector adds if it goes between reads.
  Ticks openPage_;

  std::vector<Server> channels_;
  std::array<uint32_t, 1024> openPages_{};
  /// The pages of memory whose addresses have been translated, and since when.
  std::array<std::pair<uint64_t, Cycle>, 4096> translated_{};
  Cycle floor_ = 0;
  Cycle lastBegin_ = 0;
  // In ticks of one channel, summed over all.
  Ticks windowWork_ = 0;
  Ticks lastWindowWork_ = 0;
  Cycle arrivalSpan_ = 1;
  float expectedCycles_ = 0;
  float cyclesBeforeTurn_ = 0;
  double workAtFloor_ = 0;
  double load_ = 0;
  uint32_t bankWait_ = 0;  ///< The mean, at that load.
  uint32_t unmixedReads_ = 0;
  uint64_t readSectors_ = 0;
  uint64_t writtenSectors_ = 0;
};

}  // namespace warpsim::sim
