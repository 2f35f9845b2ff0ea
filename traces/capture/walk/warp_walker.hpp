// Rebuilds a warp's path: walks its program as the hardware would, with each lane's events deciding branches.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/traces/capture/code/kernel_code.hpp>
#include <warpsim/traces/capture/walk/doubts.hpp>
#include <warpsim/traces/capture/walk/lane_queues.hpp>
#include <warpsim/traces/format/warp_recorder.hpp>

namespace warpsim::capture {

class WarpWalker {
 public:
  explicit WarpWalker(const KernelCode& code) : sites_(code.sites) {}

  /// `lanes` are those that the warp has, and `rank` is its block's in the cluster.
  void walk(std::span<const WarpEvent> events, uint32_t lanes, uint32_t rank, traces::WarpRecorder& recorder);
  const Doubts& doubts() const { return doubts_; }

 private:
  /// Lanes that run together.
  struct Group {
    uint32_t next = 0;
    uint32_t lanes = 0;
    uint32_t frame = 0;
    bool converged = false;  ///< It has waited for the others at the barrier that comes next.
  };

  /// A region between BSSY and BSYNC, or a call. Later frames have higher numbers.
  struct Frame {
    uint32_t parent = 0;
    bool isCall = false;
    uint32_t number = 0;  ///< The convergence barrier, or the instruction to return to.
  };

  struct Waiter {
    Group group;
    uint32_t frame = 0;  ///< Waiters in the same frame and place go on together.
    bool closes = false;
  };

  void run(Group group);

  /// These give false if the group cannot go on now.
  bool step(Group& group, const Site& site);
  bool branch(Group& group, const Site& site);
  bool jump(Group& group, const Site& site);
  bool leave(Group& group, const Site& site);
  bool closeRegion(Group& group, const Site& site);
  bool barrier(Group& group, const Site& site);
  bool await(Group& group, const Site& site);
  bool wait(const Waiter& waiter);
  bool split(Group& group, Group other);

  void issue(Group& group, uint32_t lanes);
  uint32_t takeLanes(const Group& group);
  uint32_t openFrame(const Frame& frame);
  uint32_t findFrame(uint32_t frame, bool isCall, uint32_t number) const;
  bool yieldToEarlier(const Group& group);
  void releaseInnermost();
  void recover(Group group);

  const std::vector<Site>& sites_;
  Doubts doubts_;
  LaneQueues queues_;
  traces::WarpRecorder* recorder_ = nullptr;
  uint32_t rank_ = 0;
  uint32_t alive_ = 0;
  bool unsettled_ = false;
  std::vector<Group> ready_;
  std::vector<Waiter> waiting_;
  std::vector<Frame> frames_;
  std::vector<Part> parts_;
};

}  // namespace warpsim::capture
