// Traces run to gigabytes, nearly all of it CPU events, so they are read as a stream.
#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/collector.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/quantity.hpp>
#include <warpsim/validation/profiles/readers.hpp>

namespace warpsim::validation {
namespace {

constexpr size_t kDeepestNesting = 64;

/// An event with its "args", or a device.
struct Record {
  std::string name;
  std::string category;
  std::optional<double> start, duration, device, registers, shared, blocksPerSm, estimate;
  std::optional<double> id, major, minor, sms, warpSize;
  std::vector<double> grid, block;
};

constexpr std::array<std::pair<std::string_view, std::optional<double> Record::*>, 12> kNumbers = {{
    {"ts", &Record::start},
    {"dur", &Record::duration},
    {"device", &Record::device},
    {"registers per thread", &Record::registers},
    {"shared memory", &Record::shared},
    {"blocks per SM", &Record::blocksPerSm},
    {"est. achieved occupancy %", &Record::estimate},
    {"id", &Record::id},
    {"computeMajor", &Record::major},
    {"computeMinor", &Record::minor},
    {"numSms", &Record::sms},
    {"warpSize", &Record::warpSize},
}};

bool hasShape(const Record& kernel) { return kernel.grid.size() == 3 && kernel.block.size() == 3; }

/// AMD's GPUs have compute capabilities too: an MI210's is 9.0, like an H100's.
bool isOfAnotherMaker(const Record& device) {
  return device.warpSize.value_or(kWarpSize) != kWarpSize ||
         std::ranges::any_of(std::array{"AMD", "Radeon", "Instinct", "Intel"},
                             [&](const char* word) { return contains(device.name, word); });
}

/// The runtime that an event belongs to, if that is not CUDA.
std::string_view otherRuntimeOf(const Record& event) {
  if (event.category == "xpu_runtime") return "Intel's XPU runtime";
  return event.name.starts_with("hip") && contains(lowered(event.category), "runtime") ? "AMD's HIP" : "";
}

class TraceHandler : public nlohmann::json_sax<nlohmann::json> {
 public:
  TraceHandler(const std::string& source, Collector& collector) : source_(source), collector_(collector) {}

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool number_integer(number_integer_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(number_unsigned_t value) override { return number(static_cast<double>(value)); }
  bool number_float(number_float_t value, const string_t&) override { return number(value); }

  bool string(string_t& text) override {
    if (recordDepth_ == 0) return true;
    if (depth_ == recordDepth_ && key_ == "name") record_.name = text;
    if (depth_ == recordDepth_ && key_ == "cat") record_.category = text;
    return true;
  }

  bool key(string_t& text) override {
    key_ = text;
    if (depth_ == 1 && key_ == "hip_runtime_version") otherRuntime = "AMD's HIP";
    return true;
  }

  bool start_array(size_t) override {
    enter();
    if (recordDepth_ == 0 && listDepth_ == 0) listDepth_ = depth_;
    return true;
  }

  bool end_array() override {
    if (depth_-- == listDepth_) listDepth_ = 0;
    return true;
  }

  bool start_object(size_t) override {
    enter();
    if (listDepth_ == 0 || depth_ != listDepth_ + 1) return true;
    recordDepth_ = depth_;
    record_ = {};
    return true;
  }

  bool end_object() override {
    if (depth_-- != recordDepth_) return true;
    recordDepth_ = 0;
    if (record_.id && (record_.major || record_.sms)) {
      devices[*record_.id] = std::move(record_);
    } else if (folded(record_.category) != "kernel") {
      if (otherRuntime.empty()) otherRuntime = otherRuntimeOf(record_);
    } else if (hasShape(record_)) {
      checkRoomForLaunch(kernels.size(), source_);
      kernels.push_back(std::move(record_));
    } else {
      collector_.leaveOut(kGridless, record_.duration.value_or(0) * 1e3);
    }
    return true;
  }

  bool parse_error(size_t position, const std::string&, const nlohmann::json::exception& error) override {
    const bool truncated =
        contains(error.what(), "end of input") || contains(error.what(), "missing closing");
    fail("{}: {} JSON at byte {}", source_, truncated ? "truncated" : "invalid", position);
  }

  std::deque<Record> kernels;
  std::map<double, Record> devices;
  std::string_view otherRuntime;

 private:
  void enter() {
    if (++depth_ > kDeepestNesting) fail("{}: nested deeper than the limit of {}", source_, kDeepestNesting);
  }

  bool number(double value) {
    if (recordDepth_ == 0 || value < 0) return true;
    if (key_ == "grid") record_.grid.push_back(value);
    if (key_ == "block") record_.block.push_back(value);
    for (const auto& [name, member] : kNumbers) {
      if (key_ == name) record_.*member = std::min(value, kLargestNumber);
    }
    return true;
  }

  const std::string& source_;
  Collector& collector_;
  Record record_;
  std::string key_;
  size_t depth_ = 0;
  size_t listDepth_ = 0;
  size_t recordDepth_ = 0;
};

/// The profiler prints a rate over no time as a bare inf or nan, which JSON does not allow.
std::optional<std::string> withoutBareInfinities(std::string_view text) {
  std::optional<std::string> mended;
  for (const std::string_view word : {"\": inf", "\": nan", "\": -nan", "\": NaN", "\": Infinity"}) {
    for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
      if (at > 0 && text[at - 1] == '\\') continue;
      if (!mended) mended = text;
      mended->replace(at + 2, word.size() - 2, word.size() - 2, ' ').at(at + 2) = '0';
    }
  }
  return mended;
}

Dim3 dim3Of(const std::vector<double>& sizes) {
  const auto size = [&](size_t axis) {
    return static_cast<uint32_t>(std::min<double>(sizes[axis], UINT32_MAX));
  };
  return {size(0), size(1), size(2)};
}

void describe(const Record& kernel, const Record* device, MeasuredLaunch& launch) {
  const auto set = [&](metric::Key key, std::optional<double> value, double scale = 1) {
    if (value) launch.metrics.emplace(key, *value * scale);
  };
  launch.grid = dim3Of(kernel.grid);
  launch.block = dim3Of(kernel.block);
  set(metric::kDuration, kernel.duration, 1e3);
  set(metric::kRegisters, kernel.registers);
  set(metric::kDynamicShared, kernel.shared);  // Static and dynamic together.
  set(metric::kFormulaOccupancyPct, kernel.estimate);
  if (device != nullptr) {
    launch.gpu = device->name;
    set(metric::kMajor, device->major);
    set(metric::kMinor, device->minor);
    set(metric::kSms, device->sms);
  }
  // "blocks per SM" is the grid over the SM count.
  if (kernel.blocksPerSm > 1e-9) {
    set(metric::kSms, std::round(static_cast<double>(launch.grid->count()) / *kernel.blocksPerSm));
  }
}

void checkItIsNvidias(const TraceHandler& trace, const std::string& source) {
  for (const auto& [id, device] : trace.devices) {
    if (isOfAnotherMaker(device))
      fail("{}: {} is not an NVIDIA GPU, and warpsim models only those", source, quotedInput(device.name));
  }
  if (!trace.otherRuntime.empty())
    fail("{}: it ran under {}, so not on an NVIDIA GPU, and warpsim models only those", source,
         trace.otherRuntime);
}

}  // namespace

Profile readPyTorchTrace(std::string_view text, const std::string& source) {
  Collector collector(source, "PyTorch profiler trace", Profiler::PyTorch);
  TraceHandler handler(source, collector);
  const std::optional<std::string> mended = withoutBareInfinities(text);
  nlohmann::json::sax_parse(mended ? std::string_view(*mended) : text, &handler);
  checkItIsNvidias(handler, source);
  std::ranges::stable_sort(handler.kernels, {},
                           [](const Record& kernel) { return kernel.start.value_or(0); });
  for (const Record& kernel : handler.kernels) {
    const auto device = handler.devices.find(kernel.device.value_or(0));
    describe(kernel, device == handler.devices.end() ? nullptr : &device->second,
             collector.addLaunch(kernel.name));
  }
  Profile profile = collector.finish();
  if (!profile.launches.empty()) return profile;
  fail("{}: this JSON has no kernel events with a grid and a block; {}", source,
       profile.notes.empty() ? "in torch.profiler, add ProfilerActivity.CUDA to the activities"
                             : profile.notes[0]);
}

}  // namespace warpsim::validation
