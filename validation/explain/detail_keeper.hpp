// Bounds the memory of many explanations: only the longest launches keep what pictures need.
#pragma once

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include <warpsim/validation/explain/explanation.hpp>

namespace warpsim::validation {

class DetailKeeper {
 public:
  explicit DetailKeeper(std::vector<Explanation>& explanations) : explanations_(explanations) {}

  /// From any thread, once the explanation at this position is whole.
  void admit(size_t position) {
    if (explanations_.size() <= kMostDetailed) return;
    const std::lock_guard lock(mutex_);
    const auto rank = [&](size_t any) { return std::pair(-explanations_[any].totalNs(), any); };
    const auto isAlike = [&](size_t any) {
      return explanations_[any].kind() == explanations_[position].kind();
    };
    kept_.insert(std::ranges::upper_bound(kept_, rank(position), {}, rank), position);
    if (std::ranges::count_if(kept_, isAlike) > 1) {
      drop(std::find_if(kept_.rbegin(), kept_.rend(), isAlike).base() - 1);
    } else if (kept_.size() > kMostDetailed) {
      drop(kept_.end() - 1);
    }
  }

 private:
  void drop(std::vector<size_t>::iterator kept) {
    Explanation& explanation = explanations_[*kept];
    explanation.program = nullptr;
    explanation.instructions = std::vector<sim::InstructionProfile>();
    explanation.watch = nullptr;
    kept_.erase(kept);
  }

  std::vector<Explanation>& explanations_;
  std::vector<size_t> kept_;  ///< Longest first.
  std::mutex mutex_;
};

}  // namespace warpsim::validation
