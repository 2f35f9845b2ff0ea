#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/sim/dispatch/block_needs.hpp>

namespace warpsim::sim {

/// The work distributor's account of one SM's resources: warp slots and registers by scheduler, and block
/// slots, shared memory and barriers for the whole SM. The first kernel to come to an empty SM sets the
/// carve-out, and the blocks of others have to fit under it.
class SmRoom {
 public:
  explicit SmRoom(const arch::Gpu& gpu) : gpu_(&gpu) {}

  /// How many more blocks of a kernel fit. A kernel is known by the address of its `needs`.
  uint32_t blocksThatFit(const BlockNeeds& needs) const;
  /// Returns the scheduler of the block's first warp. Its other warps go round the schedulers from there.
  uint32_t addBlock(const BlockNeeds& needs);
  void releaseWarp(const BlockNeeds& needs, uint32_t scheduler) { --shareOf(needs).warps[scheduler]; }
  /// After its warps.
  void releaseBlock(const BlockNeeds& needs);

 private:
  /// What one kernel holds. One without blocks is unused.
  struct Share {
    const BlockNeeds* needs = nullptr;
    uint32_t blocks = 0;
    std::vector<uint32_t> warps;  ///< By scheduler.
  };

  Share& shareOf(const BlockNeeds& needs);
  uint32_t schedulers() const { return gpu_->timing.issue.schedulers; }
  uint32_t blocksBesideOthers(const BlockNeeds& needs) const;
  /// `freeOn` gives the warps that a scheduler can still take.
  template <class FreeOn>
  uint32_t blocksInRotation(const BlockNeeds& needs, FreeOn freeOn) const;

  const arch::Gpu* gpu_;
  std::vector<Share> shares_;
  uint32_t blocks_ = 0;
  uint32_t carveoutBytes_ = 0;
  uint32_t nextScheduler_ = 0;
};

}  // namespace warpsim::sim
