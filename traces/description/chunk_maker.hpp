// Makes a described kernel's chunks in their folded form, so that time and memory follow what is irregular in
// the kernel and not its length.
#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/traces/computed_chunk.hpp>
#include <warpsim/traces/description/kernel.hpp>
#include <warpsim/traces/description/warp_walk.hpp>

namespace warpsim::traces::description {

struct MadeChunk {
  Chunk chunk;
  std::vector<Extent> extents;  ///< By address, where its accesses went.
};

/// Throws an Error if an access leaves its array.
MadeChunk makeChunk(const Kernel& kernel, uint64_t firstBlock, uint32_t blocks);

/// The same blocks, with formulas in place of the addresses of irregular loops. Those are checked only as
/// they are computed.
ComputedChunk makeComputedChunk(const std::shared_ptr<const Kernel>& kernel, uint64_t firstBlock,
                                uint32_t blocks);

/// At most what the warp that was walked last adds to a chunk, as WarpWalk::kMaxBlockItems counts it.
double itemsOf(const Kernel& kernel, const WarpWalk& walk);

}  // namespace warpsim::traces::description
