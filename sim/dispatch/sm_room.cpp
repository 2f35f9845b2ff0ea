#include <warpsim/sim/dispatch/sm_room.hpp>

#include <algorithm>

namespace warpsim::sim {
namespace {

/// One scheduler's part of `slots` that are dealt to all in turn.
uint32_t dealtTo(uint32_t scheduler, uint32_t slots, uint32_t schedulers) {
  return (slots + schedulers - 1 - scheduler) / schedulers;
}

uint32_t timesLeft(uint64_t pool, uint64_t used, uint32_t each) {
  return each == 0 ? ~0U : static_cast<uint32_t>((pool - std::min(pool, used)) / each);
}

}  // namespace

BlockNeeds::BlockNeeds(const arch::Gpu& gpu, const Shape& shape)
    : capacity(arch::capacityFor(gpu, shape)), warps(shape.warpsPerBlock()), barriers(shape.barriers) {
  const arch::Occupancy occupancy = arch::calculateOccupancy(gpu, shape);
  const auto registers = static_cast<uint32_t>(occupancy.registersPerBlock);
  const bool byBlock = gpu.sm.registerAllocation == arch::RegisterAllocation::Block;
  (byBlock ? registersPerBlock : registersPerWarp) = byBlock ? registers : registers / warps;
  sharedBytes = static_cast<uint32_t>(occupancy.sharedBytesPerBlock);
}

/// Warps go round the schedulers in strict rotation, and a block waits if one of its schedulers is full.
template <class FreeOn>
uint32_t SmRoom::blocksInRotation(const BlockNeeds& needs, FreeOn freeOn) const {
  // Where the first schedulers have a slot more, an empty SM holds all that it should only from the first on.
  uint32_t scheduler = blocks_ == 0 && needs.capacity.warpSlots % schedulers() != 0 ? 0 : nextScheduler_;
  uint32_t warps = ~0U;
  for (uint32_t turn = 0; turn < schedulers(); ++turn) {
    warps = std::min(warps, freeOn(scheduler) * schedulers() + turn);
    scheduler = scheduler + 1 == schedulers() ? 0 : scheduler + 1;
  }
  return warps / needs.warps;
}

uint32_t SmRoom::blocksThatFit(const BlockNeeds& needs) const {
  const auto own =
      std::ranges::find_if(shares_, [&](const Share& one) { return one.needs == &needs && one.blocks != 0; });
  const uint32_t ownBlocks = own == shares_.end() ? 0 : own->blocks;
  // The calculator's rules hold for a kernel's own blocks, whatever else is there.
  const arch::Capacity& capacity = needs.capacity;
  const uint32_t alone = std::min(std::min(capacity.blockSlots, capacity.warpSlots) - ownBlocks,
                                  blocksInRotation(needs, [&](uint32_t scheduler) {
                                    return dealtTo(scheduler, capacity.warpSlots, schedulers()) -
                                           (ownBlocks == 0 ? 0 : own->warps[scheduler]);
                                  }));
  const bool shared = ownBlocks != blocks_ || (blocks_ != 0 && carveoutBytes_ != capacity.carveoutBytes);
  return shared ? std::min(alone, blocksBesideOthers(needs)) : alone;
}

uint32_t SmRoom::blocksBesideOthers(const BlockNeeds& needs) const {
  const arch::Resources& sm = gpu_->sm;
  uint64_t sharedBytes = 0, barriers = 0, registers = 0;
  for (const Share& share : shares_) {
    if (share.blocks == 0) continue;
    sharedBytes += uint64_t{share.blocks} * share.needs->sharedBytes;
    barriers += uint64_t{share.blocks} * share.needs->barriers;
    registers += uint64_t{share.blocks} * share.needs->registersPerBlock;
  }
  const uint32_t byWarps = blocksInRotation(needs, [&](uint32_t scheduler) {
    uint64_t warps = 0, warpRegisters = 0;
    for (const Share& share : shares_) {
      if (share.blocks == 0) continue;
      warps += share.warps[scheduler];
      warpRegisters += uint64_t{share.warps[scheduler]} * share.needs->registersPerWarp;
    }
    return std::min(timesLeft(dealtTo(scheduler, sm.maxWarps, schedulers()), warps, 1),
                    timesLeft(sm.registers / schedulers(), warpRegisters, needs.registersPerWarp));
  });
  return std::min({byWarps, timesLeft(sm.maxBlocks, blocks_, 1),
                   timesLeft(carveoutBytes_, sharedBytes, needs.sharedBytes),
                   timesLeft(sm.barriers, barriers, sm.barriers == 0 ? 0 : needs.barriers),
                   timesLeft(sm.registers, registers, needs.registersPerBlock)});
}

uint32_t SmRoom::addBlock(const BlockNeeds& needs) {
  if (blocks_++ == 0) {
    carveoutBytes_ = needs.capacity.carveoutBytes;
    if (needs.capacity.warpSlots % schedulers() != 0) nextScheduler_ = 0;
  }
  Share& share = shareOf(needs);
  ++share.blocks;
  const uint32_t first = nextScheduler_;
  for (uint32_t turn = 0; turn < schedulers(); ++turn)
    share.warps[(first + turn) % schedulers()] += dealtTo(turn, needs.warps, schedulers());
  // After a whole number of rounds it moves on by one, so that not every block's first warp has one
  // scheduler.
  nextScheduler_ = (first + std::max(1U, needs.warps % schedulers())) % schedulers();
  return first;
}

void SmRoom::releaseBlock(const BlockNeeds& needs) {
  --shareOf(needs).blocks;
  --blocks_;
}

SmRoom::Share& SmRoom::shareOf(const BlockNeeds& needs) {
  if (const auto own = std::ranges::find(shares_, &needs, &Share::needs); own != shares_.end()) return *own;
  const auto unused = std::ranges::find(shares_, 0U, &Share::blocks);
  Share& share = unused != shares_.end() ? *unused : shares_.emplace_back();
  return share = {&needs, 0, std::vector<uint32_t>(schedulers())};
}

}  // namespace warpsim::sim
