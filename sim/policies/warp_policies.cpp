#include <warpsim/sim/policies/warp_policies.hpp>

#include <warpsim/sim/scheduler.hpp>

namespace warpsim::sim {
namespace {

bool canGoOn(const Eligible& eligible, LastIssue last) {
  return eligible.has(last.yielded ? Eligible::kNone : last.place);
}

struct LooseRoundRobin {
  static uint32_t choose(const Eligible& eligible, LastIssue last) {
    return eligible.nextFrom(last.place + 1);
  }
};

struct GreedyOldest {
  static uint32_t choose(const Eligible& eligible, LastIssue last) {
    return canGoOn(eligible, last) ? last.place : eligible.oldest();
  }
};

struct GreedyYoungest {
  static uint32_t choose(const Eligible& eligible, LastIssue last) {
    return canGoOn(eligible, last) ? last.place : eligible.youngest();
  }
};

/// Round-robin within a group of warps while any of them can issue, then on to the next group.
class TwoLevel {
 public:
  explicit TwoLevel(const arch::Gpu& gpu) : size_(gpu.timing.issue.activeSet) {}

  uint32_t choose(const Eligible& eligible, LastIssue last) {
    const uint32_t next = eligible.nextFrom(last.place + 1);
    const uint32_t place = next / size_ == group_ ? next : eligible.nextFrom(group_ * size_);
    group_ = place / size_;
    return place;
  }

 private:
  uint32_t size_;
  uint32_t group_ = 0;
};

/// The same warp until it stalls or yields; then the oldest block that can issue, and its warps in turn.
struct OldestBlock {
  static uint32_t choose(const Eligible& eligible, LastIssue last) {
    const uint32_t oldest = eligible.oldest();
    const uint32_t next = eligible.nextFrom(last.place + 1);
    // Arithmetic, since the host could not predict a branch.
    const uint32_t inTurn =
        oldest + (next - oldest) * static_cast<uint32_t>(eligible.blockOf(next) == eligible.blockOf(oldest));

    return inTurn + (last.place - inTurn) * static_cast<uint32_t>(canGoOn(eligible, last));
  }
};

}  // namespace

SchedulerFactory schedulerFor(arch::Policy policy) {
  switch (policy) {
    case arch::Policy::LooseRoundRobin:
      return schedulerWith<LooseRoundRobin>();
    case arch::Policy::GreedyOldest:
      return schedulerWith<GreedyOldest>();
    case arch::Policy::GreedyYoungest:
      return schedulerWith<GreedyYoungest>();
    case arch::Policy::TwoLevel:
      return schedulerWith<TwoLevel>();
    case arch::Policy::OldestBlock:
      break;
  }
  return schedulerWith<OldestBlock>();
}

}  // namespace warpsim::sim
