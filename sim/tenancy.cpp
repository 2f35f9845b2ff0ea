#include <warpsim/sim/tenancy.hpp>

#include <algorithm>

#include <warpsim/base/error.hpp>

namespace warpsim::sim {
namespace {

constexpr int kSlotBits = 13;
constexpr int kKindBits = 3;
constexpr int kCycleShift = kSlotBits + kKindBits;
constexpr Cycle kLastCycle = Cycle{1} << (63 - kCycleShift);

}  // namespace

Tenancy::Tenancy(const arch::Gpu& gpu, const arch::Capacity& capacity, uint32_t warpsPerBlock, uint32_t sm,
                 std::vector<Event>* log)
    : dispatch_(gpu.timing.dispatch),
      sm_(sm),
      warpsPerBlock_(warpsPerBlock),
      log_(log),
      warps_(capacity.warpSlots),
      blocks_(std::min(capacity.blockSlots, capacity.warpSlots)),
      slotsOfBlock_(blocks_.size() * warpsPerBlock),
      freeSlots_(gpu.timing.issue.schedulers),
      seats_(warpsPerBlock),
      blockCredits_(static_cast<uint32_t>(blocks_.size())),
      partitions_(freeSlots_.size()) {
  residency_.partitions.resize(freeSlots_.size());
  for (auto& free : freeSlots_) free.reserve(warps_.size() / freeSlots_.size() + 1);
  for (uint32_t slot = capacity.warpSlots; slot-- > 0;) {
    warps_[slot].scheduler = static_cast<uint16_t>(slot % gpu.timing.issue.schedulers);
    release(slot);
  }
  freeBlockSlots_.reserve(blocks_.size());
  for (auto slot = static_cast<uint32_t>(blocks_.size()); slot-- > 0;) freeBlockSlots_.push_back(slot);
}

// Warps go round the schedulers in strict rotation, and a block waits if one of its schedulers is full.
uint32_t Tenancy::room() const {
  const auto schedulers = static_cast<uint32_t>(freeSlots_.size());
  uint32_t warps = ~0U;
  for (uint32_t turn = 0, scheduler = nextScheduler_; turn < schedulers;
       ++turn, scheduler = after(scheduler)) {
    warps = std::min(warps, static_cast<uint32_t>(freeSlots_[scheduler].size()) * schedulers + turn);
  }
  return std::min(blockCredits_, warps / warpsPerBlock_);
}

Placement Tenancy::admit(uint64_t block, Cycle earliest) {
  const uint32_t blockSlot = freeBlockSlots_.back();
  freeBlockSlots_.pop_back();
  --blockCredits_;
  blocks_[blockSlot] = {block, warpsPerBlock_, 0};
  ++residency_.blocks;

  const Cycle start = std::max(earliest, nextStart_);
  const auto allocation = [&](uint32_t warp) {
    return start + static_cast<Cycle>(warp * dispatch_.warpInterval);
  };
  nextStart_ = std::max(start + dispatch_.smInterval, allocation(warpsPerBlock_));
  book(start, EventKind::BlockStarted, blockSlot);
  for (uint32_t warp = 0; warp < warpsPerBlock_; ++warp) {
    auto& free = freeSlots_[nextScheduler_];
    nextScheduler_ = after(nextScheduler_);
    const uint32_t slot = free.back();
    free.pop_back();
    warps_[slot].blockSlot = blockSlot;
    warps_[slot].index = static_cast<uint16_t>(warp);
    slotsOfBlock_[blockSlot * warpsPerBlock_ + warp] = slot;
    seats_[warp] = {slot, allocation(warp) + dispatch_.warpLatency};
    book(allocation(warp), EventKind::WarpAllocated, slot);
  }
  // So that not every block's first warp has the same scheduler.
  if (warpsPerBlock_ % freeSlots_.size() == 0) nextScheduler_ = after(nextScheduler_);
  for (const Seat& seat : seats_) book(seat.start, EventKind::WarpStarted, seat.slot);
  return {block, sm_, blockSlot, seats_};
}

Cycle Tenancy::exit(uint32_t slot, Cycle exited, Cycle retired) {
  if (retired >= kLastCycle) fail("the replay passed its limit of {} cycles", kLastCycle);
  book(exited, EventKind::WarpExited, slot);
  book(retired, EventKind::WarpRetired, slot);
  Block& block = blocks_[warps_[slot].blockSlot];
  block.end = std::max(block.end, retired);
  if (--block.runningWarps != 0) return kNever;
  book(block.end, EventKind::BlockEnded, warps_[slot].blockSlot);
  return block.end;
}

void Tenancy::book(Cycle cycle, EventKind kind, uint32_t slot) {
  fresh_.push_back(static_cast<uint64_t>(cycle) << kCycleShift | static_cast<uint64_t>(kind) << kSlotBits |
                   slot);
}

// From the back, so that each entry moves once however many are booked before it.
void Tenancy::mergeFresh() {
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

void Tenancy::settle(Cycle through) {
  if (!fresh_.empty()) mergeFresh();
  auto entry = booked_.begin();
  for (; entry != booked_.end(); ++entry) {
    const auto cycle = static_cast<Cycle>(*entry >> kCycleShift);
    if (cycle > through) break;
    const auto kind = static_cast<EventKind>(*entry >> kSlotBits & ((1 << kKindBits) - 1));
    const auto slot = static_cast<uint32_t>(*entry & ((1 << kSlotBits) - 1));
    if (kind == EventKind::BlockStarted || kind == EventKind::BlockEnded) {
      applyToBlock(cycle, kind, slot);
    } else {
      applyToWarp(cycle, kind, slot);
    }
  }
  booked_.erase(booked_.begin(), entry);
}

void Tenancy::applyToWarp(Cycle cycle, EventKind kind, uint32_t slot) {
  const Warp& warp = warps_[slot];
  whole_.apply(kind, cycle, residency_.whole);
  partitions_[warp.scheduler].apply(kind, cycle, residency_.partitions[warp.scheduler]);
  if (kind == EventKind::WarpRetired && dispatch_.release == arch::Release::Warp) release(slot);
  if (log_ != nullptr) {
    log_->emplace_back() = {cycle,      blocks_[warp.blockSlot].number,       sm_,
                            warp.index, static_cast<uint8_t>(warp.scheduler), kind};
  }
}

void Tenancy::applyToBlock(Cycle cycle, EventKind kind, uint32_t blockSlot) {
  if (log_ != nullptr)
    log_->push_back({.cycle = cycle, .block = blocks_[blockSlot].number, .sm = sm_, .kind = kind});
  if (kind == EventKind::BlockStarted) {
    residency_.blockCycles -= static_cast<uint64_t>(cycle);
    return;
  }
  residency_.blockCycles += static_cast<uint64_t>(cycle);
  freeBlockSlots_.push_back(blockSlot);
  if (dispatch_.release == arch::Release::Block) {
    for (uint32_t warp = 0; warp < warpsPerBlock_; ++warp)
      release(slotsOfBlock_[blockSlot * warpsPerBlock_ + warp]);
  }
  // Where the first schedulers have a slot more, an empty SM holds all that it should only from the first on.
  if (freeBlockSlots_.size() == blocks_.size() && warps_.size() % freeSlots_.size() != 0) nextScheduler_ = 0;
}

void Tenancy::release(uint32_t slot) { freeSlots_[warps_[slot].scheduler].push_back(slot); }

// A warp's four events enter the three states in turn, each leaving the one before. A state's warp-cycles are
// the sum of its leaving times less the sum of its entering times.
void Tenancy::Census::apply(EventKind kind, Cycle cycle, arch::Residency& residency) {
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
