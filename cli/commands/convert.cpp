#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <functional>
#include <mutex>

#include <warpsim/base/files.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/cli/progress_bar.hpp>
#include <warpsim/cli/views/format/json.hpp>
#include <warpsim/cli/views/format/text.hpp>
#include <warpsim/traces/accelsim/exporter.hpp>
#include <warpsim/traces/accelsim/importer.hpp>
#include <warpsim/traces/capture_folder.hpp>
#include <warpsim/traces/trace_writer.hpp>
#include <warpsim/validation/input.hpp>

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using validation::Input;
using validation::InputLaunch;

/// A new folder that is emptied again unless it is kept, so that a failed conversion can be run anew.
class OutputFolder {
 public:
  explicit OutputFolder(fs::path path) : path_(std::move(path)), created_(!fs::exists(path_)) {
    createFolder(path_);
    if (!fs::is_empty(path_))
      fail("{} is not empty: name another folder, or remove this one", path_.string());
  }
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder() {
    if (kept_) return;
    std::error_code leftBehind;
    for (const auto& entry : fs::directory_iterator(path_, leftBehind))
      fs::remove_all(entry.path(), leftBehind);
    if (created_) fs::remove(path_, leftBehind);
  }

  void keep() { kept_ = true; }

 private:
  fs::path path_;
  bool created_;
  bool kept_ = false;
};

void forEachLaunch(const Input& input, unsigned jobs, const std::function<void(const InputLaunch&)>& work) {
  ProgressBar bar("converting");
  std::atomic<size_t> done = 0;
  parallelFor(input.launches.size(), jobs, [&](size_t position) {
    work(input.launches[position]);
    bar.show(static_cast<double>(++done) / static_cast<double>(input.launches.size()));
  });
}

traces::LaunchInfo save(const InputLaunch& launch, const fs::path& path, traces::ProgramPlace place) {
  if (!traces::isAccelSimInput(launch.source)) {
    traces::saveTrace(launch, path, place);
    return launch.info;
  }
  traces::TraceWriter writer(path, place);  // Straight to the file, in bounded memory.
  return traces::importAccelSimKernel(launch.source, writer).info;
}

void writeTraceFile(const Input& input, const fs::path& path) {
  if (input.launches.size() > 1) {
    fail("a trace file holds one launch, and {} has {}: name a folder, or select one with --launch",
         input.path.string(), input.launches.size());
  }
  if (fs::exists(path)) fail("{} exists: name another file, or remove this one", path.string());
  save(input.launches.front(), path, traces::ProgramPlace::Embedded);
}

void writeCapture(const Input& input, const fs::path& folder, unsigned jobs) {
  OutputFolder output(folder);
  traces::ManifestWriter manifest(folder);
  std::mutex manifestMutex;
  forEachLaunch(input, jobs, [&](const InputLaunch& launch) {
    const traces::LaunchInfo info =
        save(launch, manifest.tracePath(launch.index), traces::ProgramPlace::Beside);
    // Listed at once, so that Ctrl-C leaves a capture of the finished launches.
    const std::lock_guard lock(manifestMutex);
    manifest.addLaunch(launch.index, info);
    for (uint64_t copy = 1; copy < launch.weight; ++copy) manifest.addRepeat(launch.index);
  });
  manifest.finish();
  output.keep();
}

void writeAccelSim(const Input& input, const fs::path& folder, unsigned jobs, std::optional<uint32_t> sass) {
  OutputFolder output(folder);
  std::atomic<uint32_t> tooNew = 0;
  forEachLaunch(input, jobs, [&](const InputLaunch& launch) {
    const uint32_t architecture = traces::exportAccelSimKernel(launch, folder, {launch.index + 1, sass});
    if (architecture > traces::kNewestOfAccelSim1) tooNew = architecture;
  });
  std::vector<uint64_t> ids;
  for (const InputLaunch& launch : input.launches) ids.push_back(launch.index + 1);
  traces::writeAccelSimList(folder, ids);
  output.keep();
  if (tooNew != 0) {
    printNotice(fmt::format("Accel-Sim 1.x does not read sm_{} code; for that version, add --sass 80",
                            tooNew.load()));
  }
  if (std::ranges::any_of(input.launches, [](const InputLaunch& launch) { return launch.weight > 1; })) {
    printNotice("Accel-Sim's format has no weights: a launch that stands for many is listed once");
  }
}

uint64_t bytesAt(const fs::path& path) {
  if (!fs::is_directory(path)) return fs::file_size(path);
  uint64_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(path))
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  return bytes;
}

int convert(const Arguments& arguments) {
  const bool toAccelSim = arguments.text("to") == "accelsim";
  const std::optional<uint32_t> sass = arguments.count("sass", 10, 9999);
  if (sass && !toAccelSim) failUsage("--sass goes with --to accelsim");
  const Input input = validation::openInput(arguments.operands.front(), selectionOf(arguments));
  for (const std::string& note : input.notes) printNotice(note);
  if (!input.settings.empty())
    printNotice("a trace holds no changes to its GPU: give the description's with --set");
  const fs::path output = *arguments.text("output");
  if (toAccelSim) {
    writeAccelSim(input, output, jobsOf(arguments), sass);
  } else if (output.extension() == ".wst") {
    writeTraceFile(input, output);
  } else {
    writeCapture(input, output, jobsOf(arguments));
  }

  const size_t launches = input.launches.size();
  const uint64_t bytes = bytesAt(output);
  if (arguments.has("json")) {
    printText(
        jsonDocument().set("output", output.string()).set("launches", launches).set("bytes", bytes).text());
  } else {
    print("Wrote {} {} to {} ({}).\n", grouped(static_cast<double>(launches)),
          launches == 1 ? "launch" : "launches", printable(output.string()),
          bytesText(static_cast<double>(bytes)));
  }
  return 0;
}

}  // namespace

Command convertCommand() {
  return {
      .name = "convert",
      .summary = "turn Accel-Sim's traces into warpsim's, and back",
      .description =
          "INPUT is anything that 'warpsim run' takes. OUT becomes a capture folder without counters, or one "
          "trace file if its name ends in .wst, or with --to accelsim a folder with kernelslist.g and a text "
          "file for each launch. Nothing is overwritten.",
      .operands = {"INPUT", 1, 1},
      .options =
          {{.name = "output",
            .value = "OUT",
            .help = "a new folder or file",
            .letter = 'o',
            .required = true},
           {"to", "warpsim|accelsim", "the format to write; by default, warpsim's"},
           {"sass", "N",
            "label the code as sm_N; with 80, which Accel-Sim 1.x needs for Ada and Hopper code, newer "
            "opcodes become their nearest older ones"},
           kKernelOption,
           kLaunchOption,
           kJobsOption},
      .examples = {{"warpsim convert traces/kernelslist.g -o run1",
                    "Pack Accel-Sim's traces, for fast replays."},
                   {"warpsim convert run1 -o traces --to accelsim --sass 80",
                    "Hand an H100 capture to Accel-Sim 1.x."}},
      .run = convert,
  };
}

}  // namespace warpsim::cli
