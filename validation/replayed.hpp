// Replays an input's launches, on all cores.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <warpsim/sim/replay.hpp>
#include <warpsim/validation/figures.hpp>
#include <warpsim/validation/input.hpp>
#include <warpsim/validation/scenario.hpp>

namespace warpsim::validation {

/// What L2 holds when a launch starts.
enum class L2Start : uint8_t {
  Cold,
  Warm,     ///< What a first replay of the same launch leaves.
  Carried,  ///< What the launches before it left; they then replay one after another.
};

/// What is kept of a replay: little, so that ten thousand fit in memory.
struct ReplayedLaunch {
  Shape shape;                       ///< After the scenario's changes.
  std::optional<Figures> simulated;  ///< Unset if it failed.
  std::string failure;
  std::vector<std::string> notes;  ///< What the trace or the replay approximated.
};

struct ReplayOptions {
  unsigned jobs = 0;  ///< 0: all cores. The results are the same for any number.
  L2Start l2 = L2Start::Cold;
  bool useControlBits = true;
  bool profileInstructions = false;  ///< For `inspect`.
  uint64_t seed = 0;
  sim::SchedulerFactory scheduler;
  /// Asked for each launch, from any thread. They watch the replay that counts, not one that warms L2.
  std::function<std::vector<sim::Observer*>(size_t position)> observers;
  /// Called from any thread, with the share of the work that is done.
  std::function<void(double share)> progress;
  /// Sees each launch's whole result, from any thread, before it is dropped. `position` is in
  /// Input::launches.
  std::function<void(size_t position, const traces::Trace&, const sim::Result&)> inspect;
  /// Gets each launch's result as soon as it is there, failed or not, from any thread.
  std::function<void(size_t position, const ReplayedLaunch&)> finished;
};

/// One result for each of input.launches. A launch that fails keeps its reason, and the others go on.
std::vector<ReplayedLaunch> replayAll(const Input& input, const Scenario& scenario,
                                      const ReplayOptions& options = {});

/// Weighted by the launches that each stands for. Unset if any launch failed.
std::optional<Figures> simulatedTotal(const Input& input, const std::vector<ReplayedLaunch>& replayed);
/// The sum of every measured launch, repeats included. Unset if any launch lacks counters.
std::optional<Figures> measuredTotal(const Input& input);
std::optional<Figures> measuredTotal(const InputLaunch& launch);

}  // namespace warpsim::validation
