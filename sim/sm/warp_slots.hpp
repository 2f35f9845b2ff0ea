#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <span>
#include <vector>

#include <warpsim/arch/residency.hpp>
#include <warpsim/sim/dispatch/messages.hpp>
#include <warpsim/sim/observer.hpp>

namespace warpsim::sim {

/// Where a new block's warps live. A warp's scheduler is its slot modulo the number of schedulers.
struct Placement {
  struct Warp {
    uint32_t slot = 0;
    Cycle start = 0;  ///< Of its first fetch.
  };

  uint32_t blockSlot = 0;
  std::span<const Warp> warps;  ///< Valid until the SM's next block.
};

/// How many slots each SM has room for, whichever launches come.
struct SlotCounts {
  uint32_t warps = 0;
  uint32_t blocks = 0;
};

/// Who holds one SM's warp and block slots, in which state, and since when. A change is booked as soon as its
/// time is known, which is often ahead of time, and takes effect when the SM's time is settled up to it.
class WarpSlots {
 public:
  /// Where the changes are told, once they take effect.
  struct Listeners {
    FreedWarps* freedWarps = nullptr;
    std::vector<RoomNotice>* notices = nullptr;
    std::vector<Event>* events = nullptr;  ///< Null if nobody observes.
  };

  WarpSlots(const arch::Gpu& gpu, SlotCounts counts, uint32_t sm, Listeners listeners);

  /// Reserves a block's slots at once; its warps are allocated one by one.
  Placement admit(const BlockAssignment& assignment, uint32_t warps);
  void bookExit(uint32_t slot, Cycle cycle) { book(cycle, EventKind::WarpExited, slot); }
  void bookRetirement(uint32_t slot, Cycle cycle);
  /// Nothing may be booked before `end` afterwards.
  void settleBefore(Cycle end) {
    if (nextChange_ < end) settle(end);
  }
  /// kNever if nothing is booked.
  Cycle nextChange() const { return nextChange_; }
  void prefetch() const;
  bool isEmpty() const { return freeBlockSlots_.size() == blocks_.size(); }

  /// Of a kernel whose blocks have all ended. The SM then forgets it.
  arch::SmResidency takeResidency(uint32_t kernel);

 private:
  /// Counts the warps in each state, and adds their time to a Residency.
  struct WarpCounter {
    std::array<uint32_t, arch::kWarpStates> warps{};
    arch::StateSet states = 0;
    Cycle since = 0;

    void apply(EventKind kind, Cycle cycle, arch::Residency& residency);
  };

  struct Kernel {
    uint32_t index = 0;
    WarpCounter whole;
    std::vector<WarpCounter> bySubPartition;
    arch::SmResidency residency;
  };

  struct Warp {
    uint32_t blockSlot = 0;
    uint16_t index = 0;
    uint16_t scheduler = 0;
  };

  struct Block {
    Kernel* kernel = nullptr;
    uint64_t number = 0;
    uint32_t warpsToRetire = 0;  ///< Whose retirement is not booked yet.
    Cycle end = 0;
    std::vector<uint32_t> slots;
  };

  Kernel& kernelOf(uint32_t index);
  void book(Cycle cycle, EventKind kind, uint32_t slot);
  void settle(Cycle end);
  void mergeFresh();
  void applyToWarp(Cycle cycle, EventKind kind, uint32_t slot);
  void applyToBlock(Cycle cycle, EventKind kind, uint32_t blockSlot);
  void release(uint32_t slot, uint32_t kernel, Cycle cycle);

  const arch::Dispatch& dispatch_;
  uint32_t sm_;
  Listeners listeners_;

  std::vector<Warp> warps_;
  std::vector<Block> blocks_;
  std::list<Kernel> kernels_;
  std::vector<std::vector<uint32_t>> freeSlots_;  ///< By scheduler.
  std::vector<uint32_t> freeBlockSlots_;
  std::vector<Placement::Warp> placed_;
  Cycle nextStart_ = 0;

  std::vector<uint64_t> booked_;  ///< Cycle, kind and slot in one number, in rising order.
  std::vector<uint64_t> fresh_;   ///< Booked since the last settlement, in any order.
  Cycle nextChange_ = kNever;
};

}  // namespace warpsim::sim
