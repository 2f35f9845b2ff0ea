#include <warpsim/sim/sm/warp_slots.hpp>

#include <algorithm>

#include <warpsim/base/error.hpp>
#include <warpsim/sim/host/prefetch.hpp>

namespace warpsim::sim {
namespace {

constexpr int kSlotBits = 13;
constexpr int kKindBits = 3;
constexpr int kCycleShift = kSlotBits + kKindBits;

}  // namespace

WarpSlots::WarpSlots(const arch::Gpu& gpu, SlotCounts counts, uint32_t sm, Listeners listeners)
    : dispatch_(gpu.timing.dispatch),
      sm_(sm),
      listeners_(listeners),
      warps_(counts.warps),
      blocks_(counts.blocks),
      freeSlots_(gpu.timing.issue.schedulers) {
  for (uint32_t slot = counts.warps; slot-- > 0;) {
    warps_[slot].scheduler = static_cast<uint16_t>(slot % freeSlots_.size());
    freeSlots_[warps_[slot].scheduler].push_back(slot);
  }
  for (uint32_t slot = counts.blocks; slot-- > 0;) freeBlockSlots_.push_back(slot);
}

WarpSlots::Kernel& WarpSlots::kernelOf(uint32_t index) {
  if (const auto known = std::ranges::find(kernels_, index, &Kernel::index); known != kernels_.end())
    return *known;
  Kernel& kernel = kernels_.emplace_back(Kernel{index});
  kernel.bySubPartition.resize(freeSlots_.size());
  kernel.residency.partitions.resize(freeSlots_.size());
  return kernel;
}

arch::SmResidency WarpSlots::takeResidency(uint32_t kernel) {
  arch::SmResidency residency = std::move(kernelOf(kernel).residency);
  std::erase_if(kernels_, [&](const Kernel& known) { return known.index == kernel; });
  return residency;
}

void WarpSlots::prefetch() const {
  prefetchAll(warps_);
  prefetchAll(booked_);
  prefetchAll(freeSlots_);
  prefetchForHost(fresh_.data());
  if (!kernels_.empty()) prefetchForHost(&kernels_.front(), sizeof(Kernel));
}

Placement WarpSlots::admit(const BlockAssignment& assignment, uint32_t warps) {
  const uint32_t blockSlot = freeBlockSlots_.back();
  freeBlockSlots_.pop_back();
  Block& block = blocks_[blockSlot];
  block.kernel = &kernelOf(assignment.kernel);
  block.number = assignment.block;
  block.warpsToRetire = warps;
  block.end = 0;
  block.slots.resize(warps);
  ++block.kernel->residency.blocks;

  const Cycle start = std::max(assignment.cycle + dispatch_.latency, nextStart_);
  const auto allocation = [&](uint32_t warp) {
    return start + static_cast<Cycle>(warp * dispatch_.warpInterval);
  };
  nextStart_ = std::max(start + dispatch_.smInterval, allocation(warps));
  book(start, EventKind::BlockStarted, blockSlot);
  placed_.resize(warps);
  for (uint32_t warp = 0, scheduler = assignment.firstScheduler; warp < warps; ++warp) {
    const uint32_t slot = block.slots[warp] = freeSlots_[scheduler].back();
    freeSlots_[scheduler].pop_back();
    scheduler = scheduler + 1 == freeSlots_.size() ? 0 : scheduler + 1;
    warps_[slot].blockSlot = blockSlot;
    warps_[slot].index = static_cast<uint16_t>(warp);
    placed_[warp] = {slot, allocation(warp) + dispatch_.warpLatency};
    book(allocation(warp), EventKind::WarpAllocated, slot);
  }
  for (const Placement::Warp& warp : placed_) book(warp.start, EventKind::WarpStarted, warp.slot);
  return {blockSlot, placed_};
}

void WarpSlots::bookRetirement(uint32_t slot, Cycle cycle) {
  if (cycle >= kLastCycle) fail("the replay passed its limit of {} cycles", kLastCycle);
  book(cycle, EventKind::WarpRetired, slot);
  Block& block = blocks_[warps_[slot].blockSlot];
  block.end = std::max(block.end, cycle);
  if (--block.warpsToRetire == 0) book(block.end, EventKind::BlockEnded, warps_[slot].blockSlot);
}

void WarpSlots::book(Cycle cycle, EventKind kind, uint32_t slot) {
  nextChange_ = std::min(nextChange_, cycle);
  fresh_.push_back(static_cast<uint64_t>(cycle) << kCycleShift | static_cast<uint64_t>(kind) << kSlotBits |
                   slot);
}

// From the back, so that each entry moves once however many are booked before it.
void WarpSlots::mergeFresh() {
  std::ranges::sort(fresh_);
  size_t older = booked_.size();
  booked_.resize(older + fresh_.size());
  for (; !fresh_.empty(); fresh_.pop_back()) {
    const uint64_t entry = fresh_.back();
    const size_t shift = fresh_.size();
    for (; older > 0 && booked_[older - 1] > entry; --older) booked_[older - 1 + shift] = booked_[older - 1];
    booked_[older - 1 + shift] = entry;
  }
}

[[gnu::flatten]] void WarpSlots::settle(Cycle end) {
  if (!fresh_.empty()) mergeFresh();
  auto entry = booked_.begin();
  for (; entry != booked_.end(); ++entry) {
    const auto cycle = static_cast<Cycle>(*entry >> kCycleShift);
    if (cycle >= end) break;
    const auto kind = static_cast<EventKind>(*entry >> kSlotBits & ((1 << kKindBits) - 1));
    const auto slot = static_cast<uint32_t>(*entry & ((1 << kSlotBits) - 1));
    if (kind == EventKind::BlockStarted || kind == EventKind::BlockEnded) {
      applyToBlock(cycle, kind, slot);
    } else {
      applyToWarp(cycle, kind, slot);
    }
  }
  booked_.erase(booked_.begin(), entry);
  nextChange_ = booked_.empty() ? kNever : static_cast<Cycle>(booked_.front() >> kCycleShift);
}

void WarpSlots::applyToWarp(Cycle cycle, EventKind kind, uint32_t slot) {
  const Warp& warp = warps_[slot];
  const Block& block = blocks_[warp.blockSlot];
  Kernel& kernel = *block.kernel;
  kernel.whole.apply(kind, cycle, kernel.residency.whole);
  kernel.bySubPartition[warp.scheduler].apply(kind, cycle, kernel.residency.partitions[warp.scheduler]);
  if (listeners_.events != nullptr) {
    listeners_.events->push_back(
        {cycle, block.number, sm_, warp.index, static_cast<uint8_t>(warp.scheduler), kind, kernel.index});
  }
  if (kind != EventKind::WarpRetired) return;
  if (dispatch_.release == arch::Release::Warp) release(slot, kernel.index, cycle);
  if (dispatch_.refill == arch::Refill::Eager && (block.warpsToRetire != 0 || cycle < block.end))
    listeners_.notices->push_back({cycle, sm_, kernel.index});
}

void WarpSlots::applyToBlock(Cycle cycle, EventKind kind, uint32_t blockSlot) {
  const Block& block = blocks_[blockSlot];
  Kernel& kernel = *block.kernel;
  if (listeners_.events != nullptr)
    listeners_.events->push_back(
        {.cycle = cycle, .block = block.number, .sm = sm_, .kind = kind, .kernel = kernel.index});
  // The blocks' time is the sum of their ends less the sum of their starts.
  if (kind == EventKind::BlockStarted) {
    kernel.residency.blockCycles -= static_cast<uint64_t>(cycle);
    return;
  }
  kernel.residency.blockCycles += static_cast<uint64_t>(cycle);
  freeBlockSlots_.push_back(blockSlot);
  if (dispatch_.release == arch::Release::Block) {
    for (const uint32_t slot : block.slots) release(slot, kernel.index, cycle);
  }
  listeners_.notices->push_back({cycle, sm_, kernel.index, true});
}

void WarpSlots::release(uint32_t slot, uint32_t kernel, Cycle cycle) {
  freeSlots_[warps_[slot].scheduler].push_back(slot);
  listeners_.freedWarps->push() = {cycle, kernel, warps_[slot].scheduler};
}

// A warp's four events enter the three states in turn, each leaving the one before. A state's warp-cycles are
// the sum of its leaving times less the sum of its entering times.
void WarpSlots::WarpCounter::apply(EventKind kind, Cycle cycle, arch::Residency& residency) {
  residency.cyclesByStates[states] += states == 0 ? 0 : static_cast<uint64_t>(cycle - since);
  since = cycle;
  const size_t entered = static_cast<size_t>(kind) - static_cast<size_t>(EventKind::WarpAllocated);
  if (entered > 0) {
    residency.warpCycles[entered - 1] += static_cast<uint64_t>(cycle);
    states &= ~(static_cast<arch::StateSet>(--warps[entered - 1] == 0) << (entered - 1));
  }
  if (entered < arch::kWarpStates) {
    residency.warpCycles[entered] -= static_cast<uint64_t>(cycle);
    ++warps[entered];
    states |= 1U << entered;
  }
}

}  // namespace warpsim::sim
