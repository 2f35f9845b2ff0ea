// What the work distributor and the SMs tell each other between windows.
#pragma once

#include <cstdint>

#include <warpsim/sim/cycle.hpp>
#include <warpsim/sim/host/ring.hpp>

namespace warpsim::sim {

struct BlockAssignment {
  Cycle cycle = 0;  ///< Of the decision. The block starts dispatch.latency later, at the earliest.
  uint64_t block = 0;
  uint32_t kernel = 0;
  uint32_t sm = 0;
  uint32_t firstScheduler = 0;
};

/// A reason for the distributor to look at an SM's room.
struct RoomNotice {
  Cycle cycle = 0;
  uint32_t sm = 0;
  uint32_t kernel = 0;
  bool blockEnded = false;  ///< Else a warp has retired, and dispatch.refill is eager.
};

struct FreedWarp {
  Cycle cycle = 0;
  uint32_t kernel = 0;
  uint32_t scheduler = 0;
};

/// An SM's thread adds to it and the distributor's takes from it, so it has a line of the host's cache to
/// itself.
struct alignas(64) FreedWarps : Ring<FreedWarp> {};

}  // namespace warpsim::sim
