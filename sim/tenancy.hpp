#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/arch/residency.hpp>
#include <warpsim/sim/observer.hpp>

namespace warpsim::sim {

/// Where a warp lives. Its scheduler is its slot modulo the number of schedulers.
struct Seat {
  uint32_t slot = 0;
  Cycle start = 0;  ///< Of its first fetch.
};

struct Placement {
  uint64_t block = 0;
  uint32_t sm = 0;
  uint32_t blockSlot = 0;
  std::span<const Seat> seats;  ///< One per warp, until the SM's next admission.
};

/// Who holds one SM's slots, and since when. Changes are booked ahead, as soon as their time is known, and
/// take effect in order of time when they are settled.
class Tenancy {
 public:
  /// `log` gets every settled event, if it is set.
  Tenancy(const arch::Gpu& gpu, const arch::Capacity& capacity, uint32_t warpsPerBlock, uint32_t sm,
          std::vector<Event>* log);

  /// Further blocks that fit in what is settled as free.
  uint32_t room() const;
  /// Reserves a block's slots at once; its warps are allocated one by one from `earliest` on.
  Placement admit(uint64_t block, Cycle earliest);
  /// Returns when the block ends if this was its last warp, or else kNever.
  Cycle exit(uint32_t slot, Cycle exited, Cycle retired);
  void settle(Cycle through);
  /// The dispatcher has dealt with the end of a block, whose slot counts as room only from now on.
  void acknowledgeEnd() { ++blockCredits_; }

  const arch::SmResidency& residency() const { return residency_; }

 private:
  /// The warps in each state, for one Residency.
  struct Census {
    std::array<uint32_t, arch::kWarpStates> warps{};
    arch::StateSet states = 0;
    Cycle since = 0;

    void apply(EventKind kind, Cycle cycle, arch::Residency& residency);
  };

  struct Warp {
    uint32_t blockSlot = 0;
    uint16_t index = 0;
    uint16_t scheduler = 0;
  };

  struct Block {
    uint64_t number = 0;
    uint32_t runningWarps = 0;
    Cycle end = 0;
  };

  uint32_t after(uint32_t scheduler) const { return scheduler + 1 == freeSlots_.size() ? 0 : scheduler + 1; }
  void book(Cycle cycle, EventKind kind, uint32_t slot);
  void mergeFresh();
  void applyToWarp(Cycle cycle, EventKind kind, uint32_t slot);
  void applyToBlock(Cycle cycle, EventKind kind, uint32_t blockSlot);
  void release(uint32_t slot);

  const arch::Dispatch& dispatch_;
  uint32_t sm_;
  uint32_t warpsPerBlock_;
  std::vector<Event>* log_;

  std::vector<Warp> warps_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> slotsOfBlock_;
  std::vector<std::vector<uint32_t>> freeSlots_;  ///< By scheduler.
  std::vector<uint32_t> freeBlockSlots_;
  std::vector<Seat> seats_;
  uint32_t blockCredits_;
  uint32_t nextScheduler_ = 0;
  Cycle nextStart_ = 0;

  std::vector<uint64_t> booked_;  ///< Cycle, kind and slot in one number, in rising order.
  std::vector<uint64_t> fresh_;   ///< Booked since the last settle, in any order.
  Census whole_;
  std::vector<Census> partitions_;
  arch::SmResidency residency_;
};

}  // namespace warpsim::sim
