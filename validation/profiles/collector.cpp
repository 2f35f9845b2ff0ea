#include <warpsim/validation/profiles/collector.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/quantities.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/traces/sass/demangle.hpp>
#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::validation {
namespace {

constexpr size_t kMostLaunches = 1'000'000;
constexpr size_t kMostNotes = 10;
constexpr size_t kMostErrors = 3;
constexpr size_t kLongestError = 300;

/// Without a trailing number in these brackets.
std::string_view withoutNumber(std::string_view text, std::string_view open, char close) {
  const size_t at = text.rfind(open);
  if (at == std::string_view::npos || !text.ends_with(close)) return text;
  const std::string_view number = text.substr(at + open.size(), text.size() - at - open.size() - 1);
  return !number.empty() && std::ranges::all_of(number, isDigit) ? text.substr(0, at) : text;
}

/// Nsight Compute shortens "lib::<unnamed>::fill" to "unnamed>::fill", whose bracket closes nothing. This
/// drops the rest of that namespace too.
std::string withoutBrokenNamespaces(std::string name) {
  constexpr std::string_view kRest = "unnamed>::";
  if (!contains(name, kRest)) return name;
  std::string mended;
  size_t from = 0;
  for (size_t at = 0; (at = name.find(kRest, at)) != std::string::npos; at += kRest.size()) {
    // In "sum<unnamed>::Row>", the bracket before it belongs to the template.
    const bool whole = at > 0 && name[at - 1] == '<' && (at == 1 || contains(":<,( ", {&name[at - 2], 1}));
    if (whole || (at > 0 && !contains("<,(& ", {&name[at - 1], 1}))) continue;
    mended.append(name, from, at - from);
    from = at + kRest.size();
  }
  return mended.append(name, from);
}

bool isShared(std::string_view key) { return key == metric::kStaticShared || key == metric::kDynamicShared; }

/// A garbled one of these is an error. Any other may be a word, such as a cache policy.
bool mustBeNumber(std::string_view key) {
  using namespace metric;
  return key == kAchievedPct || key == kTheoreticalPct || key == kDuration || key == kActiveCycles ||
         key == kElapsedCycles || key == kWarpCycles || key == kActiveCyclesSum || key == kRegisters ||
         key == kGridSize || key == kBlockSize || isShared(key) || contains(key, "_dim_");
}

bool isClock(std::string_view key) { return key.ends_with("__cycles_elapsed.avg.per_second"); }

bool isSize(std::string_view key) {
  return isShared(key) || key == metric::kCarveout ||
         (key.starts_with("dram__bytes") && key.ends_with(".sum"));
}

/// What the file's way to print a size of shared memory leaves open.
void noteSharedPrecision(MeasuredLaunch& launch, const Quantity& size, std::string_view unit, double scale) {
  if (unit.empty() && launch.profiler == Profiler::Nvprof)
    launch.metrics.emplace(metric::kSharedWithoutUnit, 1);
  if (scale <= 1 || size.value <= 0) return;
  const int decimals = size.doubtfulMark != 0 ? 3 : std::max(size.decimals, 2);
  launch.metrics[std::string(metric::kSharedRounding)] += scale * std::pow(0.1, decimals) / 2;
}

bool isWhole(std::string_view key, double scale) {
  if (key == metric::kWaves || scale != 1) return false;
  return key.starts_with("launch__") || key.starts_with("device__") || key.ends_with(".sum") ||
         key.ends_with(".max") || key.ends_with(".min");
}

std::optional<Dim3> dimensionsOf(const MeasuredLaunch& launch, const std::string& what) {
  const auto size = [&](const char* suffix) -> std::optional<uint32_t> {
    const auto value = launch.metric("launch__" + what + suffix);
    if (!value || *value > std::numeric_limits<uint32_t>::max()) return std::nullopt;
    return static_cast<uint32_t>(*value);
  };
  if (const auto x = size("_dim_x")) return Dim3{*x, size("_dim_y").value_or(1), size("_dim_z").value_or(1)};
  if (const auto all = size("_size")) return Dim3{*all};
  return std::nullopt;
}

/// Fills in what follows from the launch's other figures.
void complete(MeasuredLaunch& launch) {
  if (!launch.grid) launch.grid = dimensionsOf(launch, "grid");
  if (!launch.block) launch.block = dimensionsOf(launch, "block");
  const auto major = launch.metric(metric::kMajor);
  const auto minor = launch.metric(metric::kMinor);
  if (major && minor && *major < 100 && *minor < 10)
    launch.architecture = static_cast<uint32_t>(*major * 10 + *minor);
  if (const auto sms = launch.metric(metric::kDeviceSms)) launch.metrics.emplace(metric::kSms, *sms);
  if ((launch.grid && launch.grid->count() == 0) || (launch.block && launch.block->count() == 0)) {
    launch.failure = "the launch failed under the profiler, which printed a size of 0 for it";
  }
}

}  // namespace

void checkRoomForLaunch(size_t launches, const std::string& source) {
  if (launches == kMostLaunches) fail("{}: more than the limit of {} launches", source, kMostLaunches);
}

bool needsUnit(metric::Key key) { return key == metric::kDuration || isSize(key) || isClock(key); }

bool suitsUnit(metric::Key key, std::string_view unit) {
  if (key == metric::kDuration) return isUnitOfTime(unit);
  if (isClock(key)) return contains(unit, "/") || lowered(unit).ends_with("hz");
  return !isSize(key) || isUnitOfBytes(unit);
}

void ProfilerErrors::add(std::string_view error) {
  if (notes.size() == kMostErrors) return;
  std::string note = fmt::format("the profiler printed: {}", error.substr(0, kLongestError));
  if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
}

