#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/base/quantities.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/cli/outputs.hpp>
#include <warpsim/cli/progress_bar.hpp>
#include <warpsim/cli/replay_options.hpp>
#include <warpsim/cli/signals.hpp>
#include <warpsim/report/sweep/sweep_report.hpp>
#include <warpsim/validation/sweep/slurm.hpp>

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using namespace validation;

constexpr uint64_t kUsualArrayTasks = 100;  // Well within Slurm's default MaxArraySize of 1,001.

/// Several GPUs, in one --gpu or in many, are an axis.
std::vector<std::string> gpusOf(const Arguments& arguments) {
  std::vector<std::string> gpus;
  for (const std::string& given : arguments.texts("gpu")) {
    const auto named = fs::is_regular_file(given) ? std::vector{given} : parseAxis("gpu=" + given).values;
    gpus.insert(gpus.end(), named.begin(), named.end());
  }
  return gpus;
}

struct Points {
  std::vector<SweepAxis> axes;
  std::vector<PointSettings> settings;
};

Points pointsOf(const Arguments& arguments) try {
  std::vector<SweepAxis> axes;
  if (const auto gpus = gpusOf(arguments); gpus.size() > 1) axes.push_back({std::string(kGpuKey), gpus});
  for (const std::string& text : arguments.texts("axis")) axes.push_back(parseAxis(text));
  if (axes.empty() != arguments.has("sensitivity")) {
    fail("give either --sensitivity, or what to vary: --axis KEY=V1,V2,... or several GPUs");
  }
  return {axes, axes.empty() ? sensitivityPoints() : productOf(axes)};
} catch (const Error& error) {
  throw UsageError(error.what());
}

/// Among several GPUs, the first is the baseline unless another is named.
PointSettings baselineOf(const Arguments& arguments, const std::vector<SweepAxis>& axes) {
  PointSettings baseline = settingsOf(arguments, "baseline");
  const auto gpus = std::ranges::find(axes, kGpuKey, &SweepAxis::key);
  if (gpus != axes.end() && gpusOf(arguments).size() != 1 &&
      std::ranges::count(baseline, kGpuKey, &Setting::key) == 0) {
    baseline.push_back({gpus->key, gpus->values.front()});
  }
  return baseline;
}

SweepRequest requestOf(const Arguments& arguments, const Points& points, ProgressBar& bar) {
  SweepRequest request{.settings = settingsOf(arguments),
                       .baseline = baselineOf(arguments, points.axes),
                       .points = points.settings,
                       .replay = replayOptionsOf(arguments),
                       .build = hashBytes(readFile(ownExecutable(), UINT64_MAX))};
  if (const auto gpus = gpusOf(arguments); gpus.size() == 1) request.gpu = gpus.front();
  for (const std::string& path : arguments.operands)
    dropOrder(request.inputs.emplace_back(inputOf(arguments, path)), "a sweep");
  request.replay.progress = [&bar](double share) { bar.show(share); };
  return request;
}

/// Schedulers count their tasks from 0 or from 1, so shard N is shard 0.
Shard parseShard(const std::string& text) {
  const size_t slash = text.find('/');
  const auto index = parseCount(text.substr(0, slash));
  const uint64_t count = slash == std::string::npos ? 0 : parseCount(text.substr(slash + 1)).value_or(0);
  if (!index || count == 0 || *index > count) {
    failUsage("--shard takes I/N, with I from 0 to N-1 or from 1 to N, not '{}'", text);
  }
  return {*index % count, count};
}

void runOnSlurm(const Arguments& arguments, const SweepPlan& plan, const fs::path& state, ProgressBar& bar) {
  const auto jobs = static_cast<unsigned>(arguments.has("jobs") ? jobsOf(arguments) : 1);
  Submission submission{.command = {ownExecutable().string(), "sweep"},
                        .cpusPerTask = jobs,
                        .sbatchOptions = arguments.texts("sbatch"),
                        .notify =
                            [&](const std::string& message) {
                              bar.wipe();
                              printNotice(message);
                            },
                        .progress = [&](double share) { bar.show(share); }};
  for (const std::string& input : arguments.operands) submission.command.push_back(fs::absolute(input));
  for (const auto& [name, value] : arguments.options) {
    if (name != "state" && name != "jobs")
      submission.command.push_back("--" + name + (value.empty() ? "" : "=" + value));
  }
  submission.command.insert(submission.command.end(),
                            {fmt::format("--jobs={}", jobs), "--state=" + state.string(), "--array-task"});
  createFolder(state);
  const uint64_t tasks =
      std::min<uint64_t>(arguments.count("tasks", 1).value_or(kUsualArrayTasks), plan.baseline());
  runJobArray({state, plan.hash(), tasks}, submission);
}

int runArrayTask(const SweepPlan& plan, const fs::path& state, Shard shard) {
  shard.withBaseline = shard.index == 0;
  Journal journal(state);
  const SweepResults results = runSweep(plan, &journal, shard);
  JobArray{state, plan.hash(), shard.count}.markDone(shard.index);
  printNotice(fmt::format("replayed {} launches, and found {} done", results.replayed, results.resumed));
  return 0;
}

/// For a sweep that ends early. With nothing saved in it, its hidden folder would only be litter.
void sayHowToResume(const Arguments& arguments, const fs::path& state) {
  if (!arguments.has("state")) rmdir(state.c_str());
  std::error_code missing;
  if (fs::is_directory(state, missing) && !fs::is_empty(state, missing))
    printNotice(fmt::format("the same command resumes the sweep from {}", state.string()));
}

