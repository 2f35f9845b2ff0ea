#include <warpsim/validation/input.hpp>

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/traces/accelsim/importer.hpp>
#include <warpsim/traces/capture_folder.hpp>
#include <warpsim/traces/file_layout.hpp>
#include <warpsim/traces/trace_reader.hpp>
#include <warpsim/validation/pairing.hpp>
#include <warpsim/validation/profiles/profile.hpp>

namespace warpsim::validation {
namespace {

namespace fs = std::filesystem;

bool endsInOneOf(const fs::path& path, std::initializer_list<const char*> extensions) {
  return std::ranges::any_of(extensions,
                             [&](const char* one) { return strcasecmp(path.extension().c_str(), one) == 0; });
}

bool isDescription(const fs::path& path) { return endsInOneOf(path, {".yaml", ".yml"}); }

bool isTraceFile(const fs::path& path) {
  if (!fs::is_regular_file(path)) return false;
  const InputFile file(path);
  return file.read(0, std::min<uint64_t>(file.size(), traces::kTraceMagic.size())) == traces::kTraceMagic;
}

[[noreturn]] void failOnFolder(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (traces::isCaptureFolder(entry))
      fail("{}: this folder holds captures; name one, such as {}", folder.string(), entry.path().string());
  }
  fail("{}: this folder is no capture, and has no kernelslist.g of Accel-Sim's", folder.string());
}

/// Any kind, in the form of a capture. What only a description has goes into `input`.
traces::Capture openAnyKind(const fs::path& path, Input& input) {
  if (!fs::exists(path)) fail("{}: no such file or folder", path.string());
  if (traces::isCaptureFolder(path)) return traces::openCapture(path);
  traces::Capture capture{.complete = true};
  if (traces::isAccelSimInput(path)) {
    capture.launches = traces::openAccelSim(path);
  } else if (fs::is_directory(path)) {
    failOnFolder(path);
  } else if (isDescription(path)) {
    traces::Description description = traces::loadDescription(path);
    capture.launches = std::move(description.launches);
    input.described = true;
    input.settings = std::move(description.settings);
    input.definitions = std::move(description.definitions);
  } else if (isTraceFile(path)) {
    capture.launches = {traces::openTraceFile(path)};
  } else if (endsInOneOf(path, {".tar", ".tgz", ".gz", ".xz", ".zip"})) {
    fail("{}: this is packed; unpack it first", path.string());
  } else {
    fail(
        "{}: not a warpsim trace, an Accel-Sim trace or a kernel description (.yaml). "
        "For a profiler's file, use 'warpsim explain'",
        path.string());
  }
  if (!capture.launches.empty()) capture.gpu = capture.launches.front().info.gpu;
  return capture;
}

/// One for each of `launches`.
std::vector<std::optional<MeasuredLaunch>> readCounters(const fs::path& file,
                                                        const std::vector<traces::Launch>& launches,
                                                        Input& input) {
  Profile profile = readProfile(file);
  const Pairing pairing = pairLaunches(launches, profile.launches);
  if (!pairing.message.empty()) input.notes.push_back(pairing.message);
  input.countersSource = profile.source;
  input.countersHash = profile.hash;
  std::vector<const MeasuredLaunch*> all;
  for (const MeasuredLaunch& launch : profile.launches) all.push_back(&launch);
  input.conditions = conditionsOf(all);
  input.countersGpu = profile.launches.front().gpu;
  if (input.gpu.empty()) input.gpu = input.countersGpu;
  std::vector<std::optional<MeasuredLaunch>> paired(launches.size());
  for (size_t i = 0; i < paired.size(); ++i) {
    if (const auto index = pairing.measuredIndex[i]) paired[i] = std::move(profile.launches[*index]);
  }
  return paired;
}

}  // namespace

bool holdsTraces(const fs::path& path) {
  return fs::is_directory(path) || traces::isAccelSimInput(path) || isDescription(path) || isTraceFile(path);
}

Input openInput(const fs::path& path, const Selection& selection, const std::optional<fs::path>& counters) {
  Input input{.path = path};
  traces::Capture capture = openAnyKind(path, input);
  input.gpu = capture.gpu;
  if (!capture.complete)
    input.notes.emplace_back("The capture was interrupted; these are the launches that it finished.");

  std::vector<std::optional<MeasuredLaunch>> measured(capture.launches.size());
  try {
    if (const auto file = counters ? counters : capture.counters)
      measured = readCounters(*file, capture.launches, input);
  } catch (const Error& error) {
    if (counters) throw;
    input.notes.push_back(fmt::format("The traces are replayed without their counters: {}", error.what()));
  }

  for (size_t i = 0; i < capture.launches.size(); ++i) {
    traces::Launch& launch = capture.launches[i];
    input.hash = scramble(scramble(input.hash ^ launch.hash) ^ launch.weight);
    if (selection.contains(i, launch.info.name))
      input.launches.push_back({std::move(launch), i, std::move(measured[i])});
  }
  selection.checkFound(path.string(), capture.launches.size(), input.launches.size());
  return input;
}

}  // namespace warpsim::validation
