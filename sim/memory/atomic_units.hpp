#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <warpsim/arch/timing.hpp>
#include <warpsim/sim/memory/request.hpp>
#include <warpsim/sim/memory/server.hpp>

namespace warpsim::sim {

/// The units for atomic operations in the L2 slices of one DRAM channel.
class AtomicUnits {
 public:
  explicit AtomicUnits(const arch::Timing& timing);

  struct Times {
    Cycle begin;
    Cycle work;  ///< How long it then takes.
  };
  /// `hash` chooses the slice. Calls come in the order of `sent`.
  Times serve(Cycle sent, uint32_t hash, const Posted& posted);

  /// Of the busiest.
  double busyCycles() const;

 private:
  std::vector<Server> slices_;
  /// An addition in floating point waits for the one before it on its sector. By a hash of the sector.
  std::array<Server, 64> floatSectors_;
  Ticks wholeSector_;
  Ticks partOfSector_;
  Ticks floatAddition_;
};

}  // namespace warpsim::sim
