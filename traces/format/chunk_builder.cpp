#include <warpsim/traces/format/chunk_builder.hpp>

#include <algorithm>
#include <utility>

#include <warpsim/base/hash.hpp>

namespace warpsim::traces {

void ChunkBuilder::addBlock(std::span<WarpRecorder> warps) {
  for (WarpRecorder& warp : warps) {
    warp.finish();
    addWarp(warp);
    warp.clear();
  }
  ++chunk_.blocks;
}

bool ChunkBuilder::full() const {
  constexpr size_t kEnoughItems = 1 << 14;
  constexpr size_t kMostItems = 1 << 20;
  // Blocks resemble each other, and only those of one chunk share bytes.
  constexpr uint32_t kEnoughBlocks = 16;
  const size_t items =
      chunk_.warps.size() + chunk_.steps.size() + chunk_.runs.size() + patterns_.offsetCount() / 4;
  return items >= (chunk_.blocks >= kEnoughBlocks ? kEnoughItems : kMostItems);
}

Chunk ChunkBuilder::take() {
  patterns_.copyTo(chunk_);
  patterns_.clear();
  pathsByHash_.clear();
  patternNumbers_.clear();
  return std::exchange(chunk_, Chunk{.firstBlock = chunk_.firstBlock + chunk_.blocks});
}

void ChunkBuilder::addWarp(const WarpRecorder& warp) {
  const auto ownPatterns = warp.patterns_.patterns();
  patternNumbers_.resize(ownPatterns.size());
  for (uint32_t own = 0; own < ownPatterns.size(); ++own) {
    patternNumbers_[own] =
        patterns_.intern(ownPatterns[own], warp.patterns_.offsetsOf(own), patternNumbers_[own]);
  }
  const uint32_t firstSeries = endOf(chunk_.series);
  for (const auto& series : warp.series()) {
    const uint32_t firstRun = endOf(chunk_.runs);
    for (Run run : series.closed) {
      run.pattern = patternNumbers_[run.pattern];
      chunk_.runs.push_back(run);
    }
    chunk_.series.push_back({series.site, {firstRun, endOf(chunk_.runs)}});
  }
  chunk_.warps.push_back({internPath(warp.folded_), {firstSeries, endOf(chunk_.series)}});
}

Range ChunkBuilder::internPath(std::span<const Step> steps) {
  if (steps.empty()) return {};
  Range& known = pathsByHash_[hashBytes({reinterpret_cast<const char*>(steps.data()), steps.size_bytes()})];
  if (!std::ranges::equal(known.of(chunk_.steps), steps)) {
    known.begin = endOf(chunk_.steps);
    chunk_.steps.insert(chunk_.steps.end(), steps.begin(), steps.end());
    known.end = endOf(chunk_.steps);
  }
  return known;
}

}  // namespace warpsim::traces
