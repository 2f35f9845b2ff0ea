// Causes without a trace: warp lifetimes are fitted to a profile's totals, and dispatched.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include <warpsim/explain/lifetime_model.hpp>

namespace warpsim::explain {

struct Inference {
  validation::CausePoints points;  ///< With the theoretical occupancy, they add up to `achievedPct`.
  double achievedPct = 0;          ///< The profile's, or the model's where the profile has none.
  /// Causes that are the largest under some reading of the totals, if there are several; the likeliest first.
  std::vector<validation::CauseId> rivals;
  Miniature model;
  Lifetimes lifetimes;  ///< Of the reading that explains most.
};

/// Needs a ceiling and an achieved occupancy above 0. With the thread index as the decider all blocks do the
/// same work; with the block index, all warps of a block.
Inference inferFromCounters(const Facts& facts, Decider decider = Decider::Both);

/// For launches with a ceiling and a time, and no counters. A trace has thousands of each kernel, so those of
/// one shape share a model where their times are within a percent. For any number of threads.
class DurationInferences {
 public:
  const Inference& of(const Facts& facts);

 private:
  /// The GPU; blocks, threads, registers, shared memory, barriers, blocks per SM and per wave; the carve-out;
  /// the time.
  using Key = std::tuple<const arch::Gpu*, std::array<uint64_t, 7>, std::optional<double>, double>;

  std::map<Key, Inference> known_;
  std::mutex mutex_;
};

}  // namespace warpsim::explain
