#include <warpsim/validation/profiles/table_cells.hpp>

#include <algorithm>
#include <array>

#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/collector.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/quantity.hpp>

namespace warpsim::validation {
namespace {

/// Those of nvprof's headings that have two words.
constexpr auto kLongHeadings = std::to_array<std::array<std::string_view, 2>>({{"Grid", "Size"},
                                                                               {"Block", "Size"},
                                                                               {"Src", "Dev"},
                                                                               {"Src", "Ctx"},
                                                                               {"Dst", "Dev"},
                                                                               {"Dst", "Ctx"},
                                                                               {"Parent", "ID"},
                                                                               {"Unified", "Memory"},
                                                                               {"Virtual", "Address"}});

/// A user may have added this many columns before the first, and left the row of units as it was.
constexpr size_t kMostShift = 16;

bool startsRemark(std::string_view word) {
  return word.starts_with('#') || word.starts_with("//") || word.starts_with("<-");
}

/// Words, of which "(30 12 1)" and "Low (2)" are one each, up to a remark.
Cells valuesOf(std::string_view line) {
  Cells values;
  bool open = false;
  for (const std::string_view word : wordsOf(line)) {
    // Kernels' names have such marks too, but never at the start of a word.
    if (startsRemark(word)) break;
    const bool isLevel = word.starts_with('(') && word.ends_with(')') && !values.empty();
    if (open || isLevel) {
      values.back() = spanOf(values.back(), word);
    } else {
      values.push_back(word);
    }
    open = (open || (word.size() > 1 && word[0] == '(' && isDigit(word[1]))) && !word.ends_with(')');
  }
  return values;
}

bool isFigureOrDash(std::string_view value) { return value == "-" || isDigit(value[0]); }

std::string_view unitAt(const Cells& row, const MetricColumn& column, size_t shift) {
  const size_t index = column.index - shift;
  return column.index >= shift && index < row.size() && !meansNoValue(row[index]) ? row[index] : "";
}

/// Whether the row, moved right by `shift` cells, has the unit that each time, size and share must have.
bool unitsSuit(const Cells& row, size_t shift, const TableLayout& layout) {
  bool shown = row.size() + shift >= layout.width;
  for (const MetricColumn& column : layout.metrics) {
    const std::string_view unit = unitAt(row, column, shift);
    const std::string& key = column.target.key;
    if (!column.unit.empty() || (!needsUnit(key) && !contains(key, "pct"))) continue;
    // nvprof's ratios and levels have no unit, and a factor makes them percent.
    if (needsUnit(key) ? !suitsUnit(key, unit) : unit != (column.target.factor == 1 ? "%" : "")) return false;
    shown |= !unit.empty();
  }
  return shown;
}

}  // namespace

std::vector<size_t> ruledColumnStarts(std::string_view line) {
  std::vector<size_t> starts;
  if (!contains(line, "--") || line.find_first_not_of("- ") != std::string_view::npos) return starts;
  for (const std::string_view dashes : wordsOf(line))
    starts.push_back(static_cast<size_t>(dashes.data() - line.data()));
  return starts;
}

Cells ruledCells(std::string_view line, const std::vector<size_t>& columnStarts) {
  Cells row;
  for (size_t i = 0; i < columnStarts.size() && columnStarts[i] < line.size(); ++i) {
    const size_t end = i + 1 < columnStarts.size() ? columnStarts[i + 1] : line.size();
    row.push_back(trimBlanks(line.substr(columnStarts[i], end - columnStarts[i])));
  }
  return row;
}

Cells nvprofHeadings(std::string_view line) {
  Cells headings;
  if (!contains(line, " Context ") || line.find_first_of(",;|") != std::string_view::npos) return headings;
  for (const std::string_view word : wordsOf(withoutRemark(line))) {
    if (!headings.empty() && std::ranges::count(kLongHeadings, std::array{headings.back(), word}) != 0) {
      headings.back() = spanOf(headings.back(), word);
    } else {
      headings.push_back(word);
    }
  }
  const Cells kDeviceColumns = {"Device", "Context", "Stream"};
  const auto found =
      std::search(headings.begin(), headings.end(), kDeviceColumns.begin(), kDeviceColumns.end());
  return found == headings.end() ? Cells() : headings;
}

Cells nvprofCells(std::string_view line, const TableLayout& layout) {
  const size_t device = layout.indexOf(Column::Device).value_or(0);
  const size_t name = layout.indexOf(Column::Name).value_or(0);
  const Cells values = valuesOf(line);
  if (name <= device || values.size() < layout.headings) return {};
  // The device's name may end in a number, so the columns behind it are counted back from the kernel's name.
  const size_t between = name - device - 1;
  const size_t nameEnd = values.size() - (layout.headings - name - 1);
  size_t nameStart = device + 1;
  for (size_t figures = 0; nameStart < nameEnd; ++nameStart) {
    if (!isFigureOrDash(values[nameStart]) && figures >= between) break;
    figures = isFigureOrDash(values[nameStart]) ? figures + 1 : 0;
  }
  if (nameStart == nameEnd) return {};
  Cells row;
  const auto keep = [&](size_t from, size_t to) {
    for (size_t i = from; i < to; ++i) row.push_back(values[i]);
  };
  keep(0, device);
  row.push_back(spanOf(values[device], values[nameStart - between - 1]));
  keep(nameStart - between, nameStart);
  row.push_back(spanOf(values[nameStart], values[nameEnd - 1]));
  keep(nameEnd, values.size());
  return row;
}

bool fillsNvprofsColumn(std::string_view gpu) {
  constexpr size_t kLetters = 15;
  return gpu.size() == kLetters || gpu == "NVIDIA GeForce";
}

bool hasFigureInUse(const Cells& row, const TableLayout& layout) {
  const auto figureAt = [&](std::optional<size_t> index) {
    if (!index || *index >= row.size() || row[*index].empty()) return false;
    const std::string_view cell = row[*index];
    const bool isLevel = cell.size() > 2 && cell.ends_with(')') && isDigit(cell[cell.size() - 2]);
    return isDigit(cell[0]) || isLevel;
  };
  const auto within = std::ranges::lower_bound(layout.metrics, row.size(), {}, &MetricColumn::index);
  return std::ranges::any_of(layout.columns, figureAt) ||
         std::ranges::any_of(layout.metrics.begin(), within, figureAt, &MetricColumn::index);
}

void takeUnits(const Cells& row, TableLayout& layout) {
  if (row.size() * 2 < layout.width) return;
  const size_t lacking = layout.headings - std::min(row.size(), layout.headings);
  for (size_t shift = 0; shift <= std::min(lacking, kMostShift); ++shift) {
    if (lacking > 0 && !unitsSuit(row, shift, layout)) continue;
    for (MetricColumn& column : layout.metrics) {
      if (const std::string_view unit = unitAt(row, column, shift); !unit.empty()) column.unit = unit;
    }
    return;
  }
}

bool lacksUnits(const TableLayout& layout) {
  return std::ranges::any_of(layout.metrics, [](const MetricColumn& column) {
    return column.unit.empty() && needsUnit(column.target.key);
  });
}

}  // namespace warpsim::validation
