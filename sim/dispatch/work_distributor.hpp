#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <queue>
#include <vector>

#include <warpsim/sim/dispatch/dispatch_policy.hpp>
#include <warpsim/sim/dispatch/messages.hpp>
#include <warpsim/sim/dispatch/sm_room.hpp>

namespace warpsim::sim {

/// Hands the blocks of the launches to the SMs as room comes free. A block starts dispatch.latency after it
/// is assigned, so in a window no longer than that, the SMs need not wait for it.
class WorkDistributor {
 public:
  struct Grid {
    const BlockNeeds* needs = nullptr;
    uint64_t blocks = 0;
    uint32_t clusterBlocks = 1;
    int priority = 0;
    std::vector<uint32_t> sms;  ///< Empty: all.
  };

  WorkDistributor(const arch::Gpu& gpu, std::unique_ptr<DispatchPolicy> policy);

  /// The kernel's first blocks can be assigned from `cycle` on. Throws an Error if they could never be.
  void add(uint32_t kernel, Grid grid, Cycle cycle);
  /// Where an SM tells of the warp slots that it has freed, in order of time.
  FreedWarps& freedWarpsOf(uint32_t sm) { return freedWarps_[sm]; }
  void hear(const RoomNotice& notice);

  /// When it next has something to do, or kNever.
  Cycle nextEvent() const { return agenda_.empty() ? kNever : agenda_.top().cycle; }
  /// Every notice of an earlier cycle must have been heard. Appends to `assignments`.
  void dispatchBefore(Cycle end, std::vector<BlockAssignment>& assignments);

  /// When the end of the kernel's last block was served; kNever until then.
  Cycle endOf(uint32_t kernel) const { return kernels_[kernel].end; }

 private:
  enum class Task : uint8_t {
    QueueEnd,    ///< A block has ended, and joins its GPC's queue.
    ServeEnd,    ///< An end leaves that queue, and the SM's room is reported.
    ReportRoom,  ///< A warp has retired, under dispatch.refill=eager.
    AddKernel,
  };

  struct Entry {
    Cycle cycle;
    uint32_t sm;
    Task task;
    uint32_t kernel;

    auto operator<=>(const Entry&) const = default;
  };

  /// An SM's word that a block has ended. It also tells of the warps that had retired by then.
  struct End {
    Cycle cycle;
    uint32_t sm;
    uint32_t kernel;
  };

  /// A GPC takes the ends of its SMs in turn.
  struct EndQueue {
    Ring<uint32_t> sms;  ///< Those with ends waiting.
    double freeAt = 0;
  };

  struct Kernel {
    Grid grid;
    uint64_t endedBlocks = 0;
    Cycle end = kNever;
  };

  WaitingKernel waitingKernelOf(uint32_t kernel) const;
  void startWaiting(uint32_t kernel, Cycle cycle);
  void queueEnd(const Entry& entry);
  /// Returns the end whose turn it is.
  End serveEnd(EndQueue& queue, Cycle cycle);
  void freeWarps(uint32_t sm, Cycle through);
  void reportRoom(uint32_t sm, Cycle cycle);
  void assignBlocks(Cycle cycle, std::vector<BlockAssignment>& assignments);
  void assign(size_t place, uint32_t sm, Cycle cycle, std::vector<BlockAssignment>& assignments);

  const arch::Gpu& gpu_;
  std::unique_ptr<DispatchPolicy> policy_;
  PlacementOrder order_;
  std::vector<SmRoom> rooms_;
  std::vector<FreedWarps> freedWarps_;
  std::vector<Kernel> kernels_;
  std::vector<WaitingKernel> waiting_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> agenda_;
  std::vector<EndQueue> endQueues_;     ///< By GPC.
  std::vector<Ring<End>> waitingEnds_;  ///< By SM.
  double endInterval_;
};

}  // namespace warpsim::sim
