#include <filesystem>

#include <warpsim/base/files.hpp>
#include <warpsim/base/new_file.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/calibrate/calibration.hpp>
#include <warpsim/calibrate/run_probes.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/installation.hpp>
#include <warpsim/report/format/json.hpp>
#include <warpsim/report/format/table.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::cli {
namespace {

using namespace calibrate;
namespace fs = std::filesystem;

bool isSameFile(const fs::path& one, const fs::path& other) {
  std::error_code missing;
  return one == other || fs::equivalent(one, other, missing);
}

/// Opened before the work, so that a path that cannot be written wastes none. Only --force replaces a file.
class OutputFile {
 public:
  OutputFile(const fs::path& path, const Arguments& arguments) {
    if (!arguments.has("force") && fs::is_regular_file(path))
      fail("{} exists; choose another name, or replace it with --force", path.string());
    if (!arguments.has("force") && !fs::exists(path)) new_.emplace(path);
    file_.emplace(new_ ? new_->draft() : path);
  }

  void write(std::string_view bytes) {
    file_->write(bytes);
    file_->commit();
    if (new_) new_->publish();
  }

 private:
  std::optional<NewFile> new_;
  std::optional<AtomicFile> file_;
};

/// The measurements are saved before they are analysed, so that no fault there can waste the run.
Measurements measure(const fs::path& saved, const Arguments& arguments) {
  OutputFile file(saved, arguments);
  const fs::path probes =
      findCompanion("warpsim-probes", "build warpsim where the CUDA Toolkit is installed");
  const ProbeRun run = runProbes(probes, findProgram("ncu"));
  file.write(run.measurements);
  if (!run.whyNoCounters.empty())
    printNotice("the probes that need counters did not run: " + run.whyNoCounters);
  return Measurements(run.measurements, saved.string());
}

/// A file's path must still lead to it from the new file's folder.
std::optional<std::string> baseOf(const Arguments& arguments) {
  const std::optional<std::string> base = arguments.text("inherits");
  if (!base) return base;
  arch::loadGpu(*base);
  if (arch::findGpuName(*base) || !fs::is_regular_file(*base)) return base;
  if (isSameFile(*base, *arguments.text("output"))) failUsage("--output and --inherits name the same file");
  return fs::absolute(*base).string();
}

std::string jsonOf(const Calibration& calibration, const fs::path& output, const fs::path& saved) {
  report::Json parameters = report::Json::array();
  for (const ProbedValue& finding : calibration.findings.all()) {
    report::Json entry;
    entry.set("key", finding.key).set("measured", !finding.value.empty()).set("note", finding.note);
    parameters.push(entry.set("value", arch::parameterText(calibration.findings.gpu(), finding.key)));
  }
  return report::jsonDocument()
      .set("device", calibration.device)
      .set("inherits", calibration.inherits)
      .set("file", output.string())
      .set("measurements", saved.string())
      .set("parameters", parameters)
      .text();
}

std::string textOf(const Calibration& calibration, const fs::path& output, const fs::path& saved) {
  report::Table unclear{{"<no clear answer for", "<because"}};
  for (const ProbedValue& finding : calibration.findings.all())
    if (finding.value.empty()) unclear.add({finding.key, finding.note});
  const size_t probed = calibration.findings.all().size();
  std::string text = fmt::format("{}: measured {} of {} parameters; the rest come from {}.\n",
                                 report::printable(calibration.device), probed - unclear.rows.size(), probed,
                                 report::printable(calibration.inherits));
  if (!unclear.rows.empty()) text += '\n' + unclear.text("  ") + '\n';
  return text + fmt::format("Wrote {} from the measurements in {}.\n", report::printable(output.string()),
                            report::printable(saved.string()));
}

int runCalibrate(const Arguments& arguments) {
  const fs::path output = *arguments.text("output");
  const std::optional<std::string> from = arguments.text("from");
  const fs::path saved = from ? fs::path(*from) : fs::path(output).replace_extension(".jsonl");
  if (isSameFile(saved, output))
    failUsage("the GPU file and the measurements would both be {}", output.string());
  if (!from && fs::is_other(output))
    failUsage("the measurements are saved beside the GPU file, so {} cannot be it", output.string());
  const std::optional<std::string> base = baseOf(arguments);

  OutputFile file(output, arguments);
  const Calibration calibration = calibrationOf(
      from ? Measurements(readFile(saved, kMostMeasurementBytes), *from) : measure(saved, arguments), base);
  file.write(calibrationFileText(calibration));
  printText(arguments.has("json") ? jsonOf(calibration, output, saved) : textOf(calibration, output, saved));
  return 0;
}

}  // namespace

Command calibrateCommand() {
  return {
      .name = "calibrate",
      .summary = "measure this machine's GPU and write its GPU file",
      .description =
          "Runs small probe kernels on CUDA device 0 (choose it with CUDA_VISIBLE_DEVICES), which should be "
          "otherwise idle, and turns what they measure into parameters. It needs compute capability 8.0 or "
          "later, and "
          "Nsight Compute for the probes that read counters. A parameter whose probe gives no clear answer "
          "is listed, and keeps its documented value.\n"
          "The raw measurements are saved beside the GPU file, with the ending .jsonl.",
      .options = {{.name = "output",
                   .value = "FILE",
                   .help = "the GPU file to write",
                   .letter = 'o',
                   .required = true},
                  {"from", "FILE", "analyse saved measurements; this needs no GPU"},
                  {"inherits", "NAME|FILE",
                   "where unmeasured parameters come from; by default, the GPU's documented figures"},
                  {"force", "", "replace files that exist"}},
      .examples = {{"warpsim calibrate -o mine.yaml", "Measure the GPU, for use with --gpu mine.yaml."},
                   {"warpsim calibrate --from mine.jsonl -o again.yaml",
                    "Analyse the same measurements again."}},
      .run = runCalibrate,
  };
}

}  // namespace warpsim::cli
