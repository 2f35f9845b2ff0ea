#include <algorithm>
#include <iterator>
#include <utility>

#include <warpsim/base/hash.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/option_hints.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/cli/outputs.hpp>
#include <warpsim/cli/progress_bar.hpp>
#include <warpsim/cli/replay_options.hpp>
#include <warpsim/cli/typed_figures.hpp>
#include <warpsim/explain/explain.hpp>
#include <warpsim/report/explain/explain_report.hpp>
#include <warpsim/report/explain/pictures.hpp>
#include <warpsim/report/kernel_json.hpp>
#include <warpsim/validation/caveats.hpp>

namespace warpsim::cli {
namespace {

using explain::Explanation;
using validation::Profile;

/// Says with which options the user supplies what the input lacks.
void addOptionHints(Explanation& explanation) {
  for (std::string& line : explanation.missing) line = withOptionHints(std::move(line));
  std::ranges::transform(explanation.lackingFigures, std::back_inserter(explanation.missing), optionsToAdd);
}

void addTo(report::ExplainReport& report, report::Json input, const std::vector<std::string>& notes,
           std::vector<Explanation> explanations) {
  report.inputs.push_back(std::move(input));
  report.notes.insert(report.notes.end(), notes.begin(), notes.end());
  std::ranges::for_each(explanations, addOptionHints);
  std::ranges::move(explanations, std::back_inserter(report.explanations));
}

void addTraces(report::ExplainReport& report, const Arguments& arguments, const std::string& path,
               report::Recordings& recordings) {
  validation::Input input = inputOf(arguments, path);
  dropOrder(input, "an explanation");
  validation::ReplayOptions options = replayOptionsOf(arguments);
  const size_t launches = input.launches.size();
  if (arguments.operands.size() == 1 && launches <= explain::kMostDetailed) {
    // All of them will be pictured, so the first replay can record them.
    options.observers = [&](size_t position) { return recordings.recordersOf(position, launches); };
  }
  ProgressBar bar("replaying");
  options.progress = [&](double share) { bar.show(share); };
  const validation::Scenario scenario = scenarioOf(arguments, input);
  std::ranges::move(unlikeCountersCaveats(input, scenario, validation::L2Start::Cold),
                    std::back_inserter(input.notes));
  if (auto caveat = droppedSettingsCaveat(input, arguments.text(kGpuOption.name)))
    input.notes.push_back(std::move(*caveat));
  addTo(report, report::inputJson(input), input.notes, explain::explainTraces(input, scenario, options));
}

void addProfile(report::ExplainReport& report, const Arguments& arguments, const Profile& profile) {
  ProgressBar bar("explaining");
  const explain::ProfileOptions options{arguments.text(kGpuOption.name), settingsOf(arguments),
                                        selectionOf(arguments), jobsOf(arguments),
                                        [&](double share) { bar.show(share); }};
  report::Json input;
  input.set("path", profile.source).set("hash", hashText(profile.hash)).set("form", profile.form);
  if (!profile.notes.empty()) input.set("notes", profile.notes);
  addTo(report, std::move(input), profile.notes, explainProfile(profile, options));
}

report::ExplainReport reportOn(const Arguments& arguments, report::Recordings& recordings) {
  report::ExplainReport report;
  std::vector<Profile> profiles;
  if (std::optional<Profile> typed = typedProfile(arguments)) profiles.push_back(std::move(*typed));
  for (const std::string& path : arguments.operands) {
    if (path != "-" && validation::holdsTraces(path)) {
      addTraces(report, arguments, path, recordings);
    } else {
      profiles.push_back(validation::readProfile(path));
    }
  }
  if (report.inputs.empty() && arguments.has(kCountersOption.name)) {
    failUsage("--counters goes with a trace; give a second profiler's file as another INPUT");
  }
  for (const Profile& profile : joinProfiles(std::move(profiles))) addProfile(report, arguments, profile);
  ProgressBar bar("trying changes");
  replayChanges(report.explanations, jobsOf(arguments), [&](double share) { bar.show(share); });
  return report;
}

bool writePictures(const Arguments& arguments, const report::ExplainReport& report,
                   report::Recordings& recordings) {
  const std::vector<Explanation>& explanations = report.explanations;
  {
    ProgressBar bar("drawing");
    recordings.complete(explanations, jobsOf(arguments), [&](double share) { bar.show(share); });
  }
  return writeOutputs(
      arguments, {{"html", [&] { return report::explanationPage(explanations, recordings, report.notes); }},
                  {"dot", [&] { return report::explanationDot(explanations); }},
                  {"svg", [&] { return report::explanationSvg(explanations); }},
                  {"timeline", [&] { return report::explanationTimeline(explanations, recordings); }}});
}

int explain(const Arguments& arguments) {
  checkOutputs(arguments, {"html", "dot", "svg", "timeline"});
  if (arguments.has("svg")) report::requireGraphviz();
  report::Recordings recordings({.page = arguments.has("html"), .perfetto = arguments.has("timeline")});
  const report::ExplainReport report = reportOn(arguments, recordings);
  int status = writePictures(arguments, report, recordings) ? 0 : 1;
  if (arguments.has("json")) {
    report::writeExplainJson(report, printText);
  } else {
    printText(report::explainText(report, arguments.has("details"), outputColumns()));
  }

  // A launch that failed under a profiler is a finding about the file; one that fails to replay is a failure
  // here.

  for (const Explanation& one : report.explanations) {
    if (one.failure.empty() || !one.hash) continue;
    printNotice(fmt::format("launch {}: {}", one.launch, one.failure));
    status = 1;
  }
  return status;
}

}  // namespace

Command explainCommand() {
  Command command{
      .name = "explain",
      .summary = "say why occupancy reads what it does, whether it matters, and what to change",
      .description =
          "INPUT is a profiler's file, or anything that 'run' replays. Profilers' files are Nsight Compute's "
          "reports, text and CSV; Nsight Systems' reports, SQLite exports and kernel trace; nvprof's text "
          "and "
          "CSV; the log of CUDA_PROFILE=1; and the PyTorch profiler's JSON. - reads one from standard input. "
          "nvprof's metrics and its GPU trace are joined when both are given.\n"
          "The step from theoretical to achieved occupancy is split into causes that add up to it. From a "
          "trace they are simulated; from a profile they are inferred, and --gpu and --set say what it was "
          "taken on.\n"
          "With no INPUT, --achieved and the options after it give the figures that you have.",
      .operands = {"[INPUT]...", 0, Operands::kAny},
      .options = {kGpuOption,
                  kSetOption,
                  kKernelOption,
                  kLaunchOption,
                  kCountersOption,
                  {"details", "", "print every launch, with all of its findings and hot instructions"},
                  {"html", "FILE", "write a page with the pictures, which works offline"},
                  {"dot", "FILE", "write the causal graph and the control flow, for Graphviz"},
                  {"svg", "FILE", "draw those graphs; needs Graphviz's dot"},
                  {"timeline", "FILE", "write blocks and warps over time, for Perfetto"},
                  kSeedOption,
                  kNoControlBitsOption,
                  kJobsOption},
      .examples = {{"warpsim explain report.ncu-rep", "Explain the launches of an Nsight Compute report."},
                   {"ncu ./app | warpsim explain -", "Profile a program and explain it in one step."},
                   {"warpsim explain run1 --kernel softmax --html why.html",
                    "Explain a captured kernel, with pictures."},
                   {"warpsim explain metrics.csv trace.csv --gpu p100",
                    "Join nvprof's counters with its GPU trace."},
                   {"warpsim explain --theoretical 100 --achieved 70", "Ask what follows from two figures."}},
      .run = explain,
  };
  command.options.insert(command.options.end(), kFigureOptions.begin(), kFigureOptions.end());
  return command;
}

}  // namespace warpsim::cli
