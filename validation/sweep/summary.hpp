// A point's launches added up, and set against the baseline's.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <warpsim/validation/sweep/runner.hpp>

namespace warpsim::validation {

struct InputSummary {
  std::optional<double> durationNs;  ///< Unset if a launch failed.
  std::optional<double> speedup;
};

struct PointSummary {
  size_t point = 0;
  std::string failure;  ///< The first launch's that failed. The figures over all launches are then unset.
  std::optional<double> durationNs;
  std::optional<double> speedup;  ///< The baseline's time over this point's.
  /// Over the inputs, or where there is one, over its launches.
  std::optional<double> geomeanSpeedup;
  std::optional<double> theoreticalPct;  ///< Weighted by active cycles, as the achieved figure is.
  std::optional<double> achievedPct;
  std::string boundBy;  ///< The cause that binds for the most time.
  std::vector<InputSummary> inputs;
  std::vector<std::string> caveats;  ///< Of all launches, each once.
};

struct SweepSummary {
  PointSummary baseline;
  std::vector<PointSummary> points;   ///< Those that were run.
  std::vector<std::string> notes;     ///< What the traces or the replays approximated, each once.
  std::vector<std::string> evidence;  ///< Which GPUs were never checked, or run at unlike clocks.
  bool unreadable = false;            ///< Some trace was.
};

/// `results` must have the baseline.
SweepSummary summarise(const SweepPlan& plan, const SweepResults& results);

std::optional<double> durationOf(const SweepOutcome& outcome);
std::optional<double> speedupOf(std::optional<double> baselineNs, std::optional<double> durationNs);

}  // namespace warpsim::validation
