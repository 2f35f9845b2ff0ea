#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <warpsim/arch/timing.hpp>
#include <warpsim/sim/memory/footprint.hpp>
#include <warpsim/sim/memory/server.hpp>

namespace warpsim::sim {

/// L2's units for atomic operations, one in each slice, behind a queue that all share.
class AtomicUnits {
 public:
  explicit AtomicUnits(const arch::Timing& timing);

  struct Times {
    Cycle queued;  ///< It has a place in the queue.
    Cycle begin;
    Cycle work;  ///< How long it then takes.
  };
  Times serve(Cycle floor, Cycle arrival, uint64_t line, const LineUse& use, bool floating);

  /// Of the busiest.
  double busyCycles() const;

 private:
  Buffer queue_;
  std::vector<Server> slices_;
  /// An addition in floating point waits for the one before it on its sector. By a hash of the sector.
  std::array<Server, 1024> floatSectors_;
  Ticks wholeSector_;
  Ticks partOfSector_;
  Ticks floatAddition_;
};

}  // namespace warpsim::sim
