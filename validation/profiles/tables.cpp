#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/collector.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/quantity.hpp>
#include <warpsim/validation/profiles/readers.hpp>
#include <warpsim/validation/profiles/table_cells.hpp>

namespace warpsim::validation {
namespace {

using Row = Cells;

std::optional<uint64_t> countIn(std::string_view cell) {
  const std::optional<Quantity> number = parseQuantity(cell);
  if (!number) return std::nullopt;
  return static_cast<uint64_t>(std::min(number->value, 1e18));
}

/// In ns. Only those are whole, so in any other unit the mark of "210.100" is a decimal one.
double timeIn(const Quantity& time, std::string_view unit) {
  return time.value * unitScale(unit, false) / (time.doubtfulMark != 0 && unit != "ns" ? 1000 : 1);
}

/// Good for comparing within a column, whose unit need not be known for that.
std::optional<double> startIn(std::string_view cell, bool inNs) {
  const std::optional<Quantity> start = parseQuantity(cell);
  if (!start) return std::nullopt;
  return timeIn(*start, start->unit.empty() && inNs ? "ns" : start->unit);
}

Order orderOf(const TableLayout& layout) {
  if (layout.profiler == Profiler::NsightCompute) return layout.has(Column::Id) ? Order::Id : Order::Rows;
  if (layout.has(Column::Start)) return Order::Start;
  return layout.has(Column::Correlation) ? Order::Correlation : Order::Rows;
}

class TableReader {
 public:
  explicit TableReader(std::string source) : source_(std::move(source)) {}

  void read(const Lines& lines) {
    const std::string_view line = lines.text();
    line_ = lines.number();
    if (line.starts_with("==")) {
      if (contains(line, "Profiling application:") || contains(line, "Connected to process"))
        launches_.clear();
      return;
    }
    if (layout_ && layout_->delimiter == kSpaces) {
      if (auto starts = ruledColumnStarts(line); !starts.empty()) return starts.swap(columnStarts_);
    }
    const Row row = layout_ ? cellsOf(line) : Row();
    if (layout_ && hasFigureInUse(row, *layout_)) return readFigures(row, lines);
    if (readKernelLine(line) || readHeadings(line)) return;
    if (layout_ && awaitsUnits_) takeUnits(row, *layout_);
  }

  std::vector<Profile> finish() {
    std::vector<Profile> profiles;
    for (Collector& collector : collectors_) profiles.push_back(collector.finish());
    return profiles;
  }

 private:
  bool readHeadings(std::string_view line) {
    std::optional<TableLayout> layout = layoutOf(line);
    if (!layout) return false;
    layout_ = std::move(layout);
    auto known = std::ranges::find(collectors_, layout_->form, &Collector::form);
    if (known == collectors_.end())
      known = collectors_.emplace(known, source_, layout_->form, layout_->profiler);
    // nvprof's events and metrics are two tables of the same kernels; Nsight Compute numbers each table from
    // 0.
    if (&*known != collector_ || layout_->profiler != Profiler::Nvprof) launches_.clear();
    collector_ = &*known;
    collector_->beginTable(orderOf(*layout_));
    columnStarts_.clear();
    awaitsUnits_ = true;
    lastFigureAbove_ = {};
    if (layout_->kind == TableKind::RowPerInstruction) collector_->addLaunch(sourceKernel_);
    return true;
  }

  /// The source page names each kernel in a line of its own, above the headings.
  bool readKernelLine(std::string_view line) {
    const size_t end = line.find_first_of(",;\t");
    if (end == std::string_view::npos || folded(line.substr(0, end)) != "kernelname") return false;
    Row row = splitCells(line, line[end]);
    std::erase(row, "");
    if (row.size() != 2 || contains(row[1], "sm__")) return false;
    sourceKernel_ = undoubleQuotes(row[1]);
    return true;
  }

  Row cellsOf(std::string_view line) const {
    if (layout_->delimiter == kWords) return nvprofCells(line, *layout_);
    return columnStarts_.empty() ? splitCells(line, layout_->delimiter) : ruledCells(line, columnStarts_);
  }

  void readFigures(const Row& row, const Lines& lines) {
    if (row.size() < layout_->width) {
      const bool stopsHere = !lines.isEnded() && row.size() > 1;
      if (layout_->isDelimited() && (row.size() * 2 >= layout_->width || stopsHere))
        collector_->noteCutShort(line_);
      return;
    }
    if (layout_->isDelimited() && !fitsHeadings(row)) return;
    if (endsInItsLastFigure(row, lines)) return collector_->noteCutShort(line_);
    if (std::exchange(awaitsUnits_, false) && layout_->isDelimited()) findUnitsBelow(lines);
    readRow(row);
  }

