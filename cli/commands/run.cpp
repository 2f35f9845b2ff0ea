#include <algorithm>

#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/cli/replay_options.hpp>
#include <warpsim/cli/replay_watch.hpp>
#include <warpsim/report/run_report.hpp>
#include <warpsim/validation/caveats.hpp>

namespace warpsim::cli {
namespace {

using validation::Scenario;

/// Those of --definition and then those that the input asks for, each with --set applied to it.
std::vector<arch::CounterDefinition> namedDefinitions(const Arguments& arguments,
                                                      const report::RunReport& report) {
  std::vector<std::string> names = arguments.texts(kDefinitionOption.name);
  names.insert(names.end(), report.input.definitions.begin(), report.input.definitions.end());
  std::vector<arch::CounterDefinition> definitions;
  for (const std::string& name : names) {
    Scenario scenario = report.scenario;
    scenario.gpu.counter = arch::loadDefinition(name);
    for (const validation::Setting& setting : report.settings) {
      if (setting.key.starts_with("counter.")) scenario.set(setting);
    }
    arch::checkGpu(scenario.gpu);
    definitions.push_back(scenario.gpu.counter);
  }
  return definitions;
}

void printReport(report::RunReport& report, const Arguments& arguments) {
  report.notes = unlikeCountersCaveats(report.input, report.scenario, report.options.l2);
  if (auto caveat = evidenceCaveat(report.scenario)) report.notes.push_back(std::move(*caveat));
  if (auto caveat = droppedSettingsCaveat(report.input, arguments.text(kGpuOption.name)))
    report.notes.push_back(std::move(*caveat));
  const auto recorded = validation::recordedGpu(report.input);
  for (const validation::InputLaunch& launch : report.input.launches)
    report.caveats.push_back(whatIfCaveats(recorded, launch.info.shape, report.scenario));
  const bool details = arguments.has("details") ||
                       std::ranges::any_of(report.readings, &std::optional<report::Readings>::has_value);
  printText(arguments.has("json") ? report::runJson(report)
                                  : report::runText(report, details, outputColumns()));
}

/// Reads nothing of the launches that other threads are still replaying.
report::RunReport finishedPartOf(const report::RunReport& report, const std::vector<size_t>& positions) {
  report::RunReport part{report.input, report.scenario, report.settings, report.options};
  part.interrupted = true;
  part.input.launches.clear();
  for (const size_t position : positions) {
    part.input.launches.push_back(report.input.launches[position]);
    part.replayed.push_back(report.replayed[position]);
    part.bindings.push_back(report.bindings[position]);
    part.readings.push_back(report.readings[position]);
  }
  return part;
}

void replayInto(report::RunReport& report, const Arguments& arguments) {
  const std::vector<arch::CounterDefinition> definitions = namedDefinitions(arguments, report);
  if (arguments.has(kDefinitionOption.name)) report.scenario.gpu.counter = definitions.front();

  const size_t launches = report.input.launches.size();
  report.replayed.resize(launches);
  report.bindings.resize(launches);
  report.readings.resize(launches);
  ReplayWatch watch(launches, [&](const std::vector<size_t>& positions) {
    report::RunReport part = finishedPartOf(report, positions);
    printReport(part, arguments);
  });
  validation::ReplayOptions options = report.options;
  const double parts = report.input.order.empty() ? 1 : 2;  // The launches alone, and then together.
  options.progress = [&](double share) { watch.showProgress(share / parts); };
  options.finished = [&](size_t position, const validation::ReplayedLaunch& replayed) {
    report.replayed[position] = replayed;
    watch.markFinished(position);
  };
  const bool perSm = arguments.has("per-sm");
  const bool read = !definitions.empty() || perSm || arguments.has("warps");
  options.inspect = [&](size_t position, const traces::Trace& trace, const sim::Result& result) {
    const arch::Gpu& gpu = report.scenario.gpu;
    report.bindings[position] = validation::bindingOf(gpu, trace.shape, result);
    if (read)
      report.readings[position] =
          report::readingsOf(gpu, trace.shape, result, definitions, options.seed, perSm);
  };
  replayAll(report.input, report.scenario, options);
  if (report.input.order.empty()) return;
  options.progress = [&](double share) { watch.showProgress((1 + share) / parts); };
  report.program = replayProgram(report.input, report.scenario, options);
}

int run(const Arguments& arguments) {
  report::RunReport report{.settings = settingsOf(arguments), .options = replayOptionsOf(arguments)};
  report.input = inputOf(arguments, arguments.operands.front());
  report.scenario = scenarioOf(arguments, report.input);
  replayInto(report, arguments);
  printReport(report, arguments);
  int status = 0;
  for (size_t i = 0; i < report.replayed.size(); ++i) {
    if (report.replayed[i].simulated) continue;
    printNotice(fmt::format("launch {}: {}", report.input.launches[i].index, report.replayed[i].failure));
    status = 1;
  }
  if (report.program && !report.program->failure.empty()) {
    printNotice("the launches together: " + report.program->failure);
    status = 1;
  }
  return status;
}

}  // namespace

Command runCommand() {
  return {
      .name = "run",
      .summary = "replay kernels, and set their simulated counters beside the measured ones",
      .description =
          "INPUT is a capture folder, one trace, an Accel-Sim kernelslist.g or a kernel description. "
          "The GPU that the counters are from runs at the clocks that they show; any other, at those of its "
          "file. A description with streams, dependences, priorities or SM masks is also replayed as a "
          "whole.\n"
          "The simulated figures follow the first --definition, or else the GPU's usual profiler. "
          "A launch that fails is reported, the others still replay, and the exit status is 1.",
      .operands = {"INPUT", 1, 1},
      .options = {kGpuOption,
                  kSetOption,
                  kKernelOption,
                  kLaunchOption,
                  kCountersOption,
                  kDefinitionOption,
                  kSeedOption,
                  {"warps", "", "print the resident, active, eligible, issuing and draining warps too"},
                  {"per-sm", "", "print each SM's counters too"},
                  {"details", "", "print every launch in full, however many there are"},
                  kL2Option,
                  kNoControlBitsOption,
                  kJobsOption},
      .examples = {{"warpsim run run1", "Replay a capture on the GPU that it was taken on."},
                   {"warpsim run run1 --gpu h200 --set sm.max_warps=96",
                    "Replay it on a GPU that does not exist."},
                   {"warpsim run run1 --kernel softmax --set launch.shared=48K",
                    "See what more shared memory per block would cost one kernel."},
                   {"warpsim run run1 --definition ncu --definition nvprof",
                    "Read one replay as two profilers would."}},
      .run = run,
  };
}

}  // namespace warpsim::cli
