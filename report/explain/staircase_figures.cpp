#include <warpsim/report/explain/staircase_figures.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <warpsim/arch/staircase.hpp>
#include <warpsim/report/format/html.hpp>
#include <warpsim/report/format/plot.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

struct StairView {
  arch::StairAxis axis;
  std::string_view title;
  std::string_view unit;
  double perUnit = 1;
};

std::string staircaseFigure(const arch::Gpu& gpu, const Shape& shape, const StairView& view) {
  std::vector<Point> outline;
  for (const arch::Stair& stair : arch::staircase(gpu, shape, view.axis)) {
    outline.push_back(
        {outline.empty() ? stair.first / view.perUnit : outline.back().x, stair.theoreticalPct});
    outline.push_back({stair.last / view.perUnit, stair.theoreticalPct});
  }
  if (outline.empty()) return "";
  const double ownPct = arch::calculateOccupancy(gpu, shape).theoreticalPct;
  const double own = static_cast<double>(arch::valueOn(shape, view.axis)) / view.perUnit;
  Plot plot(Axis{std::string(view.unit), 0, std::max(own, outline.back().x)}.covering({}),
            Axis{"theoretical occupancy, %", 0, 100}.covering({}), {.height = 220});
  plot.line(outline, "blue");
  plot.dot({own, ownPct, fmt::format("{:g} {}: {}", own, view.unit, percentText(ownPct))}, "orange", 6);
  plot.legend(fmt::format("this launch: {:.4g} {}", own, view.unit), "orange");
  return htmlFigure(view.title, plot.svg());
}

}  // namespace

std::string staircaseFigures(const arch::Gpu& gpu, const Shape& shape) {
  return staircaseFigure(gpu, shape, {arch::StairAxis::Threads, "Block size", "threads"}) +
         staircaseFigure(gpu, shape, {arch::StairAxis::Registers, "Registers per thread", "registers"}) +
         staircaseFigure(gpu, shape, {arch::StairAxis::SharedBytes, "Shared memory per block", "KiB", 1024});
}

}  // namespace warpsim::report
