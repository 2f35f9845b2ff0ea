// Counts a described kernel's work, and cuts it into chunks that are made on demand.
#include <algorithm>

#include <warpsim/traces/description/block_copier.hpp>
#include <warpsim/traces/description/chunk_maker.hpp>
#include <warpsim/traces/description/kernel.hpp>
#include <warpsim/traces/limits.hpp>

namespace warpsim::traces::description {
namespace {

constexpr double kChunkItems = 1 << 14;
/// Warps that are walked before a replay starts. Counting these takes minutes, and replaying them hours.
constexpr uint64_t kMaxWalkedWarps = uint64_t{1} << 32;

/// A replay holds the chunks of all resident blocks. The largest GPUs have room for about this many warps.
constexpr uint64_t kResidentWarps = 1 << 13;
/// Up to about 160 MiB, their addresses are stored.
constexpr double kMostResidentItems = 1 << 22;
/// Where blocks are copies of one, storing is twice as fast as computing, and so is worth more memory.
constexpr double kMostResidentCopiedBytes = 1 << 30;

struct Census {
  double instructions = 0;
  double largestBlock = 0;  ///< In items.
};

Census takeCensus(const Kernel& kernel) {
  const uint64_t blocks = kernel.shape.grid.count();
  const uint64_t distinct = (kernel.controlUses & kOfBlock) != 0 ? blocks : 1;
  const uint64_t copies = blocks / distinct;
  if (distinct * kernel.shape.warpsPerBlock() > kMaxWalkedWarps)
    fail("{}: more than the limit of {} warps in a launch whose paths depend on the block", kernel.place,
         kMaxWalkedWarps);
  Census census;
  WarpWalk walk(kernel);
  for (uint64_t block = 0; block < distinct; ++block) {
    walk.enterBlock(block);
    double items = 0;
    for (uint32_t warp = 0; warp < kernel.shape.warpsPerBlock(); ++warp) {
      walk.walk(warp);
      census.instructions += walk.instructions() * static_cast<double>(copies);
      walk.checkItems(items += itemsOf(kernel, walk));
    }
    census.largestBlock = std::max(census.largestBlock, items);
    if (census.instructions > static_cast<double>(kMaxWarpInstructions))
      fail("{}: more than the limit of {} warp instructions in one launch", kernel.place,
           kMaxWarpInstructions);
  }
  return census;
}

bool needsFormulas(const Kernel& kernel, const Census& census, const Chunk& oneBlock) {
  const Shape& shape = kernel.shape;
  const auto resident = static_cast<double>(
      std::min(shape.grid.count(), divideUp<uint64_t>(kResidentWarps, shape.warpsPerBlock())));
  if (!blocksAreAlike(kernel)) return census.largestBlock * resident > kMostResidentItems;
  const size_t bytes = std::span(oneBlock.runs).size_bytes() + std::span(oneBlock.offsets).size_bytes();
  return static_cast<double>(bytes) * resident > kMostResidentCopiedBytes;
}

}  // namespace

Trace traceOf(const std::shared_ptr<const Kernel>& kernel) {
  const Census census = takeCensus(*kernel);
  const uint64_t blocks = kernel->shape.grid.count();
  // Indices mostly grow with the block, so making the last one finds at once an index that goes too far.
  const bool computed = needsFormulas(*kernel, census, makeChunk(*kernel, blocks - 1, 1).chunk);
  const auto perChunk = static_cast<uint64_t>(std::max(1.0, kChunkItems / census.largestBlock));
  const auto copier =
      !computed && blocksAreAlike(*kernel) ? std::make_shared<const BlockCopier>(*kernel) : nullptr;
  return {.shape = kernel->shape,
          .program = kernel->program,
          .warpInstructions = static_cast<uint64_t>(census.instructions),
          .chunkCount = divideUp(blocks, perChunk),
          .readChunk = [=](size_t index) -> std::shared_ptr<const Chunk> {
            const uint64_t first = index * perChunk;
            const auto count = static_cast<uint32_t>(std::min(perChunk, blocks - first));
            if (computed)
              return std::make_shared<const ComputedChunk>(makeComputedChunk(kernel, first, count));
            return std::make_shared<const Chunk>(copier ? copier->make(first, count)
                                                        : makeChunk(*kernel, first, count).chunk);
          }};
}

}  // namespace warpsim::traces::description
