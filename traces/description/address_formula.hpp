#pragma once

#include <cstdint>

#include <warpsim/traces/computed_chunk.hpp>
#include <warpsim/traces/description/warp_walk.hpp>

namespace warpsim::traces::description {

/// All that one instruction accesses in one visit of a warp, to be worked out an execution at a time.
struct AddressFormula {
  Visit visit;
  Values values;  ///< Of the block, the warp and the instruction.
  /// If the lanes lie alike in every iteration: their stored pattern, and their places. Otherwise 0.
  uint32_t pattern = 0;
  LanePlaces places;

  /// As ComputedChunk::compute. Throws an Error if the access leaves its array.
  Access compute(const Kernel& kernel, Access counted, LaneOffsets& offsets) const;
};

}  // namespace warpsim::traces::description