  /// Behind the last heading, a row may have a remark. Any other extra cell could have moved the rest.
  bool fitsHeadings(const Row& row) const {
    if (row.size() <= layout_->headings) return true;
    const Row extra(row.begin() + static_cast<ptrdiff_t>(layout_->headings), row.end());
    if (std::ranges::all_of(extra, &std::string_view::empty)) return true;
    if (figuresAmong(row) == row.size()) return false;  // The program's own output.
    if (figuresAmong(extra) == 0 && !parseNumber(layout_->cell(row, Column::Name))) return true;
    fail(
        "{}:{}: this row has {} cells under {} headings. Give a column that was added a heading, and put a "
        "name "
        "with '{}' in quotes",
        source_, line_, row.size(), layout_->headings, layout_->delimiter);
  }

  /// A file without quotes may stop inside a figure, which then has fewer decimals than the one above it.
  bool endsInItsLastFigure(const Row& row, const Lines& lines) {
    const std::string_view above = std::exchange(lastFigureAbove_, row[layout_->width - 1]);
    if (lines.isEnded() || row[layout_->width - 1].end() != lines.text().end()) return false;
    const std::optional<Quantity> last = parseQuantity(lastFigureAbove_);
    if (!last) return false;
    const int decimalsAbove =
        layout_->kind == TableKind::RowPerLaunch ? parseQuantity(above).value_or(Quantity()).decimals : 0;
    if (last->decimals < decimalsAbove && last->doubtfulMark == 0) return true;
    if (decimalsAbove == 0) collector_->noteOpenEnd(line_);
    return false;
  }

  /// Sorting in a spreadsheet moves the row of units among the others.
  void findUnitsBelow(Lines lines) {
    while (lacksUnits(*layout_) && lines.next()) {
      const Row row = cellsOf(lines.text());
      if (hasFigureInUse(row, *layout_)) continue;
      if (layoutOf(lines.text())) return;
      takeUnits(row, *layout_);
    }
  }

  /// 0 where the cell has no value.
  uint64_t checkedCount(std::string_view cell) const {
    const std::optional<uint64_t> count = countIn(cell);
    if (!count && !meansNoValue(cell)) fail("{}:{}: {} is no number", source_, line_, quotedInput(cell));
    return count.value_or(0);
  }

  void readRow(const Row& row) {
    switch (layout_->kind) {
      case TableKind::RowPerLaunch:
        return readLaunch(row);
      case TableKind::RowPerMetric:
        return readMetric(row);
      case TableKind::RowPerInstruction:
        return readInstruction(row);
    }
  }

  void addLaunch(const Row& row) {
    const auto cell = [&](Column column) { return layout_->cell(row, column); };
    MeasuredLaunch& launch = collector_->addLaunch(undoubleQuotes(cell(Column::Name)));
    if (!parseNumber(cell(Column::Device))) launch.gpu = deviceName(cell(Column::Device));
    if (layout_->delimiter == kWords && launch.gpu == cell(Column::Device) && fillsNvprofsColumn(launch.gpu))
      collector_->note(
          fmt::format("nvprof's text may have cut the GPU's name, {}, short", quotedInput(launch.gpu)));
    launch.architecture = parseCapability(cell(Column::Capability));
    launch.process = countIn(cell(Column::Process)).value_or(0);
    launch.processName = cell(Column::ProcessName);
    launch.calls = std::max<uint64_t>(1, countIn(cell(Column::Calls)).value_or(1));
    launch.grid = parseDim3(cell(Column::Grid));
    launch.block = parseDim3(cell(Column::Block));
    if (layout_->profiler == Profiler::NsightCompute) launch.id = countIn(cell(Column::Id));
    collector_->place(placeOf(row));
    // A row without a grid may be the program's own output.
    if (launch.grid) checkedCount(cell(Column::Capability));
    // Older summaries have one number in place of three.
    if (!launch.grid) collector_->set({std::string(metric::kGridSize)}, cell(Column::Grid), "", line_);
    if (!launch.block) collector_->set({std::string(metric::kBlockSize)}, cell(Column::Block), "", line_);
  }

  std::optional<double> placeOf(const Row& row) const {
    const Order order = orderOf(*layout_);
    if (order == Order::Start) return startIn(layout_->cell(row, Column::Start), layout_->startsInNs);
    return countIn(layout_->cell(row, order == Order::Id ? Column::Id : Column::Correlation));
  }

