// Many launches at a glance: a row for each kernel and shape, by time.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <warpsim/cli/views/format/table.hpp>
#include <warpsim/validation/explain/launch_groups.hpp>

namespace warpsim::cli {

struct LaunchTable {
  Table table;
  std::string legend;
  validation::LaunchGroup first;  ///< That of the first row.
};

/// Of at least one launch.
LaunchTable launchTable(const std::vector<validation::Explanation>& explanations, size_t mostRows,
                        size_t nameColumns);

bool hasImpossibleReading(const validation::Explanation& explanation);

}  // namespace warpsim::cli
