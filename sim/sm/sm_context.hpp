#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/sim/host/arena.hpp>
#include <warpsim/sim/memory/request.hpp>
#include <warpsim/sim/sm/front_end.hpp>
#include <warpsim/sim/sm/warp_slots.hpp>

namespace warpsim::sim {

struct KernelPart;
struct Warp;

/// A store or an atomic operation on a flag in global memory, and when a warp that polls it sees that.
struct GlobalSignal {
  Cycle seen;
  uint64_t address;
  uint32_t kernel;
};

/// A warp that polls until an address has had so many of them.
struct GlobalWait {
  Warp* warp;
  uint64_t address;
  uint64_t count;
};

/// What the SMs of one host thread share. They touch nothing else that changes during a window: whatever they
/// have for the rest of the chip goes into these lists, SM by SM.
struct SmContext {
  const arch::Gpu& gpu;
  const MemoryMap& map;
  SlotCounts slots;
  CachePolicyFactory l1Policy;
  bool observed = false;
  /// Passed-over warps are counted by instruction: for a profile, or since an SM may have several kernels.
  bool countsByInstruction = false;

  Arena arena;
  std::vector<KernelPart*> kernels;  ///< By index; null for one that has no block here.
  Cycle now = 0;                     ///< The start of the step in hand. Nothing can issue before it.

  std::vector<Mailbox> mailboxes;  ///< By DRAM channel.
  uint64_t postedRequests = 0;
  std::vector<RoomNotice> notices;
  std::vector<Event> events;
  std::vector<GlobalSignal> globalSignals;
  std::vector<GlobalWait> globalWaits;
  std::vector<CodeOnChip::Miss> codeMisses;
};

}  // namespace warpsim::sim
