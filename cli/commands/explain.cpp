#include <algorithm>
#include <iterator>
#include <utility>

#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/cli/progress_bar.hpp>
#include <warpsim/cli/replay_options.hpp>
#include <warpsim/cli/views/explain/explain_report.hpp>
#include <warpsim/cli/views/explain/pictures.hpp>
#include <warpsim/cli/views/kernel_json.hpp>
#include <warpsim/validation/explain/explain.hpp>

namespace warpsim::cli {
namespace {

using validation::Explanation;
using validation::Profile;

void addTo(ExplainReport& report, Json input, const std::vector<std::string>& notes,
           std::vector<Explanation> explanations) {
  report.inputs.push_back(std::move(input));
  report.notes.insert(report.notes.end(), notes.begin(), notes.end());
  std::ranges::move(explanations, std::back_inserter(report.explanations));
}

void addTraces(ExplainReport& report, const Arguments& arguments, const std::string& path) {
  const validation::Input input = inputOf(arguments, path);
  validation::ReplayOptions options = replayOptionsOf(arguments);
  ProgressBar bar("replaying");
  options.progress = [&](double share) { bar.show(share); };
  addTo(report, inputJson(input), input.notes, explainTraces(input, scenarioOf(arguments, input), options));
}

void addProfile(ExplainReport& report, const Arguments& arguments, const Profile& profile) {
  ProgressBar bar("explaining");
  const validation::ProfileOptions options{arguments.text(kGpuOption.name), settingsOf(arguments),
                                           selectionOf(arguments), jobsOf(arguments),
                                           [&](double share) { bar.show(share); }};
  Json input;
  input.set("path", profile.source).set("hash", hashText(profile.hash)).set("form", profile.form);
  if (!profile.notes.empty()) input.set("notes", profile.notes);
  addTo(report, std::move(input), profile.notes, explainProfile(profile, options));
}

ExplainReport reportOn(const Arguments& arguments) {
  ExplainReport report;
  std::vector<Profile> profiles;
  for (const std::string& path : arguments.operands) {
    if (path != "-" && validation::holdsTraces(path)) {
      addTraces(report, arguments, path);
    } else {
      profiles.push_back(validation::readProfile(path));
    }
  }
  if (report.inputs.empty() && arguments.has(kCountersOption.name)) {
    failUsage("--counters goes with a trace; give a second profiler's file as another INPUT");
  }
  for (const Profile& profile : joinProfiles(std::move(profiles))) addProfile(report, arguments, profile);
  return report;
}

void refuseToOverwriteInputs(const Arguments& arguments) {
  for (const char* option : {"html", "dot", "svg", "timeline"}) {
    const auto output = arguments.text(option);
    for (const std::string& input : arguments.operands) {
      std::error_code missing;
      if (output && std::filesystem::equivalent(*output, input, missing))
        failUsage("--{} would overwrite the input {}", option, input);
    }
  }
}

void writePictures(const Arguments& arguments, const std::vector<Explanation>& explanations) {
  if (const auto path = arguments.text("html"))
    writeFile(*path, explanationPage(explanations, jobsOf(arguments)));
  if (const auto path = arguments.text("dot")) writeFile(*path, explanationDot(explanations));
  if (const auto path = arguments.text("svg")) writeFile(*path, explanationSvg(explanations));
  if (const auto path = arguments.text("timeline"))
    writeFile(*path, explanationTimeline(explanations, jobsOf(arguments)));
}

int explain(const Arguments& arguments) {
  refuseToOverwriteInputs(arguments);
  const ExplainReport report = reportOn(arguments);
  printText(arguments.has("json") ? explainJson(report)
                                  : explainText(report, arguments.has("details"), outputColumns()));
  writePictures(arguments, report.explanations);
  // A launch that failed under a profiler is a finding about the file; one that fails to replay is a failure
  // here.
  int status = 0;
  for (const Explanation& one : report.explanations) {
    if (one.failure.empty() || !one.hash) continue;
    printNotice(fmt::format("launch {}: {}", one.launch, one.failure));
    status = 1;
  }
  return status;
}

}  // namespace

Command explainCommand() {
  return {
      .name = "explain",
      .summary = "say why occupancy reads what it does, whether it matters, and what to change",
      .description =
          "INPUT is a profiler's file, or anything that 'run' replays. Profilers' files are Nsight Compute's "
          "reports, text "
          "and CSV, nvprof's text and CSV, Nsight Systems' kernel trace, and the PyTorch profiler's JSON; - "
          "reads one from "
          "standard input. nvprof's metrics and its GPU trace are joined when both are given.\n"
          "The step from theoretical to achieved occupancy is split into causes that add up to it. From a "
          "trace they are "
          "simulated; from a profile they are inferred, and --gpu and --set say what it was taken on.",
      .operands = {"INPUT...", 1, Operands::kAny},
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
                    "Join nvprof's counters with its GPU trace."}},
      .run = explain,
  };
}

}  // namespace warpsim::cli
