#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include <warpsim/traces/chunk.hpp>
#include <warpsim/traces/format/warp_recorder.hpp>

namespace warpsim::traces {

/// Gathers recorded blocks into a chunk, with each distinct path and lane pattern once.
class ChunkBuilder {
 public:
  /// Clears the recorders.
  void addBlock(std::span<WarpRecorder> warps);
  bool empty() const { return chunk_.blocks == 0; }
  /// Large enough to compress well, or too large to grow.
  bool full() const;
  Chunk take();

 private:
  void addWarp(const WarpRecorder& warp);
  Range internPath(std::span<const Step> steps);

  Chunk chunk_;
  PatternDictionary patterns_;
  std::unordered_map<uint64_t, Range> pathsByHash_;
  std::vector<uint32_t> patternNumbers_;  ///< In the chunk, by their number in the latest warp.
};

}  // namespace warpsim::traces
