#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/collector.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/quantity.hpp>
#include <warpsim/validation/profiles/readers.hpp>

namespace warpsim::validation {
namespace {

constexpr size_t kNone = std::string_view::npos;
using Words = std::vector<std::string_view>;

std::string_view textOf(Words::const_iterator first, Words::const_iterator last) {
  return first == last ? std::string_view() : spanOf(*first, *(last - 1));
}

/// The word behind `label` in "..., Device 0, CC 8.9, ...".
std::string_view fieldOf(std::string_view fields, std::string_view label) {
  const size_t at = fields.find(label);
  if (at == kNone) return {};
  fields.remove_prefix(at + label.size());
  return fields.substr(0, std::min(fields.find(", "), fields.find_first_of(" \t#")));
}

/// Takes " (grid)x(block)" off the end of a kernel's line.
void takeDimensions(std::string_view& name, std::optional<Dim3>& grid, std::optional<Dim3>& block) {
  const size_t cross = name.rfind(")x(");
  const size_t open = cross == kNone ? kNone : name.rfind('(', cross);
  if (open == kNone) return;
  grid = parseDim3(name.substr(open, cross + 1 - open));
  block = parseDim3(name.substr(cross + 2));
  if (grid && block) name = trimBlanks(name.substr(0, open));
}

/// Where a kernel's line goes on from its name and sizes, or kNone if it is no such line.
size_t startOfFields(std::string_view line) {
  size_t start = line.rfind(", Context ");
  if (start == kNone && contains(line, "nvocation")) {
    start = std::min(line.rfind(", Block Size "), line.rfind(", Device "));
  } else if (start != kNone && !contains(line.substr(start), ", Stream ")) {
    return kNone;
  }
  if (start == kNone) return kNone;
  // Older versions print the time first: ", 2020-Oct-30 17:40:42".
  const size_t time = start == 0 ? kNone : line.rfind(", 20", start - 1);
  return time != kNone && start - time == 22 && line[time + 6] == '-' ? time : start;
}

/// "Label [unit] figures [remark]". Pastes lose the columns, so it is cut by words.
struct MetricRow {
  std::string_view label;
  std::string_view unit;
  std::string_view value;  ///< Of a summary's figures, the mean.
  bool hasWordsBehind = false;
  bool standsInColumns = false;  ///< More than one space leads up to its figures.
};

bool isPlainFigure(std::string_view word) {
  const std::optional<Quantity> figure = parseQuantity(word);
  return figure && figure->unit.empty();
}

size_t gapBefore(Words::const_iterator word) {
  return static_cast<size_t>(word->begin() - (word - 1)->end());
}

/// A summary has three figures. Any figure's thousands may be parted by one space.
Words::const_iterator endOfFigures(Words::const_iterator first, Words::const_iterator last, bool summary) {
  if (*first == "(!)") return std::min(first + 1, last - 1) + 1;
  auto end = first + 1;
  const auto continues = [&] {
    const bool isGroup = gapBefore(end) == 1 && std::min(end->find_first_of(".,"), end->size()) == 3;
    return isPlainFigure(*end) && (summary || isGroup);
  };
  while (end != last && continues()) ++end;
  return end;
}

std::optional<MetricRow> metricRowOf(const Words& words, bool summary) {
  const auto first = std::find_if(words.begin() + 1, words.end(), [](std::string_view word) {
    return isDigit(word[0]) || word == "(!)" || word == "n/a" || word.ends_with("nan") || word == "inf";
  });
  if (first == words.end()) return std::nullopt;
  const auto end = endOfFigures(first, words.end(), summary);
  const auto count = end - first;
  MetricRow row{
      .label = textOf(words.begin(), first),
      .value = textOf(!summary || *first == "(!)" ? first : end - (count % 3 == 0 ? count / 3 : 1), end),
      .hasWordsBehind = end != words.end(),
      .standsInColumns = gapBefore(first) > 1};
  if (first - words.begin() == 1) return row;
  // A label's last word is capitalised, where a unit is not, or else has a prefix.
  const std::string_view label = textOf(words.begin(), first - 1);
  const std::string_view unit = *(first - 1);
  if (unit == "%" || label == "# SMs" || (unit[0] >= 'a' && unit[0] <= 'z') || unitScale(unit, false) != 1) {
    row.label = label;
    row.unit = unit;
  }
  return row;
}

/// A rule's prose may start with a label and a number too, but has neither columns nor a unit before the
/// number.
bool isProse(const MetricRow& row) {
  constexpr std::array<std::string_view, 5> kPlainUnits = {"%", "cycle", "SM", "warp", "block"};
  const bool hasUnit = std::ranges::count(kPlainUnits, row.unit) != 0 || contains(row.unit, "/") ||
                       unitScale(row.unit, false) != 1;
  return row.hasWordsBehind && !row.standsInColumns && !hasUnit;
}

class NcuTextReader {
 public:
  explicit NcuTextReader(const std::string& source)
      : collector_(source, "Nsight Compute text", Profiler::NsightCompute) {}

  void read(const Lines& lines) {
    const std::string_view line = trimBlanks(lines.text());
    if (line.starts_with("---")) return markColumnEnd(line, lines);
    if (line.empty() || line[0] == '-' || line[0] == '"' || line.starts_with("==")) return;
    if (line.starts_with("Section: ")) return enterSection(line);
    if (line.starts_with("Metric Name")) {
      summary_ = contains(line, "Minimum");
    } else if (const size_t fields = startOfFields(line); fields != kNone) {
      if (!lines.isEnded()) return collector_.noteCutShort(lines.number());
      enterKernel(line.substr(0, fields), line.substr(fields));
    } else if (line[0] == '[' && contains(line, "@")) {
      enterProcess(line);
    } else {
      readMetric(wordsOf(withoutRemark(line)), lines);
    }
  }

