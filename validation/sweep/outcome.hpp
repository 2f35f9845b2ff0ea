// What a sweep keeps of one launch at one point.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <warpsim/validation/causes.hpp>
#include <warpsim/validation/figures.hpp>

namespace warpsim::validation {

struct SweepOutcome {
  std::optional<Figures> simulated;  ///< Unset if it failed.
  std::string failure;
  bool unreadable = false;  ///< The failure is the trace's, and not the point's.
  double theoreticalPct = 0;
  std::string boundBy;        ///< Binding::id.
  std::vector<Cause> causes;  ///< From theoretical to achieved occupancy, largest first.
  std::vector<std::string> notes;
};

/// Points that come to the same GPU share their outcomes.
using SharedOutcome = std::shared_ptr<const SweepOutcome>;
/// By input, and by position in Input::launches. Empty for a point that another shard runs.
using PointOutcomes = std::vector<std::vector<SharedOutcome>>;

}  // namespace warpsim::validation
