#include <warpsim/report/explain/timeline_figures.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <warpsim/arch/counter_definition.hpp>
#include <warpsim/report/format/html.hpp>
#include <warpsim/report/format/plot.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

using arch::WarpState;

constexpr std::array<std::string_view, arch::kWarpStates> kStateColours = {"purple", "blue", "orange"};
constexpr size_t kShades = 8;

double real(auto count) { return static_cast<double>(count); }

Axis timeAxis(sim::Cycle end) { return Axis{"cycles", 0, real(end)}.covering({}); }

/// Ticks on whole numbers, in the middle of rows that count from the top.
Axis rowAxis(const std::string& title, uint32_t rows) {
  Axis axis = Axis{title, rows, 0}.covering({});
  std::erase_if(axis.ticks, [rows](const Tick& tick) {
    return tick.value != std::floor(tick.value) || tick.value >= rows;
  });
  for (Tick& tick : axis.ticks) tick.value += 0.5;
  return axis;
}

/// The top of the scale of warps: a multiple of kShades that no SM passes.
double topOfScale(const sim::Timeline& timeline) {
  double top = timeline.ceilingWarps;
  for (size_t row = 0; row < timeline.rows.size(); ++row) {
    for (size_t bin = 0; bin < timeline.bins(); ++bin) top = std::max(top, timeline.meanResident(row, bin));
  }
  return std::ceil(top / kShades) * kShades;
}

std::vector<Point> outlineOf(const sim::Timeline& timeline, const std::vector<double>& heights) {
  std::vector<Point> outline = {{0, 0}};
  for (size_t bin = 0; bin < heights.size(); ++bin) {
    outline.push_back({real(timeline.binStart(bin)), heights[bin]});
    outline.push_back({real(timeline.binStart(bin + 1)), heights[bin]});
  }
  outline.push_back({real(timeline.end), 0});
  return outline;
}

/// The first blocks of the one SM whose warps were recorded, and the cycle up to which no later block is on
/// it.
std::pair<std::vector<const sim::BlockSpan*>, sim::Cycle> followedBlocks(const sim::Timeline& timeline) {
  std::vector<const sim::BlockSpan*> blocks;
  for (const sim::BlockSpan& block : timeline.blocks) {
    if (!block.warps.empty()) blocks.push_back(&block);
  }
  const bool cut = timeline.followedBlocksStarted > blocks.size();
  return {blocks, cut ? std::max(blocks.back()->start, blocks.front()->end) : timeline.end};
}

}  // namespace

std::string warpsOverTimeFigure(const sim::Timeline& timeline) {
  const double most = topOfScale(timeline);
  Axis warps{fmt::format("warps per SM, of {}", timeline.maxWarps), 0, most};
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    warps.ticks.push_back({share * most, grouped(share * most)});
  }
  Plot plot(timeAxis(timeline.end), warps.covering({}));
  // Each state is drawn over the sum of itself and those under it, the topmost first.
  constexpr std::array kFromTop = {WarpState::Launching, WarpState::Draining, WarpState::Running};
  for (size_t top = 0; top < kFromTop.size(); ++top) {
    std::vector<double> heights(timeline.bins());
    for (size_t bin = 0; bin < heights.size(); ++bin) {
      for (size_t under = top; under < kFromTop.size(); ++under)
        heights[bin] += timeline.meanWarps(bin, kFromTop[under]);
    }
    plot.area(outlineOf(timeline, heights), kStateColours[static_cast<size_t>(kFromTop[top])]);
  }
  for (size_t state = 0; state < arch::kWarpStates; ++state)
    plot.legend(arch::kWarpStateNames[state], kStateColours[state]);
  plot.line({{0, real(timeline.ceilingWarps)}, {real(timeline.end), real(timeline.ceilingWarps)}}, "ink",
            true);
  return htmlFigure("Warps over time", plot.svg(),
                    fmt::format("The mean over {}. The dashed line is the calculator's ceiling, {}.",
                                counted(timeline.sms, "SM"), counted(timeline.ceilingWarps, "warp")));
}

std::string smMapFigure(const sim::Timeline& timeline) {
  const double warpsPerShade = topOfScale(timeline) / kShades;
  std::array<std::vector<Point>, kShades + 1> corners;
  for (size_t row = 0; row < timeline.rows.size(); ++row) {
    const auto shadeOf = [&](size_t bin) {
      return static_cast<size_t>(std::ceil(timeline.meanResident(row, bin) / warpsPerShade));
    };
    for (size_t first = 0, end = 0; first < timeline.bins(); first = end) {
      const size_t shade = shadeOf(first);
      while (end < timeline.bins() && shadeOf(end) == shade) ++end;
      corners[shade].push_back({real(timeline.binStart(first)), real(row * timeline.smsPerRow)});
      corners[shade].push_back({real(timeline.binStart(end)), real((row + 1) * timeline.smsPerRow)});
    }
  }
  Plot plot(timeAxis(timeline.end), rowAxis("SM", timeline.sms), {.grid = false});
  for (size_t shade = 1; shade <= kShades; ++shade) {
    plot.boxes(corners[shade], "blue", real(shade) / kShades);
    plot.legend(fmt::format("≤{:g}", real(shade) * warpsPerShade), "blue", real(shade) / kShades);
  }
  return htmlFigure("Every SM over time", plot.svg(), "Resident warps. An SM is blank while it holds none.");
}

std::string blocksOfOneSmFigure(const sim::Timeline& timeline) {
  const auto [blocks, end] = followedBlocks(timeline);
  uint32_t slots = 1;
  for (const sim::BlockSpan* block : blocks) slots = std::max(slots, block->slot + 1);
  Plot plot(timeAxis(end), rowAxis("block slot", slots), {.grid = false});
  std::array<std::vector<Point>, arch::kWarpStates> corners;
  std::vector<Point> starts;
  for (const sim::BlockSpan* block : blocks) {
    starts.push_back({real(block->start), real(block->slot)});
    starts.push_back({real(block->start) + real(end) / 400, real(block->slot + 1)});
    const auto heightAt = [&](size_t warp) {
      return block->slot + 0.08 + 0.84 * real(warp) / real(block->warps.size());
    };
    const std::string tip = fmt::format("block {}: cycles {} to {}", block->block,
                                        grouped(real(block->start)), grouped(real(block->end)));
    plot.box({real(block->start), heightAt(0), tip}, {real(block->end), heightAt(block->warps.size())},
             "rule");
    for (size_t warp = 0; warp < block->warps.size(); ++warp) {
      for (size_t state = 0; state < arch::kWarpStates; ++state) {
        corners[state].push_back({real(block->warps[warp].changes[state]), heightAt(warp)});
        corners[state].push_back({real(block->warps[warp].changes[state + 1]), heightAt(warp + 1)});
      }
    }
  }
  for (size_t state = 0; state < arch::kWarpStates; ++state) {
    plot.boxes(corners[state], kStateColours[state]);
    plot.legend(arch::kWarpStateNames[state], kStateColours[state]);
  }
  plot.boxes(starts, "card");
  plot.legend("gone, while its block stays", "rule");
  const std::string leftOut = blocks.size() == timeline.followedBlocksStarted
                                  ? ""
                                  : fmt::format(" Shown are the first {} of this SM's {} blocks.",
                                                blocks.size(), grouped(real(timeline.followedBlocksStarted)));
  return htmlFigure(fmt::format("The blocks of SM {}", timeline.followedSm), plot.svg(),
                    "Each stripe of a block is a warp." + leftOut);
}

}  // namespace warpsim::report
