#pragma once

#include <string>
#include <string_view>

#include <warpsim/traces/chunk.hpp>

namespace warpsim::traces {

/// Addresses are stored as differences from the warp before, so regular kernels repeat bytes and compress to
/// little.
std::string encodeChunk(const Chunk& chunk);

/// What a chunk has to agree with.
struct ChunkBounds {
  uint64_t firstBlock = 0;
  uint32_t blocks = 0;
  uint32_t warpsPerBlock = 0;
  uint32_t programSize = 0;
  uint64_t warpInstructions = 0;
};

/// Checks every index and loop, so that a cursor needs no checks.
Chunk decodeChunk(std::string_view bytes, const ChunkBounds& bounds);

uint64_t countInstructions(const Chunk& chunk, const WarpTrace& warp);
uint64_t countInstructions(const Chunk& chunk);

}  // namespace warpsim::traces
