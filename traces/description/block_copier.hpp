#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/traces/description/kernel.hpp>

namespace warpsim::traces::description {

/// Whether every block is the first one with each step's addresses shifted.
bool blocksAreAlike(const Kernel& kernel);

/// Makes such a kernel's chunks from copies of its first block.
class BlockCopier {
 public:
  explicit BlockCopier(const Kernel& kernel);

  Chunk make(uint64_t firstBlock, uint32_t blocks) const;

 private:
  /// By address, what a block's own numbers add to it.
  std::vector<int64_t> shiftsAt(const Values& values) const;

  const Kernel& kernel_;
  Chunk first_;                                         ///< Without the first block's own shifts.
  std::vector<std::vector<Expression::Term>> ofBlock_;  ///< By address.
  std::vector<Extent> extents_;                         ///< By address, and likewise without the shifts.
  std::vector<uint32_t> addressOfRun_;
};

}  // namespace warpsim::traces::description
