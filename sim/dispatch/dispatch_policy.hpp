// The seam for the choice of the next block's kernel and SM. policies/dispatch_policies.hpp has the shipped
// one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <warpsim/sim/cycle.hpp>
#include <warpsim/sim/dispatch/reported_room.hpp>

namespace warpsim::sim {

/// A launch whose dependences are met, and that still has blocks to start.
struct WaitingKernel {
  uint32_t index = 0;  ///< Among the device's launches.
  int priority = 0;
  uint32_t clusterBlocks = 1;
  uint64_t nextBlock = 0;  ///< Its blocks start in order.
  uint64_t blocks = 0;
  std::vector<bool> mayUse;  ///< By SM. One that it may not use has no room for it.
  ReportedRoom room;
};

class DispatchPolicy {
 public:
  /// The kernel's next block goes to this SM. The rest of a cluster goes to the roomiest SMs of the same GPC.
  struct Choice {
    size_t kernel;  ///< Its place among the waiting ones.
    uint32_t sm;
  };

  virtual ~DispatchPolicy() = default;
  /// Asked whenever there is news of room, again and again until it gives nothing. `waiting` is in order of
  /// priority, and then of the time since which each has waited.
  virtual std::optional<Choice> choose(std::span<const WaitingKernel> waiting, Cycle cycle) = 0;
};

}  // namespace warpsim::sim