Collector::Collector(std::string source, std::string form, Profiler profiler)
    : profile_{.source = std::move(source), .form = std::move(form)}, profiler_(profiler) {}

MeasuredLaunch& Collector::addLaunch(std::string_view name) {
  checkRoomForLaunch(size(), profile_.source);
  if (profiler_ == Profiler::Nvprof) name = withoutNumber(name, " [", ']');  // The correlation number.
  current_ = size();
  MeasuredLaunch& launch = profile_.launches.emplace_back();
  launch.name = withoutBrokenNamespaces(traces::demangled(name));
  launch.profiler = profiler_;
  return launch;
}

void Collector::set(const metric::Target& target, std::string_view value, std::string_view unit,
                    size_t line) {
  MeasuredLaunch& launch = current();
  const std::optional<Quantity> quantity = parseQuantity(value);
  if (!quantity) {
    if (!mustBeNumber(target.key)) return;
    if (!meansNoValue(value)) {
      fail("{}:{}: {} is no number, or a negative one, for {}", profile_.source, line, quotedInput(value),
           target.key);
    }
    if (target.key == metric::kAchievedPct) {
      launch.failure = fmt::format("the profiler printed {} for its achieved occupancy", quotedInput(value));
    }
    return;
  }
  if (!quantity->unit.empty()) unit = quantity->unit;
  checkUnit(target.key, *quantity, unit, line);
  // A paste of Nsight Compute's text may have lost its "%", and no ratio is above 1.
  const bool isPercent = unit == "%" || (profiler_ == Profiler::NsightCompute && quantity->value > 1);
  const double scale = unitScale(unit, profiler_ == Profiler::Nvprof) * (isPercent ? 1 : target.factor);
  if (!launch.metrics.emplace(target.key, quantity->value * scale).second) return;
  sawDecimalPoint_ |= quantity->decimalMark == '.';
  sawDecimalComma_ |= quantity->decimalMark == ',';
  if (quantity->doubtfulMark != 0) {
    doubts_.push_back({current_, line, target.key, std::string(value), quantity->doubtfulMark, scale});
  }
  if (isShared(target.key)) noteSharedPrecision(launch, *quantity, unit, scale);
}

void Collector::checkUnit(const std::string& key, const Quantity& quantity, std::string_view unit,
                          size_t line) const {
  if (!unit.empty() && !suitsUnit(key, unit))
    fail("{}:{}: {} is no unit that warpsim knows for {}", profile_.source, line, quotedInput(unit), key);
  if (unit.empty() && profiler_ == Profiler::NsightCompute && quantity.value != 0 && needsUnit(key)) {
    fail(
        "{}:{}: {} has no unit, and Nsight Compute picks one for each file. Keep its units: the row under "
        "the "
        "headings, or the column Metric Unit",
        profile_.source, line, key);
  }
}

void Collector::note(std::string text) {
  std::vector<std::string>& notes = profile_.notes;
  if (notes.size() > kMostNotes || std::ranges::count(notes, text) != 0) return;
  notes.push_back(notes.size() < kMostNotes ? std::move(text) : "the file has more such faults");
}

void Collector::noteCutShort(size_t line) {
  note(fmt::format("line {} is cut short, and was left out", line));
}

void Collector::noteOpenEnd(size_t line) {
  note(fmt::format("the file stops at the last digit of line {}; if it was cut there, that figure is wrong",
                   line));
}

void Collector::leaveOut(const Omission& omission, double ns) {
  omission_ = &omission;
  ++omitted_;
  omittedNs_ += ns;
}

std::string Collector::omissionNote() const {
  double allNs = omittedNs_;
  for (const MeasuredLaunch& launch : profile_.launches)
    allNs += launch.metric(metric::kDuration).value_or(0) * static_cast<double>(launch.calls);
  const std::string time = omittedNs_ == 0
                               ? ""
                               : fmt::format(", with {}, or {} of the kernels' time",
                                             durationText(omittedNs_), percentText(100 * omittedNs_ / allNs));
  return fmt::format("{} {} left out{}: {}", counted(omitted_, omission_->noun),
                     omitted_ == 1 ? "was" : "were", time, omission_->reason);
}

void Collector::settle(const Doubt& doubt) {
  if (isWhole(doubt.key, doubt.scale)) return;
  // Only Nsight Compute follows the locale.
  const bool point = sawDecimalPoint_ || (!sawDecimalComma_ && profiler_ != Profiler::NsightCompute);
  if (point == sawDecimalComma_) {
    fail(
        "{}:{}: nothing in the file shows whether the '{}' of {} parts thousands or decimals; export it "
        "again with LC_ALL=C",
        profile_.source, doubt.line, doubt.mark, quotedInput(doubt.text));
  }
  if (doubt.mark == (point ? '.' : ',')) profile_.launches[doubt.launch].metrics[doubt.key] /= 1000;
}

Profile Collector::finish() {
  for (const Doubt& doubt : doubts_) settle(doubt);
  if (std::string sorted = order_.restore(profile_.launches); !sorted.empty()) note(std::move(sorted));
  if (omission_ != nullptr) profile_.notes.insert(profile_.notes.begin(), omissionNote());
  std::erase_if(profile_.launches, [](const MeasuredLaunch& launch) {
    return launch.metrics.empty() && launch.instructions.empty() && !launch.grid && launch.failure.empty();
  });
  for (MeasuredLaunch& launch : profile_.launches) complete(launch);
  return std::move(profile_);
}

uint32_t parseCapability(std::string_view text) {
  const std::optional<Quantity> number = parseQuantity(text);
  return number && number->value < 100 ? static_cast<uint32_t>(std::lround(number->value * 10)) : 0;
}

std::string deviceName(std::string_view text) {
  return std::string(withoutNumber(trimBlanks(text), " (", ')'));
}

}  // namespace warpsim::validation
