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
#include <warpsim/traces/format/capture_folder.hpp>
#include <warpsim/traces/format/file_layout.hpp>
#include <warpsim/traces/format/trace_reader.hpp>
#include <warpsim/validation/carried_gpu.hpp>
#include <warpsim/validation/pairing.hpp>
#include <warpsim/validation/profiles/metrics.hpp>
#include <warpsim/validation/profiles/profile.hpp>
#include <warpsim/validation/repeats.hpp>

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
    input.order = std::move(description.order);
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
  for (size_t i = 0; i < capture.launches.size(); ++i) capture.launches[i].number = i;
  return capture;
}

void addCounters(const fs::path& file, const std::vector<traces::Launch>& launches, Input& input) {
  Profile profile = readProfile(file);
  const Pairing pairing = pairLaunches(launches, profile.launches, input.interrupted);
  if (!pairing.message.empty()) input.notes.push_back(pairing.message);
  for (const std::string& note : profile.notes)
    input.notes.push_back(fmt::format("{}: {}", profile.source, note));
  input.countersSource = profile.source;
  input.countersHash = profile.hash;
  std::vector<const MeasuredLaunch*> all;
  for (const MeasuredLaunch& launch : profile.launches) all.push_back(&launch);
  input.conditions = conditionsOf(all);
  input.countersGpu = profile.launches.front().gpu;
  for (InputLaunch& launch : input.launches) {
    const size_t position =
        std::ranges::lower_bound(launches, launch.number, {}, &traces::Launch::number) - launches.begin();
    if (const auto index = pairing.measuredIndex[position])
      launch.measured = std::move(profile.launches[*index]);
    for (const size_t index : pairing.repeatIndexes[position])
      launch.measuredRepeats.push_back(std::move(profile.launches[index]));
  }
}

/// A capture by warpsim 0.1 holds no attributes, but its own counters name some.
std::optional<traces::DeviceAttributes> deviceInCounters(const Input& input) {
  for (const InputLaunch& launch : input.launches) {
    if (!launch.measured || launch.info.gpu != input.gpu) continue;
    const auto attribute = [&](std::string_view key) {
      const double value = launch.measured->metric(key).value_or(0);
      return value > 0 && value <= UINT32_MAX ? static_cast<uint32_t>(value) : 0;
    };
    return traces::DeviceAttributes{.architecture = launch.measured->architecture,
                                    .sms = attribute(metric::kDeviceSms),
                                    .l2Bytes = attribute("device__attribute_l2_cache_size")};
  }
  return std::nullopt;
}

/// An input replays on one GPU: that of its first selected launch. Launches from another are marked.
void chooseGpu(Input& input) {
  input.gpu = input.launches.front().info.gpu;
  size_t others = 0;
  for (InputLaunch& launch : input.launches) {
    const traces::LaunchInfo& info = launch.info;
    if (info.gpu == input.gpu && !input.device) input.device = info.device;
    if (input.described || (info.gpu == input.gpu && (!info.device || info.device == input.device))) continue;
    ++others;
    launch.notes.push_back(
        fmt::format("It ran on another GPU ({}) than launch {}, but both are replayed on the same one.",
                    info.gpu, input.launches.front().number));
  }
  if (others == 0) return;
  input.notes.push_back(
      fmt::format("{} of {} launches ran on another GPU than the first ({}). Select one GPU's launches to "
                  "replay them on it.",
                  others, input.launches.size(), input.gpu));
}

/// Says why the first launch that was asked for, but falls in a gap of the numbers, is absent. Else empty.
std::string whyAbsent(const std::vector<traces::Launch>& launches, const Selection& selection) {
  for (const uint64_t number : selection.launches()) {
    if (std::ranges::binary_search(launches, number, {}, &traces::Launch::number)) continue;
    const auto first = std::ranges::find_if(launches, [number](const traces::Launch& launch) {
      return std::ranges::binary_search(launch.repeats, number);
    });
    if (first == launches.end()) return fmt::format("it does not hold launch {}", number);
    return fmt::format("launch {} is a repeat of launch {}, which stands for it", number, first->number);
  }
  return {};
}

void select(const std::vector<traces::Launch>& launches, const Selection& selection, Input& input) {
  uint64_t numbers = 0;
  for (const traces::Launch& launch : launches) {
    input.hash = scramble(scramble(input.hash ^ launch.hash) ^ launch.weight);
    numbers = std::max(numbers, lastNumberOf(launch) + 1);
    if (selection.contains(launch.number, launch.info.name))
      input.launches.push_back({launch, launch.number});
  }
  const std::string absence = whyAbsent(launches, selection);
  if (input.launches.empty() && !absence.empty() && selection.launches().back() < numbers)
    fail("{}: {}", input.path.string(), absence);
  selection.checkFound(input.path.string(), numbers, input.launches.size());
  if (!absence.empty())
    input.notes.push_back(fmt::format("Not all that were selected are in the capture: {}.", absence));
}

}  // namespace

const InputLaunch& Input::launchNumbered(uint64_t number) const {
  const auto found = std::ranges::lower_bound(launches, number, {}, &InputLaunch::index);
  if (found == launches.end() || found->index != number)
    fail("{}: there is no launch {}", path.string(), number);
  return *found;
}

void dropOrder(Input& input, std::string_view from) {
  if (std::exchange(input.order, {}).empty()) return;
  input.notes.push_back(
      fmt::format("The launches' `stream`, `after`, `priority` and `sms` are left out of {}: each launch has "
                  "the whole GPU to itself.",
                  from));
}

bool holdsTraces(const fs::path& path) {
  return fs::is_directory(path) || traces::isAccelSimInput(path) || isDescription(path) || isTraceFile(path);
}

Input openInput(const fs::path& path, const Selection& selection, const std::optional<fs::path>& counters) {
  Input input{.path = path};
  const traces::Capture capture = openAnyKind(path, input);
  input.interrupted = !capture.complete;
  if (input.interrupted)
    input.notes.emplace_back("The capture was interrupted; these are the launches that it finished.");
  for (const std::string& note : capture.notes)
    input.notes.push_back(fmt::format("During the capture, {}.", note));
  select(capture.launches, selection, input);
  if (input.launches.size() < capture.launches.size()) dropOrder(input, "a selection of them");
  chooseGpu(input);
  unpackCarriedGpu(input);

  try {
    if (const auto file = counters ? counters : capture.counters) addCounters(*file, capture.launches, input);
  } catch (const Error& error) {
    if (counters) throw;
    input.notes.push_back(fmt::format("The traces are replayed without their counters: {}", error.what()));
  }
  if (!input.device && !counters && input.countersGpu == input.gpu) input.device = deviceInCounters(input);
  if (input.gpu.empty()) input.gpu = input.countersGpu;
  markUnlikeRepeats(input);
  return input;
}

}  // namespace warpsim::validation
