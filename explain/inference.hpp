// Infers the causes without a trace: it fits warp lifetimes to a profile's totals, and runs the dispatcher on
// them.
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
  CausePoints points;      ///< With the theoretical occupancy, they add up to `achievedPct`.
  double achievedPct = 0;  ///< The profile's, or the model's where the profile has none.
  /// The causes that could be the largest, if the totals allow several; the likeliest first.
  std::vector<CauseId> rivals;
  Miniature model;
  Lifetimes lifetimes;  ///< The fitted lifetimes that explain most of the loss.
};

/// Needs facts.hasCeiling and an achieved occupancy above 0. If work depends only on threadIdx, all blocks
/// are taken to be equal; if only on blockIdx, all warps of a block.
Inference inferFromCounters(const Facts& facts, WorkDependsOn workDependsOn = WorkDependsOn::Both);

/// Infers the causes of launches that have a duration and no counters. A timeline has thousands of each
/// kernel, so launches of one shape share a result where their times are within a percent. Safe to call from
/// several threads.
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
