#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/arch/timing.hpp>
#include <warpsim/sim/memory/server.hpp>

namespace warpsim::sim {

/// One channel of DRAM. An access queues for its bank, where it joins the one before it if that opened its
/// row, and for the bus. Writes take the bus in batches. Calls come in order of time.
class DramChannel {
 public:
  explicit DramChannel(const arch::Timing& timing);

  /// Returns when the data reaches L2.
  Cycle read(Cycle cycle, uint64_t line, uint32_t sectors);
  /// Returns when the bus has done all that came before the write's batch.
  Cycle write(Cycle cycle, uint64_t line, uint32_t sectors);

  /// Of an unloaded read.
  Cycle latency() const { return latency_; }
  void prefetch() const { prefetchAll(banks_); }
  size_t banks() const { return banks_.size(); }
  /// With the time that turnarounds and scattered accesses waste.
  double busyCyclesBefore(Cycle cycle) const { return bus_.busyCyclesBefore(cycle); }

 private:
  struct Bank {
    Server queue;
    uint64_t row = ~uint64_t{0};
    Cycle openedAt = 0;
  };

  /// A page of virtual memory, and when its address has been translated.
  struct Translation {
    uint64_t page = ~uint64_t{0};
    Cycle ready = 0;
  };

  void sizeBanks(const arch::Timing& timing);
  Cycle openRow(Cycle cycle, uint64_t line, Ticks work);
  Cycle takeBus(Cycle cycle, Ticks work);
  Cycle reordered(Cycle cycle, uint64_t line, Cycle turn) const;
  Ticks workOf(uint64_t line, Ticks transfer);
  Cycle translationDelay(Cycle cycle, uint64_t line);

  Cycle latency_;
  Cycle firstTouch_;
  uint32_t refreshCycles_;
  uint32_t refreshInterval_;
  Ticks readSector_;
  Ticks writeSector_;
  Ticks turnaround_;         ///< What a written sector adds if it goes between reads.
  Ticks openPage_;           ///< The least that an access to a page that is not open takes of the bus.
  double bankSlowness_ = 0;  ///< A bank's time for an access, over the bus's.
  uint32_t channels_;
  uint32_t pageShift_;
  uint32_t rowShift_;
  uint32_t translationShift_;
  uint32_t batchSectors_;
  Ticks reorderShare_;  ///< dram.reorder_share, in fixed point.

  Server bus_;
  Cycle busySince_ = 0;
  std::vector<Bank> banks_;
  std::vector<uint32_t> openPages_;  ///< The low bits of their numbers, by a hash.
  std::vector<Translation> translations_;
  // Since the last batch of writes.
  uint64_t readSectors_ = 0;
  uint32_t writtenSectors_ = 0;
  Ticks writeWork_ = 0;
};

}  // namespace warpsim::sim
