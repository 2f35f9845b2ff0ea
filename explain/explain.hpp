// Explains the launches of a capture or of a profile.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <warpsim/explain/explanation.hpp>
#include <warpsim/validation/profiles/profile.hpp>
#include <warpsim/validation/replayed.hpp>

namespace warpsim::explain {

/// One explanation for each of input.launches; a launch whose replay fails has a `failure`. The causes add up
/// to the measured occupancy where the scenario is the one that was measured, and otherwise to the simulated
/// one.
std::vector<Explanation> explainTraces(const validation::Input& input, const validation::Scenario& scenario,
                                       validation::ReplayOptions options = {});

/// Tests each replayable advice by replaying the trace with that change: the advice gets the replay's
/// figures, or is dropped. A launch with `exceedsCeiling` is also replayed without early release.
/// Explanations without a trace stay as they are.
void replayChanges(std::vector<Explanation>& explanations, unsigned jobs = 0,
                   const std::function<void(double share)>& progress = {});

/// The `form` of a Profile whose figures a user typed, and no profiler wrote.
inline constexpr std::string_view kTypedForm = "typed figures";

struct ProfileOptions {
  std::optional<std::string> gpu;  ///< The one that the profile was taken on; unset, the file decides.
  std::vector<validation::Setting> settings;
  validation::Selection selection;
  unsigned jobs = 0;  ///< 0: all cores. The results are the same for any number.
  std::function<void(double share)> progress;
};

/// One for each selected launch, in the file's order.
std::vector<Explanation> explainProfile(const validation::Profile& profile,
                                        const ProfileOptions& options = {});

}  // namespace warpsim::explain
