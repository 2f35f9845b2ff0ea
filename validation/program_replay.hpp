// Replays an input's launches together on one GPU, in the order that the input gives.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <warpsim/validation/replayed.hpp>

namespace warpsim::validation {

inline constexpr std::string_view kConcurrencyCaveat =
    "The launches' times together have not been scored against hardware: only launches that run alone have.";

struct LaunchSpan {
  double startNs = 0;  ///< From the first launch's start.
  double durationNs = 0;
};

struct ProgramReplay {
  std::vector<LaunchSpan> launches;  ///< In the order of Input::launches; empty if the replay failed.
  std::string failure;

  /// From the first launch's start to the last one's end.
  double spanNs() const;
  /// The time in which at least one launch runs.
  double busyNs() const;
  /// The sum of the launches' durations, which is more than busyNs() where they overlap.
  double kernelNs() const;
};

/// For an input that has an order. Of the options' callbacks, it calls only `progress`.
/// A fault, such as an SM that the GPU lacks, becomes the result's `failure`.
ProgramReplay replayProgram(const Input& input, const Scenario& scenario, const ReplayOptions& options = {});

}  // namespace warpsim::validation
