// What validate prints and writes.
#pragma once

#include <string>
#include <vector>

#include <warpsim/report/format/json.hpp>
#include <warpsim/report/format/table.hpp>
#include <warpsim/validation/score.hpp>

namespace warpsim::report {

struct TitledTable {
  std::string title;
  Table table;
};

/// "94 launches of 37 kernels on h100, 0 failed"
std::string scoreHeadline(const validation::Comparison& comparison, const validation::Score& score);
/// "CAPTURE/N"
std::string launchLabel(const validation::Comparison& comparison, const validation::ComparedLaunch& launch);

Table launchesTable(const validation::Comparison& comparison);
/// The scorecard's tables that have any rows, the summary last.
std::vector<TitledTable> scorecardTables(const validation::Comparison& comparison,
                                         const validation::Scorecard& card);

std::string scorecardText(const validation::Comparison& comparison, const validation::Scorecard& card,
                          bool withLaunches);
std::string scorecardCsv(const validation::Comparison& comparison);
/// The compared launches as JSON, without the summary.
Json comparisonJson(const validation::Comparison& comparison);
Json scorecardJson(const validation::Comparison& comparison, const validation::Scorecard& card);
std::string scorecardPage(const validation::Comparison& comparison, const validation::Scorecard& card);

}  // namespace warpsim::report