  Profile finish() { return collector_.finish(); }

 private:
  /// "[5311] python3.10@127.0.0.1".
  void enterProcess(std::string_view line) {
    const size_t close = line.find("] ");
    const auto process = close == kNone ? std::nullopt : parseCount(line.substr(1, close - 1));
    if (!process) return;
    process_ = *process;
    line.remove_prefix(close + 2);
    processName_ = line.substr(0, line.rfind('@'));
  }

  void enterKernel(std::string_view name, std::string_view fields) {
    std::optional<Dim3> grid, block;
    takeDimensions(name, grid, block);
    MeasuredLaunch& launch = addLaunch(name);
    launch.grid = grid;
    launch.block = block;
    launch.architecture = parseCapability(fieldOf(fields, ", CC "));
    std::string_view calls = fieldOf(fields, ", Invocations ");
    if (const size_t word = fields.rfind(" invocation"); word != kNone) {  // ", 10 invocations".
      calls = fields.substr(0, word);
      calls.remove_prefix(calls.rfind(' ') + 1);
    }
    summary_ = !calls.empty();
    launch.calls = std::max<uint64_t>(1, parseCount(calls).value_or(1));
  }

  MeasuredLaunch& addLaunch(std::string_view name) {
    sections_.clear();
    MeasuredLaunch& launch = collector_.addLaunch(name);
    launch.process = process_;
    launch.processName = processName_;
    return launch;
  }

  /// A paste may lack the kernels' lines; then a section that comes again belongs to another launch.
  void enterSection(std::string_view title) {
    if (collector_.size() == 0 || sections_.contains(title)) addLaunch("");
    sections_.insert(title);
  }

  void readMetric(const Words& words, const Lines& lines) {
    if (words.size() > 2 && words[0] == "device__attribute_display_name" && collector_.size() > 0) {
      collector_.current().gpu = textOf(words.begin() + 1, words.end());
      return;
    }
    const std::optional<MetricRow> row = metricRowOf(words, summary_);
    if (!row) return;
    if (const auto target = targetIn(row->label, row->unit)) store(*target, *row, lines);
    markColumnEnd(row->value, lines);
  }

  static size_t columnBehind(std::string_view part, const Lines& lines) {
    return static_cast<size_t>(part.end() - lines.text().begin());
  }

  /// Rules and figures end in one column, unless a paste has lost its blanks.
  void markColumnEnd(std::string_view part, const Lines& lines) {
    const size_t column = columnBehind(part, lines);
    aligned_ = std::exchange(columnEnd_, column) == column;
  }

  /// A file may stop inside its last figure. That then falls short of its column, and of its two decimals.
  bool isCutShort(const MetricRow& row, const Lines& lines) {
    if (!lines.isLast() || row.value.end() != trimBlanks(lines.text()).end()) return false;
    const Quantity figure = parseQuantity(row.value).value_or(Quantity());
    if (!summary_ && figure.decimals == 2 && figure.decimalMark == decimalMark_) return false;
    if (aligned_) return columnBehind(row.value, lines) < columnEnd_;
    if (!lines.isEnded()) collector_.noteOpenEnd(lines.number());
    return false;
  }

  static std::optional<metric::Target> targetIn(std::string_view label, std::string_view unit) {
    if (contains(label, "__")) {
      const bool oneName = label.ends_with(')') || label.find_first_of(" ,;\"(") == kNone;
      return oneName ? metric::targetOf(label, unit) : std::nullopt;
    }
    // Neither nvprof's names nor a program's "Duration: 3" are labels.
    return label.find_first_of("_:=,;") == kNone ? metric::targetOf(label, unit) : std::nullopt;
  }

  void store(const metric::Target& target, const MetricRow& row, const Lines& lines) {
    const std::optional<Quantity> quantity = parseQuantity(row.value);
    const bool inTable = !sections_.empty() && (row.standsInColumns || contains(row.label, " "));
    if (isProse(row) || (quantity && !quantity->unit.empty() && quantity->unit != row.unit)) {
      if (inTable && !collector_.current().metric(target.key)) {
        collector_.note(fmt::format("line {} was left out: {} is followed by more than a figure",
                                    lines.number(), quotedInput(row.label)));
      }
      return;
    }
    if (target.key == metric::kDuration && !isUnitOfTime(row.unit) && !inTable) return;  // The program's own.
    if (isCutShort(row, lines)) return collector_.noteCutShort(lines.number());
    if (collector_.size() == 0 || repeatsInBareRows(target.key)) addLaunch("");
    if (quantity && quantity->decimalMark != 0) decimalMark_ = quantity->decimalMark;
    collector_.set(target, row.value, row.unit, lines.number());
  }

  /// In rows with no kernel's line and no section, as grep leaves them, a figure that comes again starts a
  /// launch. Active cycles stand in two sections.
  bool repeatsInBareRows(std::string_view key) {
    const MeasuredLaunch& launch = collector_.current();
    return launch.name.empty() && sections_.empty() && key != metric::kActiveCycles && launch.metric(key);
  }

  Collector collector_;
  std::set<std::string_view> sections_;
  uint64_t process_ = 0;
  std::string_view processName_;
  size_t columnEnd_ = 0;
  char decimalMark_ = '.';
  bool aligned_ = false;
  bool summary_ = false;
};

}  // namespace

Profile readNcuText(std::string_view text, const std::string& source) {
  NcuTextReader reader(source);
  for (Lines lines(text); lines.next();) reader.read(lines);
  return reader.finish();
}

}  // namespace warpsim::validation
