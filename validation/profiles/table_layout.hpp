// What the columns of a profiler's table hold, from its line of headings.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/measured.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::validation {

/// As a delimiter: nvprof's text, whose cells are told by their words, since a paste loses its columns.
inline constexpr char kWords = '\0';

enum class TableKind : uint8_t {
  RowPerLaunch,
  RowPerMetric,
  RowPerInstruction,
};

enum class Column : uint8_t {
  Name,
  Id,
  Process,
  ProcessName,
  Device,
  Capability,
  Grid,
  Block,
  Calls,
  MetricName,
  MetricUnit,
  MetricValue,
  Address,
  Source,
  Executed,
  ThreadsExecuted,
  PredicatedOn,
  Sectors,
  Wavefronts,
  Samples,
  // These only put launches in order, so a row may lack them.
  Start,
  Correlation,
};
inline constexpr size_t kColumnRoles = static_cast<size_t>(Column::Correlation) + 1;

struct MetricColumn {
  size_t index = 0;
  std::string heading;
  std::string unit;  ///< From the heading, or from the row under it.
  metric::Target target;
};

struct StallColumn {
  size_t index = 0;
  std::string reason;
};

struct TableLayout {
  TableKind kind = TableKind::RowPerLaunch;
  Profiler profiler = Profiler::NsightCompute;
  std::string form;
  char delimiter = ',';
  size_t headings = 0;
  size_t width = 0;  ///< A row has at least this many cells.
  bool startsInNs = false;
  std::array<std::optional<size_t>, kColumnRoles> columns;
  std::vector<MetricColumn> metrics;
  std::vector<StallColumn> stalls;

  std::optional<size_t> indexOf(Column column) const { return columns[static_cast<size_t>(column)]; }
  bool has(Column column) const { return indexOf(column).has_value(); }
  /// Whether a character parts its cells, and not blanks.
  bool isDelimited() const { return delimiter != kSpaces && delimiter != kWords; }
  /// Empty where the table has no such column.
  std::string_view cell(const std::vector<std::string_view>& row, Column column) const {
    const std::optional<size_t> index = indexOf(column);
    return index && *index < row.size() ? row[*index] : std::string_view();
  }
};

/// Nothing if the line is not the headings of a table that warpsim reads.
std::optional<TableLayout> layoutOf(std::string_view line);

}  // namespace warpsim::validation
