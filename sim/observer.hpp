#pragma once

#include <cstdint>
#include <span>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/sim/cycle.hpp>

namespace warpsim::sim {

/// Events of one cycle and one SM come in this order for any one block.
enum class EventKind : uint8_t {
  BlockAssigned,  ///< The dispatcher chose an SM; the block is on its way. The first wave is assigned before
                  ///< cycle 0.
  BlockStarted,
  WarpAllocated,  ///< Launching from here.
  WarpStarted,    ///< Running from here.
  WarpExited,     ///< Draining from here.
  WarpRetired,
  BlockEnded,
};

struct Event {
  Cycle cycle = 0;
  uint64_t block = 0;
  uint32_t sm = 0;
  uint16_t warp = 0;  ///< Within its block.
  uint8_t scheduler = 0;
  EventKind kind = EventKind::BlockAssigned;
  uint32_t kernel = 0;  ///< Index among the device's launches.
};

/// Watches one launch. Events come in batches, in order of time over the whole chip.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void begin(const arch::Gpu& /*gpu*/, const Shape& /*shape*/, const arch::Capacity& /*capacity*/) {}
  virtual void observe(std::span<const Event> events) = 0;
  /// `last` is when the last block ended.
  virtual void end(Cycle /*last*/) {}
};

}  // namespace warpsim::sim
