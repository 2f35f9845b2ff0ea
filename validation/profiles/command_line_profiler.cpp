// The log of nvprof's forerunner, which CUDA_PROFILE=1 turned on. A row has either its keys, as in
// "method=[ blur ] gputime=[ 9.0 ]", or with CUDA_PROFILE_CSV=1 only the values, under a line of headings.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/collector.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/readers.hpp>

namespace warpsim::validation {
namespace {

/// By folded name.
using Fields = std::map<std::string, std::string_view, std::less<>>;

constexpr std::string_view kOpen = "=[";
constexpr size_t kMostHeadings = 256;

struct Figure {
  std::string_view field;
  metric::Key key;
  std::string_view unit;
  double factor = 1;
};

constexpr auto kFigures = std::to_array<Figure>({
    {"gputime", metric::kDuration, "us"},
    {"occupancy", metric::kTheoreticalPct, "",
     100},  // Computed from the launch's resources, and not counted.
    {"regperthread", metric::kRegisters, ""},
    {"stasmemperblock", metric::kStaticShared, "B"},
    {"dynsmemperblock", metric::kDynamicShared, "B"},
});

Fields keyedFields(std::string_view line) {
  Fields fields;
  for (size_t open = line.find(kOpen); open != std::string_view::npos; open = line.find(kOpen)) {
    const size_t close = line.find(']', open);
    if (close == std::string_view::npos) break;
    const std::string_view key = line.substr(0, open);
    fields.emplace(folded(key.substr(key.find_last_of(" \t") + 1)),
                   trimBlanks(line.substr(open + kOpen.size(), close - open - kOpen.size())));
    line.remove_prefix(close + 1);
  }
  return fields;
}

std::string_view fieldIn(const Fields& fields, std::string_view key) {
  const auto field = fields.find(key);
  return field == fields.end() ? std::string_view() : field->second;
}

std::optional<double> countIn(const Fields& fields, const std::string& key) {
  const std::optional<Quantity> count = parseQuantity(fieldIn(fields, key));
  return count ? std::optional(count->value) : std::nullopt;
}

/// One field with all sides, or one for each. A grid may have only two.
std::optional<Dim3> sizeIn(const Fields& fields, const std::string& name) {
  std::string sides(fieldIn(fields, name));
  for (const char* axis : {"x", "y", "z"}) {
    if (const auto side = countIn(fields, name + axis)) sides += fmt::format(" {:.0f}", *side);
  }
  const std::optional<Dim3> size = parseDim3(sides);
  return size ? size : parseDim3(sides + " 1");
}

class LogReader {
 public:
  explicit LogReader(const std::string& source)
      : collector_(source, "CUDA command-line profiler log", Profiler::Nvprof) {}

  void read(const Lines& lines) {
    const std::string_view line = trimBlanks(lines.text());
    if (line.starts_with("# CUDA_DEVICE")) {
      const std::vector<std::string_view> words = wordsOf(line.substr(0, line.find_first_of(",;")));
      if (words.size() > 3) device_ = deviceName(spanOf(words[3], words.back()));
    } else if (contains(line, kOpen)) {
      readRow(keyedFields(line), lines, line.ends_with(']'));
    } else if (!line.starts_with('#') && !readHeadings(line)) {
      const std::vector<std::string_view> cells = splitCells(line, delimiter_);
      readRow(headedFields(cells), lines, line.ends_with('"'));
    }
  }

  Profile finish() {
    Profile profile = collector_.finish();
    if (std::ranges::any_of(profile.launches, [](const MeasuredLaunch& launch) { return !launch.grid; })) {
      profile.notes.emplace_back(
          "this profiler's occupancy is the theoretical one. It logs more if the file that "
          "CUDA_PROFILE_CONFIG "
          "names has the lines gridsize3d, threadblocksize, regperthread, stasmemperblock, dynsmemperblock, "
          "active_warps and active_cycles");
    }
    return profile;
  }

 private:
  bool readHeadings(std::string_view line) {
    if (!contains(folded(line), "gputime")) return false;
    for (const char delimiter : {',', ';', '\t'}) {
      std::vector<std::string> headings;
      for (const std::string_view cell : splitCells(line, delimiter)) headings.push_back(folded(cell));
      if (headings.size() > kMostHeadings || std::ranges::count(headings, "method") == 0) continue;
      headings_ = std::move(headings);
      delimiter_ = delimiter;
      return true;
    }
    return false;
  }

  Fields headedFields(const std::vector<std::string_view>& cells) const {
    Fields fields;
    for (size_t i = 0; i < std::min(cells.size(), headings_.size()); ++i)
      fields.emplace(headings_[i], cells[i]);
    return fields;
  }

  /// `closed` says that the row's last figure is whole, even if no line end follows it.
  void readRow(const Fields& fields, const Lines& lines, bool closed) {
    const std::string_view method = fieldIn(fields, "method");
    if (!fields.contains("gputime") || method.empty() || method.starts_with("memcpy") ||
        method.starts_with("memset") || folded(method) == "total") {
      return;
    }
    if (!closed && !lines.isEnded()) collector_.noteOpenEnd(lines.number());
    MeasuredLaunch& launch = collector_.addLaunch(method);
    launch.gpu = device_;
    launch.grid = sizeIn(fields, "gridsize");
    launch.block = sizeIn(fields, "threadblocksize");
    for (const Figure& figure : kFigures) {
      collector_.set({std::string(figure.key), figure.factor}, fieldIn(fields, figure.field), figure.unit,
                     lines.number());
    }
    // It counts on one SM or on all, and the log does not say which. The ratio is right for both.
    const std::optional<double> warps = countIn(fields, "activewarps");
    const std::optional<double> cycles = countIn(fields, "activecycles");
    if (warps && cycles >= 1) launch.metrics.emplace(metric::kAchievedWarps, *warps / *cycles);
  }

  Collector collector_;
  std::string device_;
  std::vector<std::string> headings_;
  char delimiter_ = ',';
};

}  // namespace

bool isCommandLineProfilerLog(std::string_view text) {
  return contains(text, "method=[") || contains(text, "method,gputime") || contains(text, "# CUDA_PROFILE");
}

Profile readCommandLineProfilerLog(std::string_view text, const std::string& source) {
  LogReader reader(source);
  for (Lines lines(text); lines.next();) reader.read(lines);
  return reader.finish();
}

}  // namespace warpsim::validation
