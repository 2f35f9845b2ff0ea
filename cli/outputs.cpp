#include <warpsim/cli/outputs.hpp>

#include <filesystem>
#include <map>
#include <vector>

#include <warpsim/base/files.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/options.hpp>
#include <warpsim/traces/format/capture_folder.hpp>
#include <warpsim/validation/comparison.hpp>

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> inputsOf(const Arguments& arguments) {
  std::vector<std::string> inputs = arguments.operands;
  for (const auto& [name, value] : arguments.options) {
    if (name == kGpuOption.name || name == kCountersOption.name || name == kDefinitionOption.name)
      inputs.push_back(value);
  }
  return inputs;
}

bool belongsToCapture(const fs::path& file) {
  return traces::isCaptureFolder(file.parent_path()) &&
         (file.extension() == ".wst" || file.extension() == ".jsonl" ||
          validation::isCountersFileName(file.filename().string()));
}

}  // namespace

void checkOutputs(const Arguments& arguments, std::initializer_list<std::string_view> options) {
  std::map<fs::path, std::string_view> writers;
  for (const std::string_view option : options) {
    const auto given = arguments.text(option);
    std::error_code missing;
    if (!given || fs::is_other(*given, missing)) continue;  // A pipe's reader would take a trial for the end.
    if (*given == "-") failUsage("--{} takes a file; for standard output, name /dev/stdout", option);
    for (const std::string& input : inputsOf(arguments)) {
      if (fs::equivalent(*given, input, missing))
        failUsage("--{} would overwrite the input {}", option, input);
    }
    const AtomicFile trial(*given);
    const fs::path file = fs::weakly_canonical(fs::absolute(*given));
    if (belongsToCapture(file))
      failUsage("--{} would overwrite {}, which is part of a capture", option, *given);
    if (const auto [other, isNew] = writers.emplace(file, option); !isNew)
      failUsage("--{} and --{} name the same file, {}", other->second, option, *given);
  }
}

bool writeOutputs(const Arguments& arguments, std::initializer_list<Output> outputs) {
  bool written = true;
  for (const Output& output : outputs) {
    try {
      if (const auto path = arguments.text(output.option)) writeFile(*path, output.content());
    } catch (const Error& error) {
      printNotice(error.what());
      written = false;
    }
  }
  return written;
}

}  // namespace warpsim::cli
