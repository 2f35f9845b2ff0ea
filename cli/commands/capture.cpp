#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <future>
#include <map>
#include <optional>

#include <warpsim/base/files.hpp>
#include <warpsim/base/quantities.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/foreground.hpp>
#include <warpsim/cli/installation.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/cli/progress_bar.hpp>
#include <warpsim/report/capture_report.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/traces/capture/collector.hpp>
#include <warpsim/traces/capture/repeated_input.hpp>
#include <warpsim/traces/capture/toolkit.hpp>
#include <warpsim/validation/counter_run.hpp>
#include <warpsim/validation/pairing.hpp>
#include <warpsim/validation/profiles/profile.hpp>

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kFailuresShown = 10;

validation::CounterOptions counterOptionsOf(const Arguments& arguments) {
  return {.kernelPattern = arguments.text("kernel").value_or(""),
          .withNccl = arguments.has("nccl"),
          .skip = arguments.count("skip").value_or(0),
          .count = arguments.count("count", 1),
          .fromStart = arguments.text("profile-from-start") != "off",
          .nvtxRange = arguments.text("nvtx"),
          .extraMetrics = arguments.texts("metrics"),
          .flushCaches = arguments.text("cache-control") != "none"};
}

/// All that the traced run needs is looked for first, so that nothing is missed after a long first run.
struct Tools {
  fs::path injection =
      findCompanion("libwarpsim_inject.so", "build warpsim where the CUDA Toolkit is installed");
  fs::path sanitizer = capture::findSanitizerLibrary();
  fs::path disassembler = capture::findDisassembler();
};

/// Nsight Compute takes long over each launch, and meanwhile the program's output is hidden.
ForegroundResult runShowingLaunches(validation::CounterRun& run, const Invocation& invocation) {
  constexpr std::chrono::milliseconds kInterval{250};
  ProgressBar progress("launches measured");
  std::future<ForegroundResult> result = std::async(std::launch::async, runInForeground, invocation);
  while (result.wait_for(kInterval) != std::future_status::ready)
    progress.showText(grouped(static_cast<double>(run.launchesSoFar())));
  return result.get();
}

class CaptureRun {
 public:
  explicit CaptureRun(const Arguments& arguments)
      : arguments_(arguments),
        options_(counterOptionsOf(arguments)),
        selection_(selectionOf(arguments)),
        folder_(arguments.text("output").value_or("")),
        program_(arguments.operands) {
    if (!findProgram(program_.front())) fail("cannot run {}: there is no such program", program_.front());
  }

  int list() {
    const Tools tools;
    const auto [summary, result] = trace(tools, nullptr, STDIN_FILENO);
    printText(arguments_.has("json") ? report::captureJson(summary).text() : report::kernelListText(summary));
    return result.status;
  }

  int measureOnly() {
    const std::optional<fs::path> ncu = capture::findCudaProgram("ncu");
    if (!ncu) fail("ncu (Nsight Compute) is not on PATH");
    if (fs::exists(countersPath()))
      fail("{} exists: name another folder, or remove this file", countersPath().string());
    createFolder(folder_);
    const validation::CounterRun run(*ncu, options_);
    const auto [status, signal] =
        runInForeground({.arguments = run.command(program_), .output = programOutput()});
    if (signal != 0) return interruptedCounters(signal);
    writeFile(countersPath(), run.table());
    printNotice(fmt::format("wrote {}", countersPath().string()));
    if (arguments_.has("json"))
      printText(report::jsonDocument().set("counters", countersPath().string()).text());
    return status;
  }

  int record() {
    const Tools tools;
    traces::ManifestWriter manifest(folder_);
    const std::optional<fs::path> ncu =
        arguments_.has("no-counters") ? std::nullopt : capture::findCudaProgram("ncu");
    std::optional<capture::RepeatedInput> input;
    if (ncu) {
      if (const int signal = measure(*ncu, input.emplace(STDIN_FILENO).restart())) {
        manifest.discard();
        return interruptedCounters(signal);
      }
    } else if (!arguments_.has("no-counters")) {
      noCounters("ncu (Nsight Compute) is not on PATH");
    }
    const auto [summary, result] = trace(tools, &manifest, input ? input->restart() : STDIN_FILENO);
    if (result.signal == 0 && summary.wholeManifest) manifest.finish();
    if (!counters_.empty()) checkPairing(summary);
    const bool whole = report(summary);
    if (result.signal != 0) printNotice("interrupted; the launches that had finished are kept");
    return result.status != 0 ? result.status : whole ? 0 : 1;
  }

 private:
  fs::path countersPath() const { return folder_ / traces::kCountersFileName; }
  /// With --json, standard output holds the document alone.
  int programOutput() const { return arguments_.has("json") ? STDERR_FILENO : STDOUT_FILENO; }

  void noCounters(std::string_view reason) const {
    printNotice(fmt::format(
        "no counters: {}. The traces are still made; 'warpsim capture --no-traces' adds counters later",
        reason));
  }

  /// The counters of some launches would look like those of all.
  static int interruptedCounters(int signal) {
    printNotice("interrupted while the counters were read; nothing is kept");
    return 128 + signal;
  }

  /// Gives the signal that interrupted it, or 0.
  int measure(const fs::path& ncu, int input) {
    printNotice(
        "the program runs twice: first silently under Nsight Compute, for the counters, and then traced");
    validation::CounterRun run(ncu, options_);
    const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
    const int signal =
        runShowingLaunches(run, {run.command(program_), {}, input, nowhere.number(), nowhere.number()})
            .signal;
    if (signal != 0) return signal;
    try {
      counters_ = run.table();
    } catch (const Error& error) {
      noCounters(error.what());
    }
    if (!counters_.empty()) writeFile(countersPath(), counters_);
    return 0;
  }

