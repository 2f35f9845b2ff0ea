#include <warpsim/validation/sweep/point_replay.hpp>

#include <utility>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/base/error.hpp>
#include <warpsim/validation/binding.hpp>
#include <warpsim/validation/causes.hpp>

namespace warpsim::validation {
namespace {

/// The same launches. One that cannot fit fails before its trace is loaded, and one whose trace fails is
/// marked.
Input guarded(Input input, const Scenario& scenario, std::vector<SweepOutcome>& outcomes) {
  for (size_t position = 0; position < input.launches.size(); ++position) {
    InputLaunch& launch = input.launches[position];
    launch.open = [&, position, open = launch.open, shape = scenario.launch.applyTo(launch.info.shape)] {
      arch::capacityFor(scenario.gpu, shape);
      outcomes[position].unreadable = true;
      traces::Trace trace = open();
      outcomes[position].unreadable = false;
      return trace;
    };
  }
  return input;
}

}  // namespace

std::vector<SweepOutcome> replayPoint(const Input& input, const Scenario& scenario, ReplayOptions options) {
  try {
    arch::checkGpu(scenario.gpu);
  } catch (const Error& error) {
    return {input.launches.size(), SweepOutcome{.failure = error.what()}};
  }
  std::vector<SweepOutcome> outcomes(input.launches.size());
  std::vector<sim::SlotLedger> ledgers(outcomes.size());
  options.observers = [&](size_t position) { return std::vector<sim::Observer*>{&ledgers[position]}; };
  options.inspect = [&](size_t position, const traces::Trace& trace, const sim::Result& result) {
    SweepOutcome& outcome = outcomes[position];
    const arch::Occupancy occupancy = arch::calculateOccupancy(scenario.gpu, trace.shape);
    outcome.theoreticalPct = occupancy.theoreticalPct;
    const sim::SlotSums sums = std::exchange(ledgers[position], {}).sums();
    outcome.causes = rankedCauses(simulatedPoints(scenario.gpu, trace.shape, result, sums, options.seed),
                                  Basis::Simulated, false);
    outcome.boundBy = bindingOf(scenario.gpu, trace.shape, result).id;
  };
  std::vector<ReplayedLaunch> replayed = replayAll(guarded(input, scenario, outcomes), scenario, options);
  for (size_t position = 0; position < outcomes.size(); ++position) {
    outcomes[position].simulated = replayed[position].simulated;
    outcomes[position].failure = std::move(replayed[position].failure);
    outcomes[position].notes = std::move(replayed[position].notes);
  }
  return outcomes;
}

}  // namespace warpsim::validation
