#include <warpsim/traces/format/capture_folder.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/traces/format/trace_reader.hpp>

namespace warpsim::traces {
namespace {

using Json = nlohmann::json;

constexpr const char* kManifestName = "capture.jsonl";
constexpr int kManifestVersion = 1;
constexpr uint64_t kManifestLimit = uint64_t{1} << 30;
constexpr uint64_t kMaxLaunchNumber = uint64_t{1} << 48;

std::filesystem::path tracePathIn(const std::filesystem::path& folder, uint64_t number) {
  return folder / fmt::format("{:06}.wst", number);
}

std::string lineOf(const Json& entry) { return entry.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json toJson(const Dim3& size) { return {size.x, size.y, size.z}; }
Dim3 toDim3(const Json& json) { return {json.at(0), json.at(1), json.at(2)}; }

uint64_t numberAt(const Json& entry, const char* key) {
  const Json& value = entry.at(key);
  if (!value.is_number_unsigned() || value > kMaxLaunchNumber) fail("its \"{}\" is no launch's number", key);
  return value;
}

Launch failedLaunch(const Json& entry, const std::filesystem::path& path, const std::string& reason) {
  Launch launch{.source = path.string(), .open = [reason]() -> Trace { throw Error(reason); }};
  launch.info.name = entry.at("name");
  launch.info.mangledName = entry.at("mangled_name");
  launch.info.gpu = entry.at("gpu");
  launch.info.shape.grid = toDim3(entry.at("grid"));
  launch.info.shape.block = toDim3(entry.at("block"));
  return launch;
}

Launch openListed(const Json& entry, const std::filesystem::path& path) {
  if (entry.contains("error")) {
    return failedLaunch(entry, path, "this launch was not traced: " + entry["error"].get<std::string>());
  }
  try {
    return openTraceFile(path);
  } catch (const Error& error) {
    return failedLaunch(entry, path, error.what());
  }
}

class ManifestReader {
 public:
  explicit ManifestReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void read(const Json& entry, bool first) {
    if (first) {
      if (entry.at("warpsim_capture") != kManifestVersion) {
        fail("the capture has format version {}, and this warpsim reads version {}",
             entry["warpsim_capture"].get<int>(), kManifestVersion);
      }
    } else if (entry.contains("launch")) {
      const uint64_t number = newNumberAt(entry, "launch");
      launches_[number] = openListed(entry, tracePathIn(folder_, number));
    } else if (entry.contains("repeat")) {
      Repeats& repeats = repeats_[numberAt(entry, "repeat")];
      ++repeats.count;
      if (entry.contains("number")) repeats.numbers.push_back(newNumberAt(entry, "number"));
    } else if (entry.contains("note")) {
      notes_.push_back(entry["note"]);
    } else {
      complete_ = entry.at("complete");
    }
  }

  Capture take() {
    Capture capture{.complete = complete_, .notes = std::move(notes_)};
    for (auto& [number, launch] : launches_) {
      Repeats& repeats = repeats_[number];
      std::ranges::sort(repeats.numbers);
      launch.number = number;
      launch.weight = 1 + repeats.count;
      if (repeats.numbers.size() == repeats.count) launch.repeats = std::move(repeats.numbers);
      capture.launches.push_back(std::move(launch));
    }
    if (!capture.launches.empty()) capture.gpu = capture.launches.front().info.gpu;
    if (std::filesystem::exists(folder_ / kCountersFileName)) capture.counters = folder_ / kCountersFileName;
    return capture;
  }

 private:
  struct Repeats {
    uint64_t count = 0;
    std::vector<uint64_t> numbers;
  };

  uint64_t newNumberAt(const Json& entry, const char* key) {
    const uint64_t number = numberAt(entry, key);
    if (!numbers_.insert(number).second) fail("launch {} is listed twice", number);
    return number;
  }

  std::filesystem::path folder_;
  std::set<uint64_t> numbers_;
  std::map<uint64_t, Launch> launches_;
  std::map<uint64_t, Repeats> repeats_;
  std::vector<std::string> notes_;
  bool complete_ = false;
};

std::filesystem::path newManifestIn(const std::filesystem::path& folder) {
  createFolder(folder);
  if (!std::filesystem::is_empty(folder)) {
    fail("{} is not empty: name another folder, or remove this one", folder.string());
  }
  return folder / kManifestName;
}

}  // namespace

bool isCaptureFolder(const std::filesystem::path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(folder / kManifestName, ignored);
}

Capture openCapture(const std::filesystem::path& folder) {
  if (!isCaptureFolder(folder)) fail("{} is not a capture: it has no {}", folder.string(), kManifestName);
  const std::string path = folder / kManifestName;
  const std::string text = readFile(path, kManifestLimit);
  ManifestReader reader(folder);
  size_t number = 0;
  // A last line without its end was being written when the capture was interrupted.
  for (size_t begin = 0, end = 0; (end = text.find('\n', begin)) != std::string::npos; begin = end + 1) {
    ++number;
    try {
      reader.read(Json::parse(text.data() + begin, text.data() + end), number == 1);
    } catch (const Json::exception& error) {
      fail("{}:{}: the capture's list of launches is damaged: {}", path, number, error.what());
    } catch (const Error& error) {
      fail("{}:{}: {}", path, number, error.what());
    }
  }
  if (number == 0) fail("{}: the capture's list of launches is empty", path);
  return reader.take();
}

ManifestWriter::ManifestWriter(const std::filesystem::path& folder)
    : folder_(folder), log_(newManifestIn(folder)) {
  log_.append(Json{{"warpsim_capture", kManifestVersion}}.dump());
}

std::filesystem::path ManifestWriter::tracePath(uint64_t number) const {
  return tracePathIn(folder_, number);
}

void ManifestWriter::addLaunch(uint64_t number, const LaunchInfo& info, const std::string& error) {
  Json entry{{"launch", number},
             {"name", info.name},
             {"mangled_name", info.mangledName},
             {"gpu", info.gpu},
             {"grid", toJson(info.shape.grid)},
             {"block", toJson(info.shape.block)}};
  if (!error.empty()) entry["error"] = error;
  log_.append(lineOf(entry));
}

void ManifestWriter::addRepeat(uint64_t first, std::optional<uint64_t> repeat) {
  Json entry{{"repeat", first}};
  if (repeat) entry["number"] = *repeat;
  log_.append(entry.dump());
}

void ManifestWriter::addCopy(const Launch& launch) {
  addLaunch(launch.number, launch.info);
  for (uint64_t i = 0; i + 1 < launch.weight; ++i)
    addRepeat(launch.number, launch.repeatsAreNumbered() ? std::optional(launch.repeats[i]) : std::nullopt);
}

void ManifestWriter::addNote(const std::string& sentence) { log_.append(lineOf({{"note", sentence}})); }

void ManifestWriter::finishCopyOf(const std::filesystem::path& source) {
  const Capture original = isCaptureFolder(source) ? openCapture(source) : Capture{.complete = true};
  for (const std::string& note : original.notes) addNote(note);
  if (original.complete) finish();
}

void ManifestWriter::finish() { log_.append(Json{{"complete", true}}.dump()); }

void ManifestWriter::discard() { std::filesystem::remove(folder_ / kManifestName); }

}  // namespace warpsim::traces