  /// 0 if it is not known.
  double durationIn(const Row& row) const {
    for (const MetricColumn& column : layout_->metrics) {
      if (column.target.key != metric::kDuration) continue;
      const Quantity time = parseQuantity(row[column.index]).value_or(Quantity());
      const std::string_view unit = time.unit.empty() ? column.unit : time.unit;
      return isUnitOfTime(unit) ? timeIn(time, unit) : 0;
    }
    return 0;
  }

  /// GPU traces list copies and page faults among the kernels, with no grid, and with names in square
  /// brackets.
  bool lacksGrid(const Row& row) const {
    if (layout_->profiler == Profiler::NsightCompute) return false;
    if (layout_->has(Column::Grid)) return meansNoValue(layout_->cell(row, Column::Grid));
    return std::ranges::any_of(layout_->metrics, [&](const MetricColumn& column) {
      return column.target.key == metric::kGridX && meansNoValue(row[column.index]);
    });
  }

  void readLaunch(const Row& row) {
    const std::string_view name = layout_->cell(row, Column::Name);
    if (name.empty() && layout_->has(Column::Name)) return;
    // A spreadsheet's row of totals has a word where the launch's number or time belongs.
    if (const std::string first = folded(row[0]); first == "total" || first == "sum" || first == "average") {
      if (layout_->indexOf(Column::Name) != 0U) return;
    }
    if (lacksGrid(row)) {
      if (!name.starts_with('[')) collector_->leaveOut(kGridless, durationIn(row));
      return;
    }
    addLaunch(row);
    for (const MetricColumn& column : layout_->metrics) {
      const std::string_view value = row[column.index];
      const bool timeWithoutUnit = column.target.key == metric::kDuration && column.unit.empty() &&
                                   layout_->profiler != Profiler::NsightCompute && !value.ends_with('s');
      if (timeWithoutUnit) {
        collector_->note(
            "its times have no unit, and were left out; keep the row of units under the headings");
      } else if (!value.empty()) {
        collector_->set(column.target, value, column.unit, line_);
      }
    }
  }

  void readMetric(const Row& row) {
    const auto cell = [&](Column column) { return layout_->cell(row, column); };
    const auto target = metric::targetOf(cell(Column::MetricName), cell(Column::MetricUnit));
    const Identity identity{cell(Column::Id),     cell(Column::Process), cell(Column::Name),
                            cell(Column::Device), cell(Column::Grid),    cell(Column::Block)};
    const auto [known, isNew] = launches_.try_emplace(identity, collector_->size());
    if (isNew) addLaunch(row);
    collector_->returnTo(known->second);
    if (!target || cell(Column::MetricValue).empty()) return;
    if (target->key == "device__attribute_display_name") {
      collector_->current().gpu = cell(Column::MetricValue);
    } else {
      collector_->set(*target, cell(Column::MetricValue), cell(Column::MetricUnit), line_);
    }
  }

  void readInstruction(const Row& row) {
    const auto count = [&](Column column) { return checkedCount(layout_->cell(row, column)); };
    const std::optional<uint64_t> address = parseCount(layout_->cell(row, Column::Address));
    if (!address) return;
    MeasuredInstruction instruction{*address,
                                    std::string(layout_->cell(row, Column::Source)),
                                    count(Column::Executed),
                                    count(Column::ThreadsExecuted),
                                    count(Column::PredicatedOn),
                                    count(Column::Sectors),
                                    count(Column::Wavefronts),
                                    count(Column::Samples)};
    uint64_t most = 0;
    for (const StallColumn& stall : layout_->stalls) {
      if (stall.index >= row.size()) break;
      const uint64_t samples = checkedCount(row[stall.index]);
      if (samples <= most) continue;
      most = samples;
      instruction.stall = stall.reason;
    }
    collector_->current().instructions.push_back(std::move(instruction));
  }

  using Identity = std::array<std::string_view, 6>;

  std::string source_;
  std::list<Collector> collectors_;
  Collector* collector_ = nullptr;
  std::optional<TableLayout> layout_;
  std::vector<size_t> columnStarts_;
  std::map<Identity, size_t> launches_;
  std::string sourceKernel_;
  std::string_view lastFigureAbove_;
  size_t line_ = 0;
  bool awaitsUnits_ = false;
};

}  // namespace

std::vector<Profile> readTables(std::string_view text, const std::string& source) {
  TableReader reader(source);
  for (Lines lines(text); lines.next();) reader.read(lines);
  return reader.finish();
}

}  // namespace warpsim::validation
