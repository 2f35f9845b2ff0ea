// Many launches at a glance: a row for each kernel and shape, by time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <warpsim/explain/launch_groups.hpp>
#include <warpsim/report/format/table.hpp>

namespace warpsim::report {

struct LaunchTable {
  Table table;
  std::string legend;
  explain::LaunchGroup first;  ///< The launches of the first row.
};

/// `explanations` must not be empty.
LaunchTable launchTable(const std::vector<explain::Explanation>& explanations, size_t mostRows,
                        size_t nameColumns);

bool hasImpossibleReading(const explain::Explanation& explanation);

}  // namespace warpsim::report