SweepResults runOrResume(const Arguments& arguments, const SweepPlan& plan, const fs::path& state,
                         const Shard& shard, ProgressBar& bar) try {
  const LastWords lastWords([&] {
    bar.close();
    sayHowToResume(arguments, state);
  });
  if (arguments.has("slurm")) runOnSlurm(arguments, plan, state, bar);
  if (!arguments.has("state") && !arguments.has("shard") && access(".", W_OK) != 0) {
    printNotice(
        "the current folder cannot be written, so this sweep could not be resumed; "
        "--state names another");
    return runSweep(plan);
  }
  Journal journal(state);
  return runSweep(plan, &journal, shard);
} catch (const Error&) {
  bar.close();
  sayHowToResume(arguments, state);
  throw;
}

/// Returns whether all files were written.
bool present(const Arguments& arguments, const report::SweepReport& report) {
  const bool written = writeOutputs(arguments, {{"csv", [&] { return report::sweepCsv(report); }},
                                                {"html", [&] { return report::sweepPage(report); }}});
  if (arguments.has("json")) {
    report::writeSweepJson(report, printText);
  } else {
    printText(report::sweepText(report, outputColumns()));
  }
  if (report.summary.unreadable) printNotice("some launches could not be read; their rows say why");
  return written;
}

void checkUsage(const Arguments& arguments) {
  if (arguments.has("slurm") && arguments.has("shard"))
    failUsage("--slurm makes its own shards; leave out --shard");
  if (!arguments.has("slurm") && (arguments.has("tasks") || arguments.has("sbatch")))
    failUsage("--tasks and --sbatch go with --slurm");
}

int sweep(const Arguments& arguments) {
  checkUsage(arguments);
  const Points points = pointsOf(arguments);
  const Shard shard = parseShard(arguments.text("shard").value_or("0/1"));
  ProgressBar bar("sweeping");
  const SweepPlan plan(requestOf(arguments, points, bar));
  const fs::path state = arguments.text("state").value_or(".warpsim-sweep-" + hashText(plan.hash()));
  if (const auto task = arguments.text("array-task")) return runArrayTask(plan, state, parseShard(*task));

  checkOutputs(arguments, {"csv", "html"});
  const SweepResults results = runOrResume(arguments, plan, state, shard, bar);
  bar.close();
  if (results.resumed > 0) {
    printNotice(fmt::format("took {} from {}, and replayed {}", counted(results.resumed, "result"),
                            state.string(), results.replayed));
  }
  report::SweepReport report{plan, results, summarise(plan, results), points.axes};
  if (report.axes.empty()) report.ranking = rankResources(report.summary);
  if (!present(arguments, report)) {
    sayHowToResume(arguments, state);
    return 1;
  }
  if (arguments.has("shard")) {
    printNotice(
        fmt::format("saved in {}; without --shard, the same command merges the shards", state.string()));
  } else if (!arguments.has("state")) {
    std::error_code leftBehind;
    fs::remove_all(state, leftBehind);
  }
  return report.summary.unreadable ? 1 : 0;
}

}  // namespace

Command sweepCommand() {
  return {
      .name = "sweep",
      .summary = "replay on many hypothetical GPUs, and compare them",
      .description =
          "Replays every launch of the inputs at every combination of the axes' values, "
          "and prints each point's time, its speed-up over the baseline, its occupancy "
          "and the cause that binds there. A point that cannot run is a row with the reason.\n"
          "Results are saved as they come: "
          "the same command resumes an interrupted sweep, or merges its shards.",
      .operands = {"INPUT...", 1, Operands::kAny},
      .options = {{.name = "axis",
                   .value = "KEY=VALUES",
                   .help =
                       "a key of --set, and V1,V2,... or START:STOP:STEP; 2x is twice the GPU's own value",
                   .repeats = true},
                  {.name = "gpu",
                   .value = "NAME|FILE,...",
                   .help = "the GPU to start from, by default each input's own; several are an axis",
                   .repeats = true},
                  kSetOption,
                  {"sensitivity", "", "in place of axes, halve and double each main resource, and rank them"},
                  {.name = "baseline",
                   .value = "KEY=VALUE",
                   .help =
                       "compare with this setting, or gpu=NAME, in place of the unchanged or the first GPU",
                   .repeats = true},
                  {"csv", "FILE", "write a row for each launch at each point"},
                  {"html", "FILE", "write a page with curves and heat maps"},
                  kKernelOption,
                  kLaunchOption,
                  kL2Option,
                  kNoControlBitsOption,
                  kSeedOption,
                  kJobsOption,
                  {"state", "DIR",
                   "keep the results here; by default they are in a hidden folder until the sweep ends"},
                  {"shard", "I/N", "run only every Nth point, from point I"},
                  {"slurm", "", "run as a Slurm job array, wait for it and merge the results"},
                  {"tasks", "N", "the array's tasks; by default one per point, up to 100"},
                  {.name = "sbatch",
                   .value = "OPTION",
                   .help = "pass this on to sbatch, as in --sbatch=--partition=cpu",
                   .repeats = true},
                  {.name = "array-task", .value = "I/N", .hidden = true}},
      .examples =
          {{"warpsim sweep run1 --axis sm.registers=1x,2x --axis sm.max_warps=32:128:16 --html sweep.html",
            "Plot register files against warp slots."},
           {"warpsim sweep run1 run2 --gpu h100,h200,b200", "Compare products over two captures."},
           {"warpsim sweep run1 --sensitivity", "Find the resource that matters most."},
           {"warpsim sweep run1 --axis chip.sms=16:256:8 --slurm --csv sms.csv", "Run on a cluster."}},
      .run = sweep,
  };
}

}  // namespace warpsim::cli
