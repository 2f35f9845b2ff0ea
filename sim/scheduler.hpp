// The issue loop. It is a template over the scheduling policy, so a policy from outside the library costs no
// more than one from inside.
#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <type_traits>
#include <vector>

#include <warpsim/base/error.hpp>
#include <warpsim/sim/replay.hpp>
#include <warpsim/sim/sm/issue.hpp>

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

  void advance(Sm& sm, Cycle begin, Cycle end) override {
    const std::span<SubPartition> subPartitions = sm.subPartitions();
    masks_.resize(subPartitions[0].queue.groups());
    const bool usual = masks_.size() == 1 && !sm.countsByInstruction();
    while (true) {
      Cycle next = kNever;
      for (const SubPartition& subPartition : subPartitions) next = std::min(next, subPartition.next);
      if (next >= end) return sm.setNextIssue(next);
      next = std::max(next, begin);
      sm.beginStep(next);
      if (usual) {
        issueStep<true>(sm, next, std::min(end, endOfStep(next)));
      } else {
        issueStep<false>(sm, next, std::min(end, endOfStep(next)));
      }
    }
  }

 private:
  static constexpr size_t kMostSchedulers = 64;

  /// In each round every scheduler chooses, and then every one issues: a choice is a long chain of steps that
  /// wait for each other, and the host overlaps those of different schedulers. `kUsual` is for at most 16
  /// warps a scheduler, of one kernel whose stalls are counted only in total.
  template <bool kUsual>
  void issueStep(Sm& sm, Cycle begin, Cycle end) {
    const std::span<SubPartition> subPartitions = sm.subPartitions();
    // One for each scheduler that may still issue in this step.
    std::array<Choice, kMostSchedulers> choices;
    Choice* last = choices.data();
    for (SubPartition& subPartition : subPartitions) {
      last->subPartition = &subPartition;
      last += subPartition.next < end ? 1 : 0;
      if (end - subPartition.queue.base() >= ReadyQueue::kReach) subPartition.rebase(begin);
      subPartition.now = std::max(subPartition.now, begin);
    }
    PassedOver passedOver;
    while (last != choices.data()) {
      Choice* next = choices.data();
      for (const Choice* former = next; former != last; ++former) {
        SubPartition& subPartition = *former->subPartition;
        Policy& policy = policies_[static_cast<size_t>(&subPartition - subPartitions.data())];
        if (choose<kUsual>(subPartition, policy, end, *next, passedOver)) ++next;
      }
      last = next;
      for (const Choice* choice = choices.data(); choice != last; ++choice)
        issue(sm, *choice, interval_, kUsual ? 1 : masks_.size());
    }
    if (kUsual) sm.countPassedOver(passedOver);
  }

  /// False if the scheduler has nothing to issue before `end`.
  template <bool kUsual>
  [[gnu::always_inline]] bool choose(SubPartition& subPartition, Policy& policy, Cycle end, Choice& choice,
                                     PassedOver& passedOver) {
    const ReadyQueue& queue = subPartition.queue;
    uint32_t onlyMask = 0;
    const std::span<uint32_t> masks = kUsual ? std::span(&onlyMask, 1) : std::span(masks_);
    const ReadyQueue::Offset offset =
        queue.next(static_cast<ReadyQueue::Offset>(subPartition.now - queue.base()), masks);
    const Cycle cycle = queue.base() + offset;
    if (cycle >= end) {
      subPartition.next =
          offset < ReadyQueue::kFar ? cycle : std::max(subPartition.now, subPartition.earliestIssue());
      return false;
    }
    const Eligible eligible(masks, queue.blocks());
    const uint32_t place =
        policy.choose(eligible, LastIssue{subPartition.lastPlace, subPartition.lastYielded});
    if (!eligible.has(place)) [[unlikely]] {
      refuseChoice(place);
    }
    if constexpr (kUsual) {
      const uint32_t others = onlyMask ^ 1U << place;
      passedOver.all += static_cast<uint32_t>(std::popcount(others));
      passedOver.forMemory += static_cast<uint32_t>(std::popcount(others & queue.placesFor(kMemoryUnit)));
    } else {
      Sm::countPassedOver(queue, eligible, place);
    }
    Warp* warp = queue.warpAt(place);
    choice = {&subPartition, warp, warp->op, cycle, place, offset};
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