  std::pair<capture::CaptureSummary, ForegroundResult> trace(const Tools& tools,
                                                             traces::ManifestWriter* manifest, int input) {
    capture::Collector collector({[this](const std::string& name) { return selection_.contains(0, name); },
                                  options_.withNccl, options_.skip, options_.count, arguments_.has("unique")},
                                 manifest, tools.disassembler);
    std::map<std::string, std::string> environment{{"CUDA_INJECTION64_PATH", tools.injection},
                                                   {capture::kSanitizerVariable, tools.sanitizer},
                                                   {capture::kSocketVariable, collector.socketPath()}};
    if (!options_.fromStart) environment[capture::kAwaitProfilerVariable] = "1";
    if (options_.nvtxRange) {
      environment["NVTX_INJECTION64_PATH"] = tools.injection;
      environment[capture::kNvtxRangeVariable] = *options_.nvtxRange;
    }
    const ForegroundResult result = runInForeground({program_, environment, input, programOutput()});
    capture::CaptureSummary summary = collector.finish();
    for (const std::string& warning : summary.warnings) printNotice(warning);
    for (const std::string& note : summary.notes) printNotice(note);
    if (summary.selected.empty()) {
      printNotice(summary.processes == 0
                      ? "the program never started CUDA"
                      : "no launch was selected; --list without other options shows them all");
    }
    return {std::move(summary), result};
  }

  void checkPairing(const capture::CaptureSummary& summary) const {
    if (!summary.unordered.empty()) {
      printNotice(
          "some kernels were launched by several processes at once, in no fixed order, and so get no "
          "counters");
      writeFile(countersPath(), validation::trimCounterTable(counters_, summary.unordered));
    }
    try {
      const traces::Capture capture = traces::openCapture(folder_);
      const validation::Pairing pairing = validation::pairLaunches(
          capture.launches, validation::readProfile(countersPath()).launches, !capture.complete);
      if (!pairing.message.empty()) printNotice(pairing.message);
    } catch (const Error& error) {
      fs::remove(countersPath());
      noCounters(error.what());
    }
  }

  /// Gives false if a trace is missing.
  bool report(const capture::CaptureSummary& summary) const {
    size_t failures = 0;
    for (const capture::TracedLaunch& launch : summary.launches) {
      if (launch.error.empty() || ++failures > kFailuresShown) continue;
      printNotice(fmt::format("launch {} ({}) was not traced: {}", launch.number,
                              report::shortName(launch.info.name), launch.error));
    }
    printNotice(fmt::format("{}: {}", folder_.string(), report::captureTotalsText(summary)));
    if (arguments_.has("json"))
      printText(report::captureJson(summary).set("output", folder_.string()).text());
    return failures == 0 && summary.warnings.empty();
  }

  const Arguments& arguments_;
  validation::CounterOptions options_;
  validation::Selection selection_;
  fs::path folder_;
  std::vector<std::string> program_;
  std::string counters_;
};

int captureProgram(const Arguments& arguments) {
  if (!arguments.has("list") && !arguments.has("output"))
    failUsage("name the folder to write with -o, or pass --list");
  if (arguments.has("no-counters") && arguments.has("no-traces"))
    failUsage("--no-counters and --no-traces leave nothing to do");
  CaptureRun run(arguments);
  if (arguments.has("list")) return run.list();
  return arguments.has("no-traces") ? run.measureOnly() : run.record();
}

}  // namespace

Command captureCommand() {
  return {
      .name = "capture",
      .summary = "trace the kernels of any CUDA program, and read their counters",
      .description =
          "PROGRAM runs twice, with the same input: silently under Nsight Compute, and then traced. Its "
          "output and exit status pass through. It needs no recompiling, and its child processes are "
          "followed.\n"
          "Launches are filtered by profiler start and stop, NVTX range and name; then --skip and --count "
          "apply, and last --unique. A capture that is interrupted keeps the launches that had finished.",
      .operands = {"-- PROGRAM [ARGUMENT]...", 1, Operands::kAny},
      .options = {{"output", "DIR", "a new or empty folder", 'o'},
                  kKernelOption,
                  {"skip", "N", "leave out the first N launches that match"},
                  {"count", "N", "take at most N launches"},
                  {"profile-from-start", "on|off",
                   "with off, only launches between cudaProfilerStart and cudaProfilerStop"},
                  {"nvtx", "RANGE", "only launches inside the NVTX range of this name"},
                  {"unique", "",
                   "of launches whose traces show the same work, keep the first, weighted by their number"},
                  {"nccl", "", "take NCCL's kernels too, which may hang the program"},
                  {"list", "", "only print the kernels that would be selected"},
                  {"no-counters", "", "run once, without Nsight Compute"},
                  {"no-traces", "", "run once, and only write DIR/counters.csv"},
                  {.name = "metrics",
                   .value = "NAMES",
                   .help = "more of Nsight Compute's metrics, joined by commas; they may take more passes",
                   .repeats = true},
                  {"cache-control", "all|none",
                   "whether Nsight Compute empties the caches before each launch; by default, it does"}},
      .examples = {{"warpsim capture -o run1 -- ./app", "Trace every launch, with its counters."},
                   {"warpsim capture --list -- python train.py", "See what a program launches."},
                   {"warpsim capture -o step --profile-from-start off --unique -- python train.py",
                    "Trace the launches between the profiler's start and stop, and merge repeats."}},
      .run = captureProgram,
  };
}

}  // namespace warpsim::cli
