#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <warpsim/sim/dispatch/work_distributor.hpp>
#include <warpsim/sim/scheduler.hpp>

namespace warpsim::sim {

/// The SMs that one host thread advances. What they do does not depend on how the SMs are divided into
/// groups.
class alignas(64) SmGroup {
 public:
  struct Setup {
    SchedulerFactory scheduler;
    CachePolicyFactory l1Policy;
    SlotCounts slots;
    bool observed = false;
    bool countsByInstruction = false;
    /// The SMs of a GPC advance step by step, as a cluster's barriers and shared memory are faster than a
    /// window.
    bool hasClusters = false;
  };

  /// `sms` are in order of their GPCs.
  SmGroup(const arch::Gpu& gpu, const MemoryMap& map, const Setup& setup, WorkDistributor& distributor,
          std::span<const uint32_t> sms);

  /// Takes the answers in its mailboxes and its own among `assignments`, runs the window, and leaves what the
  /// SMs have for the rest of the chip in its context. `kernels` is by index. `portWork` is empty unless the
  /// last window had requests.
  void advance(Cycle begin, Cycle end, std::span<const BlockAssignment> assignments,
               std::span<const std::unique_ptr<KernelRun>> kernels, std::span<const PortWork> portWork);

  std::span<const GpcPorts> gpcPorts() const { return gpcPorts_; }
  SmContext& context() { return context_; }
  /// By place in the group: the first cycle in which each SM has anything to do.
  std::span<const Cycle> nextEvents() const { return nextEvents_; }
  /// Null if none of its SMs has had a block of that kernel.
  const KernelPart* partOf(uint32_t kernel) const {
    return kernel < parts_.size() && parts_[kernel] ? &parts_[kernel]->counts : nullptr;
  }
  void forget(uint32_t kernel) {
    if (kernel < parts_.size()) parts_[kernel].reset();
  }
  /// Calls visit(number, sm) for each SM that has had a block.
  template <class Visit>
  void forEachSm(Visit visit) {
    for (Member& member : members_) {
      if (member.sm) visit(member.number, *member.sm);
    }
  }

 private:
  struct Member {
    uint32_t number = 0;
    size_t gpcPorts = 0;     ///< Index of its GPC's.
    std::unique_ptr<Sm> sm;  ///< Made when it gets its first block.
    std::unique_ptr<Scheduler> scheduler;
  };

  struct Part {
    explicit Part(const KernelRun& run) : counts(run) {}

    KernelPart counts;
    /// The latest block's. It has a count of owners of its own, so that threads do not contend for the
    /// chunk's.
    std::shared_ptr<const traces::Chunk> chunk;
    std::shared_ptr<Cluster> cluster;
  };

  void start(const BlockAssignment& assignment, const KernelRun& run);
  void advanceTogether(size_t first, size_t last, Cycle begin, Cycle end);

  const Setup& setup_;
  WorkDistributor& distributor_;
  SmContext context_;
  std::vector<Member> members_;
  /// Entries on either side, so that no other thread writes to the same line of the host's cache.
  static constexpr size_t kPadding = 8;
  std::vector<Cycle> nextEventStorage_;
  std::span<Cycle> nextEvents_;
  std::vector<uint32_t> placeOfSm_;           ///< By the SM's number; past the members for another group's.
  std::vector<std::unique_ptr<Part>> parts_;  ///< By kernel.
  std::vector<GpcPorts> gpcPorts_;
  Cycle lastBegin_ = 0;
  Cycle lastEnd_ = 0;
};

}  // namespace warpsim::sim
