#include <warpsim/report/scorecard/scorecard.hpp>

#include <fmt/format.h>

#include <utility>

namespace warpsim::report {
namespace {

using namespace validation;
using Row = std::vector<std::string>;

std::string numberText(std::optional<double> value, int decimals) {
  return value ? fmt::format("{:.{}f}", *value, decimals) : "";
}

std::string sizeText(const Dim3& size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

void appendFigures(Row& row, const std::optional<Figures>& figures) {
  const Figures known = figures.value_or(Figures{});
  row.push_back(numberText(known.achievedOccupancyPct, 2));
  for (const auto& count : {known.activeCycles, known.elapsedCycles, known.warpInstructions})
    row.push_back(numberText(count, 0));
}

}  // namespace

std::string scorecardCsv(const Comparison& comparison) {
  Table table{
      {"launch", "kernel", "part", "library", "wgmma", "grid", "block", "theoretical_pct", "wave_model_pct"}};
  for (const std::string side : {"measured_", "simulated_"}) {
    for (const char* figure : {"occupancy_pct", "active_cycles", "elapsed_cycles", "warp_instructions"})
      table.headings.push_back(side + figure);
  }
  table.headings.push_back("failure");
  for (const ComparedLaunch& launch : comparison.launches) {
    const Shape& shape = launch.replayed.shape;
    Row row{launchLabel(comparison, launch),
            launch.function,
            std::string(partName(launch.part)),
            launch.library ? "yes" : "no",
            launch.wgmma ? "yes" : "no",
            sizeText(shape.grid),
            sizeText(shape.block),
            numberText(launch.theoreticalPct, 1),
            numberText(launch.waveModelPct, 1)};
    appendFigures(row, launch.measured);
    appendFigures(row, launch.replayed.simulated);
    row.push_back(launch.replayed.failure);
    table.add(std::move(row));
  }
  return table.csv();
}

}  // namespace warpsim::report
