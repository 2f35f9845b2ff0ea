// What the columns of a profiler's table hold, from its line of headings.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/validation/profiles/measured.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::validation {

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
};
inline constexpr size_t kColumnRoles = static_cast<size_t>(Column::Samples) + 1;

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
  size_t width = 0;  ///< A row has at least this many cells.
  std::array<std::optional<size_t>, kColumnRoles> columns;
  std::vector<MetricColumn> metrics;
  std::vector<StallColumn> stalls;

  bool has(Column column) const { return columns[static_cast<size_t>(column)].has_value(); }
  /// Empty where the table has no such column.
  std::string_view cell(const std::vector<std::string_view>& row, Column column) const {
    const auto& index = columns[static_cast<size_t>(column)];
    return index && *index < row.size() ? row[*index] : std::string_view();
  }
};

/// Nothing if the line is not the headings of a table that warpsim reads.
std::optional<TableLayout> layoutOf(std::string_view line);

}  // namespace warpsim::validation
