// What a replay leaves for the counters: every counter definition is a function of these sums.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpsim::arch {

enum class WarpState : uint8_t {
  Launching,  ///< Allocated, and not yet given to its scheduler.
  Running,
  Draining,  ///< Exited, until its stores are accepted and the exit latency has passed.
};
inline constexpr size_t kWarpStates = 3;

/// A set of states, with bit n for the state numbered n.
using StateSet = uint32_t;

struct Residency {
  std::array<uint64_t, kWarpStates> warpCycles{};
  /// Cycles in which exactly this set of states had a warp. The empty set stays 0.
  std::array<uint64_t, 1 << kWarpStates> cyclesByStates{};

  bool operator==(const Residency&) const = default;
};

struct SmResidency {
  Residency whole;
  std::vector<Residency> partitions;  ///< One per scheduler.
  uint64_t blockCycles = 0;           ///< sm__ctas_active.
  uint64_t blocks = 0;

  bool operator==(const SmResidency&) const = default;
};

}  // namespace warpsim::arch
