#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/arch/timing.hpp>
#include <warpsim/sim/memory/server.hpp>

namespace warpsim::sim {

/// One channel of DRAM. An access queues for its bank and for the bus, each first come, first served,
/// except that it joins the access before it if that opened its row. Calls come in order of time.
class DramChannel {
 public:
  explicit DramChannel(const arch::Timing& timing);

  /// Returns when the data reaches L2.
  Cycle read(Cycle cycle, uint64_t line, uint32_t sectors);
  /// Returns when the bus takes the data.
  Cycle write(Cycle cycle, uint64_t line, uint32_t sectors);

  /// Of an unloaded read.
  Cycle latency() const { return latency_; }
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

  struct Transfer {
    Cycle onBus;
    Cycle inBank;
  };

  void sizeBanks(const arch::Timing& timing);
  Transfer transfer(Cycle cycle, uint64_t line, Ticks bytesTime);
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
  uint32_t mostUnmixedReads_;

  Server bus_;
  std::vector<Bank> banks_;
  std::vector<uint32_t> openPages_;  ///< The low bits of their numbers, by a hash.
  std::vector<Translation> translations_;
  uint32_t unmixedReads_ = 0;  ///< Sectors that no write has followed yet.
};

}  // namespace warpsim::sim
