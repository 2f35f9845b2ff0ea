#pragma once

#include <cstdint>

#include <warpsim/arch/allocation.hpp>

namespace warpsim::sim {

/// What one block of a launch takes of an SM.
struct BlockNeeds {
  /// Throws an Error if not even one block fits.
  BlockNeeds(const arch::Gpu& gpu, const Shape& shape);

  arch::Capacity capacity;  ///< Of an SM that the launch has to itself.
  uint32_t warps = 0;
  uint32_t registersPerWarp = 0;   ///< 0 where they are allocated to the block.
  uint32_t registersPerBlock = 0;  ///< 0 where they are allocated to each warp.
  uint32_t sharedBytes = 0;
  uint32_t barriers = 0;
};

}  // namespace warpsim::sim
