// What the views of a sweep show.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/report/format/table.hpp>
#include <warpsim/validation/sweep/sensitivity.hpp>

namespace warpsim::report {

struct SweepReport {
  const validation::SweepPlan& plan;
  const validation::SweepResults& results;
  validation::SweepSummary summary;
  std::vector<validation::SweepAxis> axes;  ///< Empty for the sensitivity view.
  std::vector<validation::Sensitivity> ranking;
};

/// "h100 with sm.max_warps=96, takes 12.3 us at ..."
std::string baselineText(const SweepReport& report);
/// A row for each point, or in the sensitivity view for each resource.
Table sweepTable(const SweepReport& report);
/// What the table's marks stand for, and what was approximated.
std::vector<std::string> sweepFootnotes(const SweepReport& report);
/// "sm.max_warps=96 chip.sms=66"
std::string settingsText(const validation::PointSettings& settings);
std::string speedupText(std::optional<double> speedup);

std::string sweepText(const SweepReport& report, size_t columns);
/// A row for each launch at each point.
std::string sweepCsv(const SweepReport& report);
std::string sweepPage(const SweepReport& report);
/// Hands over a point at a time, since the whole can take gigabytes.
void writeSweepJson(const SweepReport& report, const std::function<void(std::string_view)>& write);

}  // namespace warpsim::report
