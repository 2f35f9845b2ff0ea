// The issue loop. It is a template over the scheduling policy, so a policy from outside the library costs no
// more than one from inside.
#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <type_traits>
#include <vector>

#include <warpsim/base/error.hpp>
#include <warpsim/sim/issue.hpp>
#include <warpsim/sim/replay.hpp>

namespace warpsim::sim {

/// What a scheduler did last.
struct LastIssue {
  uint32_t place;  ///< Of that warp, or Eligible::kNone if it has exited.
  bool yielded;    ///< Its instruction asked that another warp go next.
};

/// Chooses among the eligible warps, of which there is at least one, and returns its place. Each scheduler
/// has a policy object of its own, made from the GPU if it has such a constructor.
template <class Policy>
concept SchedulingPolicy = requires(Policy policy, const Eligible& eligible, LastIssue last) {
  { policy.choose(eligible, last) } -> std::convertible_to<uint32_t>;
};

/// The warp schedulers of one SM.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  /// Issues what can be issued in the cycles from `begin` to before `end`.
  virtual void advance(Sm& sm, Cycle begin, Cycle end) = 0;
};

template <SchedulingPolicy Policy>
class PolicyScheduler final : public Scheduler {
 public:
  explicit PolicyScheduler(const arch::Gpu& gpu) : interval_(gpu.timing.issue.interval) {
    for (uint32_t i = 0; i < gpu.timing.issue.schedulers; ++i) {
      if constexpr (!std::is_aggregate_v<Policy> && std::constructible_from<Policy, const arch::Gpu&>) {
        policies_.emplace_back(gpu);
      } else {
        policies_.emplace_back();
      }
    }
  }

  /// Time goes in slices of about a trip to shared memory, the quickest way in which an SM's schedulers
  /// interact.
  void advance(Sm& sm, Cycle begin, Cycle end) override {
    constexpr Cycle kSlice = 32;
    const std::span<Partition> partitions = sm.partitions();
    masks_.resize(partitions[0].queue.groups());
    while (true) {
      Cycle next = kNever;
      for (const Partition& partition : partitions) next = std::min(next, partition.next);
      if (next >= end) return sm.setNextIssue(next);
      next = std::max(next, begin);
      sm.beginSlice(next);
      if (masks_.size() == 1) {
        issueSlice<true>(sm, next, std::min(end, next + kSlice));
      } else {
        issueSlice<false>(sm, next, std::min(end, next + kSlice));
      }
    }
  }

 private:
  static constexpr size_t kMostSchedulers = 64;  ///< A bit each.

  /// In each round every scheduler chooses, and then every one issues: a choice is a long chain of steps that
  /// wait for each other, and the host overlaps those of different schedulers.
  template <bool kOneGroup>
  void issueSlice(Sm& sm, Cycle begin, Cycle end) {
    const std::span<Partition> partitions = sm.partitions();
    uint64_t busy = 0;
    for (size_t i = 0; i < partitions.size(); ++i) {
      Partition& partition = partitions[i];
      busy |= static_cast<uint64_t>(partition.next < end) << i;
      if (end - partition.queue.base() >= ReadyQueue::kReach) partition.rebase(begin);
      partition.now = std::max(partition.now, begin);
    }
    uint64_t passedOver = 0;
    std::array<Choice, kMostSchedulers> choices;
    while (busy != 0) {
      size_t chosen = 0;
      for (uint64_t left = busy; left != 0; left &= left - 1) {
        const auto i = static_cast<size_t>(std::countr_zero(left));
        if (choose<kOneGroup>(partitions[i], policies_[i], end, choices[chosen], passedOver)) {
          ++chosen;
        } else {
          busy ^= uint64_t{1} << i;
        }
      }
      for (const Choice& choice : std::span(choices.data(), chosen))
        issue(sm, choice, interval_, kOneGroup ? 1 : masks_.size());
    }
    sm.launch().passedOver += passedOver;
  }

  /// False if the scheduler has nothing to issue before `end`.
  template <bool kOneGroup>
  [[gnu::always_inline]] bool choose(Partition& partition, Policy& policy, Cycle end, Choice& choice,
                                     uint64_t& passedOver) {
    const ReadyQueue& queue = partition.queue;
    uint32_t onlyMask = 0;
    const std::span<uint32_t> masks = kOneGroup ? std::span(&onlyMask, 1) : std::span(masks_);
    const ReadyQueue::Offset offset =
        queue.next(static_cast<ReadyQueue::Offset>(partition.now - queue.base()), masks);
    const Cycle cycle = queue.base() + offset;
    if (cycle >= end) {
      partition.next = offset < ReadyQueue::kFar ? cycle : std::max(partition.now, partition.earliestIssue());
      return false;
    }
    const Eligible eligible(masks, queue.blocks());
    const uint32_t place = policy.choose(eligible, LastIssue{partition.lastPlace, partition.lastYielded});
    if (!eligible.has(place)) [[unlikely]] {
      refuseChoice(place);
    }
    passedOver += eligible.count() - 1;
    Warp* warp = queue.warpAt(place);
    __builtin_prefetch(warp->operands + warp->op->site);
    choice = {&partition, warp, warp->op, cycle, place, offset};
    return true;
  }

  [[noreturn]] static void refuseChoice(uint32_t place) {
    fail("the scheduling policy chose place {}, where no warp is eligible", place);
  }

  Cycle interval_;
  std::vector<Policy> policies_;
  std::vector<uint32_t> masks_;
};

template <SchedulingPolicy Policy>
SchedulerFactory schedulerWith() {
  return [](const arch::Gpu& gpu) { return std::make_unique<PolicyScheduler<Policy>>(gpu); };
}

}  // namespace warpsim::sim
