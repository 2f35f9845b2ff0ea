#include <warpsim/validation/replayed.hpp>

#include <algorithm>
#include <atomic>

#include <warpsim/base/error.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/traces/accelsim/losses.hpp>

namespace warpsim::validation {
namespace {

class InputReplay {
 public:
  InputReplay(const Input& input, const Scenario& scenario, const ReplayOptions& options)
      : input_(input), scenario_(scenario), options_(options) {
    if (options.l2 == L2Start::Carried) carriedL2_ = sim::makeL2Contents(scenario.gpu);
    // Launches side by side waste less than threads within one, so those only get the cores that are left.
    const unsigned jobs = options.jobs == 0 ? availableCores() : options.jobs;
    launchesAtOnce_ =
        carriedL2_ ? 1 : static_cast<unsigned>(std::clamp<size_t>(input.launches.size(), 1, jobs));
    jobsOfEach_ = jobsOfEach(launchesAtOnce_, jobs);
  }

  unsigned launchesAtOnce() const { return launchesAtOnce_; }

  ReplayedLaunch replayOrFail(size_t position) {
    const InputLaunch& launch = input_.launches[position];
    ReplayedLaunch replayed{.shape = scenario_.launch.applyTo(launch.info.shape),
                            .notes = launch.info.approximations};
    replayed.notes.insert(replayed.notes.end(), launch.notes.begin(), launch.notes.end());
    try {
      traces::Trace trace = launch.open();
      // Only the opened trace knows an import's clusters.
      trace.shape = replayed.shape = scenario_.launch.applyTo(trace.shape);
      traces::accelsim::GapWatch gaps(launch.info, trace);
      const sim::Result result = replay(position, gaps.trace());
      gaps.report(replayed.notes);
      replayed.simulated = simulatedFigures(scenario_.gpu, trace.shape, result, options_.seed);
      replayed.notes.insert(replayed.notes.end(), result.notes.begin(), result.notes.end());
      if (options_.inspect) options_.inspect(position, trace, result);
    } catch (const Error& error) {
      replayed.simulated.reset();
      replayed.failure = error.what();
    }
    if (options_.finished) options_.finished(position, replayed);
    return replayed;
  }

 private:
  sim::Result replay(size_t position, const traces::Trace& trace) {
    sim::Options options{.scheduler = options_.scheduler,
                         .l2 = carriedL2_,
                         .useControlBits = options_.useControlBits,
                         .jobs = jobsOfEach_};
    const bool twice = options_.l2 == L2Start::Warm;
    // A launch's size is unknown until it is opened, so each is an equal part of the whole.
    const double steps = static_cast<double>(std::max<uint64_t>(trace.warpInstructions, 1)) *
                         static_cast<double>(input_.launches.size() * (twice ? 2 : 1));
    if (options_.progress) {
      options.progress = [&](uint64_t instructions) {
        options_.progress(done_ += static_cast<double>(instructions) / steps);
      };
    }
    if (twice) {
      options.l2 = sim::makeL2Contents(scenario_.gpu);
      sim::replay(scenario_.gpu, trace, options);
    }
    options.profileInstructions = options_.profileInstructions;
    if (options_.observers) options.observers = options_.observers(position);
    return sim::replay(scenario_.gpu, trace, options);
  }

  const Input& input_;
  const Scenario& scenario_;
  const ReplayOptions& options_;
  std::shared_ptr<sim::L2Contents> carriedL2_;
  unsigned launchesAtOnce_;
  unsigned jobsOfEach_;
  std::atomic<double> done_ = 0;
};

}  // namespace

std::vector<ReplayedLaunch> replayAll(const Input& input, const Scenario& scenario,
                                      const ReplayOptions& options) {
  InputReplay replay(input, scenario, options);
  return parallelMap(input.launches.size(), replay.launchesAtOnce(),
                     [&](size_t position) { return replay.replayOrFail(position); });
}

std::optional<Figures> simulatedTotal(const Input& input, const std::vector<ReplayedLaunch>& replayed) {
  FigureTotals totals;
  for (size_t i = 0; i < replayed.size(); ++i) {
    if (!replayed[i].simulated) return std::nullopt;
    totals.add(*replayed[i].simulated, input.launches[i].weight);
  }
  return totals.total();
}

std::optional<Figures> measuredTotal(const Input& input) {
  FigureTotals totals;
  for (const InputLaunch& launch : input.launches) {
    const std::optional<Figures> figures = measuredTotal(launch);
    if (!figures) return std::nullopt;
    totals.add(*figures);
  }
  return totals.total();
}

std::optional<Figures> measuredTotal(const InputLaunch& launch) {
  if (!launch.measured) return std::nullopt;
  FigureTotals totals;
  totals.add(measuredFigures(*launch.measured));
  for (const MeasuredLaunch& repeat : launch.measuredRepeats) totals.add(measuredFigures(repeat));
  return totals.total();
}

}  // namespace warpsim::validation
