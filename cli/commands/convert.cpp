#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include <warpsim/base/files.hpp>
#include <warpsim/base/new_file.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/cli/progress_bar.hpp>
#include <warpsim/report/format/json.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/traces/accelsim/exporter.hpp>
#include <warpsim/traces/accelsim/importer.hpp>
#include <warpsim/traces/format/capture_folder.hpp>
#include <warpsim/traces/format/trace_writer.hpp>
#include <warpsim/validation/carried_gpu.hpp>
#include <warpsim/validation/input.hpp>

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using validation::Input;
using validation::InputLaunch;

/// An export's folder holds a file of this name until the export is complete.
constexpr const char* kExportClaim = "kernelslist.g.partial";

/// A folder that one conversion has to itself. It is emptied again unless it is kept, so that a failed
/// conversion can be run anew.
class OutputFolder {
 public:
  /// `claim` creates the first file, and must fail if it exists, so that of two conversions at once only one
  /// goes on. `release` removes that file.
  OutputFolder(fs::path path, const std::function<void()>& claim, const std::function<void()>& release)
      : path_(std::move(path)), created_(!fs::exists(path_)) {
    createFolder(path_);
    if (!fs::is_empty(path_)) refuse();
    claim();
    // A conversion to the other format starts with another file.
    if (std::distance(fs::directory_iterator(path_), {}) == 1) return;
    release();
    refuse();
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
  [[noreturn]] void refuse() const {
    fail("{} is not empty: name another folder, or remove this one", path_.string());
  }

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

/// `carriedGpu`, unless it is empty, takes the place of the GPU's name in the file.
void save(traces::Launch launch, const std::string& carriedGpu, const fs::path& path,
          traces::ProgramPlace place) {
  if (traces::isAccelSimInput(launch.source)) {
    traces::TraceWriter writer(path, place);  // Straight to the file, in bounded memory.
    traces::importAccelSimKernel(launch.source, writer);
    return;
  }
  if (!carriedGpu.empty()) launch.info.gpu = carriedGpu;
  traces::saveTrace(launch, path, place);
}

std::string carriedGpuOf(const Input& input) {
  return validation::needsCarriedGpu(input) ? validation::carriedGpuText(input) : "";
}

void writeTraceFile(const Input& input, const fs::path& path) {
  if (input.launches.size() > 1) {
    fail("a trace file holds one launch, and {} has {}: name a folder, or select one with --launch",
         input.path.string(), input.launches.size());
  }
  NewFile file(path);
  save(input.launches.front(), carriedGpuOf(input), file.draft(), traces::ProgramPlace::Embedded);
  file.publish();
}

void writeCapture(const Input& input, const fs::path& folder, unsigned jobs) {
  const std::string carriedGpu = carriedGpuOf(input);
  std::optional<traces::ManifestWriter> manifest;
  OutputFolder output(
      folder, [&] { manifest.emplace(folder); }, [&] { manifest->discard(); });
  std::mutex manifestMutex;
  forEachLaunch(input, jobs, [&](const InputLaunch& launch) {
    save(launch, carriedGpu, manifest->tracePath(launch.index), traces::ProgramPlace::Beside);
    // Listed at once, so that Ctrl-C leaves a capture of the finished launches.
    const std::lock_guard lock(manifestMutex);
    manifest->addCopy(launch);
  });
  manifest->finishCopyOf(input.path);
  output.keep();
}

/// Each sentence once, with the first launch that it is about and the number of the others.
std::vector<std::string> notesOn(const std::map<std::string, std::set<uint64_t>>& launchesByLoss) {
  std::vector<std::string> notes;
  for (const auto& [loss, launches] : launchesByLoss) {
    notes.push_back(fmt::format("Launch {}{}: {}", *launches.begin(),
                                launches.size() > 1 ? fmt::format(" and {} more", launches.size() - 1) : "",
                                loss));
  }
  return notes;
}

/// Returns what the text cannot hold.
std::vector<std::string> writeAccelSim(const Input& input, const fs::path& folder, unsigned jobs,
                                       std::optional<uint32_t> sass) {
  const fs::path claim = folder / kExportClaim;
  const auto release = [&] { fs::remove(claim); };
  OutputFolder output(
      folder, [&] { const LineLog created(claim); }, release);
  const std::string gpu = validation::hasCustomGpu(input) ? "a GPU with parameters of its own" : input.gpu;
  std::mutex mutex;
  uint32_t newest = 0;
  std::map<std::string, std::set<uint64_t>> launchesByLoss;
  forEachLaunch(input, jobs, [&](const InputLaunch& launch) {
    const auto exported = traces::exportAccelSimKernel(launch, folder, {launch.index + 1, sass, gpu});
    const std::lock_guard lock(mutex);
    newest = std::max(newest, exported.architecture);
    for (const std::string& loss : exported.losses) launchesByLoss[loss].insert(launch.index);
  });
  std::vector<uint64_t> ids;
  for (const InputLaunch& launch : input.launches) ids.push_back(launch.index + 1);
  traces::writeAccelSimList(folder, ids);
  release();
  output.keep();
  if (newest > traces::kNewestOfAccelSim1)
    printNotice(
        fmt::format("Accel-Sim 1.x does not read sm_{} code; for that version, add --sass 80", newest));
  return notesOn(launchesByLoss);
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
  Input input = validation::openInput(arguments.operands.front(), selectionOf(arguments));
  dropOrder(input, "what is written");
  for (const std::string& note : input.notes) printNotice(note);
  const fs::path output = *arguments.text("output");
  std::vector<std::string> losses;
  if (toAccelSim) {
    losses = writeAccelSim(input, output, jobsOf(arguments), sass);
  } else if (output.extension() == ".wst") {
    writeTraceFile(input, output);
  } else {
    writeCapture(input, output, jobsOf(arguments));
  }
  for (const std::string& loss : losses) printNotice(loss);

  const size_t launches = input.launches.size();
  const uint64_t bytes = bytesAt(output);
  if (arguments.has("json")) {
    report::Json json =
        report::jsonDocument().set("output", output.string()).set("launches", launches).set("bytes", bytes);
    if (!losses.empty()) json.set("notes", losses);
    printText(json.text());
  } else {
    print("Wrote {} {} to {} ({}).\n", grouped(static_cast<double>(launches)),
          launches == 1 ? "launch" : "launches", report::printable(output.string()),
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
