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
#include <warpsim/validation/profiles/table_layout.hpp>

namespace warpsim::validation {
namespace {

using Row = std::vector<std::string_view>;

std::optional<uint64_t> countIn(std::string_view cell) {
  const std::optional<Quantity> number = parseQuantity(cell);
  if (!number) return std::nullopt;
  return static_cast<uint64_t>(std::min(number->value, 1e18));
}

class TableReader {
 public:
  explicit TableReader(std::string source) : source_(std::move(source)) {}

  void read(std::string_view line, size_t number) {
    line_ = number;
    if (line.starts_with("==")) {
      if (contains(line, "Profiling application:") || contains(line, "Connected to process"))
        launches_.clear();
      return;
    }
    if (layout_ && layout_->delimiter == kSpaces && readRule(line)) return;
    const Row row = layout_ ? cellsOf(line) : Row();
    const bool figures = hasFigure(row);
    if (figures && row.size() >= layout_->width) return readRow(row);
    if (!figures && (readKernelLine(line) || readHeadings(line))) return;
    if (!layout_) return;
    if (!figures && awaitsUnits_ && row.size() >= layout_->width) return readUnits(row);
    if (figures && layout_->delimiter != kSpaces && row.size() * 2 >= layout_->width) {
      collector_->note(fmt::format("line {} is cut short, and was left out", number));
    }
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
    columnStarts_.clear();
    awaitsUnits_ = true;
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

  /// Nsight Systems leaves cells blank, and rules its columns with dashes.
  bool readRule(std::string_view line) {
    if (!contains(line, "--") || line.find_first_not_of("- ") != std::string_view::npos) return false;
    columnStarts_.clear();
    for (const std::string_view dashes : wordsOf(line)) {
      columnStarts_.push_back(static_cast<size_t>(dashes.data() - line.data()));
    }
    return true;
  }

  Row cellsOf(std::string_view line) const {
    if (columnStarts_.empty()) return splitCells(line, layout_->delimiter);
    Row row;
    for (size_t i = 0; i < columnStarts_.size() && columnStarts_[i] < line.size(); ++i) {
      const size_t end = i + 1 < columnStarts_.size() ? columnStarts_[i + 1] : line.size();
      row.push_back(trimBlanks(line.substr(columnStarts_[i], end - columnStarts_[i])));
    }
    return row;
  }

  void readUnits(const Row& row) {
    for (MetricColumn& column : layout_->metrics) {
      if (!meansNoValue(row[column.index])) column.unit = row[column.index];
    }
  }

  /// 0 where the cell has no value.
  uint64_t checkedCount(std::string_view cell) const {
    const std::optional<uint64_t> count = countIn(cell);
    if (!count && !meansNoValue(cell)) fail("{}:{}: {} is no number", source_, line_, quotedInput(cell));
    return count.value_or(0);
  }

  void readRow(const Row& row) {
    awaitsUnits_ = false;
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
    launch.architecture = parseCapability(cell(Column::Capability));
    launch.process = countIn(cell(Column::Process)).value_or(0);
    launch.processName = cell(Column::ProcessName);
    launch.calls = std::max<uint64_t>(1, countIn(cell(Column::Calls)).value_or(1));
    launch.grid = parseDim3(cell(Column::Grid));
    launch.block = parseDim3(cell(Column::Block));
    // A row without a grid may be the program's own output.
    if (launch.grid) checkedCount(cell(Column::Capability));
    // Older summaries have one number in place of three.
    if (!launch.grid) collector_->set({std::string(metric::kGridSize)}, cell(Column::Grid), "", line_);
    if (!launch.block) collector_->set({std::string(metric::kBlockSize)}, cell(Column::Block), "", line_);
  }

  /// GPU traces list copies and page faults among the kernels, with no grid.
  bool isTransfer(const Row& row) const {
    if (layout_->profiler == Profiler::NsightCompute) return false;
    if (layout_->has(Column::Grid)) return meansNoValue(layout_->cell(row, Column::Grid));
    return std::ranges::any_of(layout_->metrics, [&](const MetricColumn& column) {
      return column.target.key == metric::kGridX && meansNoValue(row[column.index]);
    });
  }

  void readLaunch(const Row& row) {
    const std::string_view name = layout_->cell(row, Column::Name);
    if (isTransfer(row) || (name.empty() && layout_->has(Column::Name))) return;
    // A spreadsheet's row of totals has a word where the launch's number or time belongs.
    if (const std::string first = folded(row[0]); first == "total" || first == "sum" || first == "average") {
      if (layout_->columns[static_cast<size_t>(Column::Name)] != 0) return;
    }
    addLaunch(row);
    for (const MetricColumn& column : layout_->metrics) {
      const std::string_view value = row[column.index];
      const bool timeWithoutUnit = column.target.key == metric::kDuration && column.unit.empty() &&
                                   layout_->profiler != Profiler::NsightCompute && !value.ends_with('s');
      if (!value.empty() && !timeWithoutUnit) collector_->set(column.target, value, column.unit, line_);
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
  size_t line_ = 0;
  bool awaitsUnits_ = false;
};

}  // namespace

std::vector<Profile> readTables(std::string_view text, const std::string& source) {
  TableReader reader(source);
  for (Lines lines(text); lines.next();) reader.read(lines.text(), lines.number());
  return reader.finish();
}

}  // namespace warpsim::validation
