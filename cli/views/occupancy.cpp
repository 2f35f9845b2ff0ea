#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <warpsim/arch/staircase.hpp>
#include <warpsim/cli/views/format/table.hpp>
#include <warpsim/cli/views/format/text.hpp>
#include <warpsim/cli/views/kernel_json.hpp>
#include <warpsim/cli/views/occupancy.hpp>

namespace warpsim::cli {
namespace {

using arch::Limit;
using arch::Occupancy;
using arch::StairAxis;

constexpr std::array kAxes = {StairAxis::Threads, StairAxis::Registers, StairAxis::SharedBytes};

std::string number(uint64_t count) { return grouped(static_cast<double>(count)); }

std::vector<std::string_view> bindingNames(const Occupancy& occupancy) {
  std::vector<std::string_view> names;
  for (const Limit limit : occupancy.binding) names.push_back(arch::kLimitNames[static_cast<size_t>(limit)]);
  return names;
}

std::string bindingText(const Occupancy& occupancy) {
  return inWords(fmt::format("{}", fmt::join(bindingNames(occupancy), " and ")));
}

double wavesOf(const Shape& shape, const Occupancy& occupancy) {
  return static_cast<double>(shape.grid.count()) / static_cast<double>(occupancy.blocksPerWave);
}

std::string limitsText(const arch::Gpu& gpu, const Shape& shape, const Occupancy& occupancy) {
  const std::array<std::pair<uint64_t, uint64_t>, arch::kLimitNames.size()> amounts = {
      {{1, gpu.sm.maxBlocks},
       {occupancy.warpsPerBlock, gpu.sm.maxWarps},
       {occupancy.registersPerBlock, gpu.sm.registers},
       {occupancy.sharedBytesPerBlock, occupancy.capacity.carveoutBytes},
       {shape.barriers, gpu.sm.barriers}}};
  Table table{{"<limit", "per block", "per SM", "allows", "left over", "<"}};
  for (size_t i = 0; i < amounts.size(); ++i) {
    const auto limit = static_cast<Limit>(i);
    const auto [each, pool] = amounts[i];
    if (limit == Limit::Barriers && pool == 0) continue;
    std::string remark = std::ranges::count(occupancy.binding, limit) != 0 ? "<- binds" : "";
    if (limit == Limit::SharedMemory && pool < gpu.sm.sharedBytes)
      remark += fmt::format("{}{} carve-out, of up to {}", remark.empty() ? "" : "; ",
                            shape.carveout ? "the chosen" : "the driver's", number(gpu.sm.sharedBytes));
    table.add({inWords(arch::kLimitNames[i]), number(each), number(pool),
               each == 0 ? "any" : number(occupancy.limit(limit)),
               number(pool - each * occupancy.capacity.blocksPerSm), remark});
  }
  return table.text("  ");
}

std::string wasteText(const arch::Gpu& gpu, const Shape& shape, const Occupancy& occupancy) {
  const arch::Waste waste = arch::wasteOf(gpu, shape);
  std::vector<std::string> parts;
  if (waste.lanes > 0) parts.push_back(counted(waste.lanes, "lane"));
  if (waste.registers > 0) parts.push_back(counted(waste.registers, "register"));
  if (const uint64_t bytes = waste.sharedBytes - gpu.sm.reservedSharedBytes; bytes > 0)
    parts.push_back(counted(bytes, "byte") + " of shared memory");
  std::string text = parts.empty() ? "Rounding wastes nothing in a block"
                                   : fmt::format("Rounding wastes {} in each block", fmt::join(parts, ", "));
  if (gpu.sm.reservedSharedBytes > 0)
    text += fmt::format("; the driver reserves {} bytes", number(gpu.sm.reservedSharedBytes));
  text += ".\n";
  if (waste.unroundedBlocks > occupancy.capacity.blocksPerSm)
    text += fmt::format("Plain division would give {}.\n", counted(waste.unroundedBlocks, "block"));
  return text;
}

std::string gainsText(const arch::Gpu& gpu, const Shape& shape, const Occupancy& occupancy) {
  std::string text;
  for (const arch::Gain& gain : arch::smallestGains(gpu, shape)) {
    text +=
        fmt::format("With {}: {}, {}.\n", gain.change, counted(gain.occupancy.capacity.blocksPerSm, "block"),
                    percentText(gain.occupancy.theoreticalPct));
  }
  if (const double printed = arch::printedTheoreticalPct(gpu, shape, gpu.counter);
      occupancy.refusal.empty() && printed != occupancy.theoreticalPct)
    text += fmt::format("This GPU's profiler ({}) would print {}, by a rule of its own.\n",
                        printable(gpu.counter.name), percentText(printed));
  return text;
}

std::string gridText(const arch::Gpu& gpu, const Shape& shape, const Occupancy& occupancy) {
  const uint64_t blocks = shape.grid.count();
  std::string text = fmt::format("The grid is {:.2f} waves of {} on {}", wavesOf(shape, occupancy),
                                 counted(occupancy.blocksPerWave, "block"), counted(gpu.chip.sms, "SM"));
  if (const uint64_t last = blocks % occupancy.blocksPerWave; last != 0)
    text += fmt::format(
        "; the {} is {} full", blocks == last ? "only one" : "last",
        percentText(100.0 * static_cast<double>(last) / static_cast<double>(occupancy.blocksPerWave)));
  return text + ".\n";
}

std::string staircaseText(const arch::Gpu& gpu, const Shape& shape, StairAxis axis) {
  constexpr std::array kHeadings = {"threads", "registers", "shared bytes"};
  constexpr double kBarColumns = 32;
  Table table{{kHeadings[static_cast<size_t>(axis)], "blocks", "warps", "theoretical", "<", "<"}};
  const uint64_t here = arch::valueOn(shape, axis);
  for (const arch::Stair& stair : arch::staircase(gpu, shape, axis)) {
    table.add(
        {stair.first == stair.last ? number(stair.last) : number(stair.first) + " to " + number(stair.last),
         number(stair.blocksPerSm), number(stair.warpsPerSm), percentText(stair.theoreticalPct),
         std::string(static_cast<size_t>(std::lround(stair.theoreticalPct / 100 * kBarColumns)), '#'),
         here >= stair.first && here <= stair.last ? "<- here" : ""});
  }
  return "\n" + table.text("  ");
}

Json ceilingJson(Json json, uint32_t blocks, uint32_t warps, double percent) {
  return json.set("blocks_per_sm", blocks)
      .set("warps_per_sm", warps)
      .set("theoretical_occupancy_pct", percent);
}

Json staircasesJson(const arch::Gpu& gpu, const Shape& shape) {
  Json staircases;
  for (const StairAxis axis : kAxes) {
    Json stairs = Json::array();
    for (const arch::Stair& stair : arch::staircase(gpu, shape, axis))
      stairs.push(ceilingJson(Json().set("from", stair.first).set("to", stair.last), stair.blocksPerSm,
                              stair.warpsPerSm, stair.theoreticalPct));
    staircases.set(arch::kStairAxisNames[static_cast<size_t>(axis)], std::move(stairs));
  }
  return staircases;
}

Json gainsJson(const arch::Gpu& gpu, const Shape& shape) {
  Json gains = Json::array();
  for (const auto& [change, changed, occupancy] : arch::smallestGains(gpu, shape)) {
    gains.push(ceilingJson(Json()
                               .set("change", change)
                               .set("threads", changed.block.count())
                               .set("registers", changed.registers)
                               .set("shared_bytes", changed.sharedBytes()),
                           occupancy.capacity.blocksPerSm, occupancy.warpsPerSm, occupancy.theoreticalPct));
  }
  return gains;
}

}  // namespace

std::string occupancyText(const arch::Gpu& gpu, const AskedKernel& kernel) {
  const Shape& shape = kernel.shape;
  const Occupancy occupancy = arch::calculateOccupancy(gpu, shape);
  std::string text = fmt::format("{} on {}: {}, {}, {} of shared memory\n", shortName(kernel.name),
                                 printable(gpu.name), counted(shape.block.count(), "thread"),
                                 counted(shape.registers, "register"), counted(shape.sharedBytes(), "byte"));
  if (!occupancy.refusal.empty()) return text + "It cannot launch.\n" + gainsText(gpu, shape, occupancy);
  text += fmt::format("{} per SM, {} of {} warps: theoretical occupancy {}, limited by {}\n\n",
                      counted(occupancy.capacity.blocksPerSm, "block"), occupancy.warpsPerSm, gpu.sm.maxWarps,
                      percentText(occupancy.theoreticalPct), bindingText(occupancy));
  text += limitsText(gpu, shape, occupancy) + "\n" + wasteText(gpu, shape, occupancy) +
          gainsText(gpu, shape, occupancy);
  if (kernel.hasGrid) text += gridText(gpu, shape, occupancy);
  for (const std::string& note : kernel.notes) text += note + "\n";
  for (const StairAxis axis : kAxes) text += staircaseText(gpu, shape, axis);
  return text;
}

std::string occupancyTable(const arch::Gpu& gpu, std::span<const AskedKernel> kernels) {
  Table table{{"<kernel", "registers", "shared", "blocks", "theoretical", "<limited by", "<smallest gain"}};
  for (const auto& [name, shape, hasGrid, notes] : kernels) {
    const Occupancy occupancy = arch::calculateOccupancy(gpu, shape);
    const std::vector<arch::Gain> gains = arch::smallestGains(gpu, shape);
    table.add({shortName(name, 40), number(shape.registers), number(shape.sharedBytes()),
               number(occupancy.capacity.blocksPerSm), percentText(occupancy.theoreticalPct),
               bindingText(occupancy),
               gains.empty() ? ""
                             : fmt::format("{} ({})", gains[0].change,
                                           percentText(gains[0].occupancy.theoreticalPct))});
  }
  return fmt::format("Blocks of {} on {}\n\n{}\n--kernel REGEX or --launch N shows one in full.\n",
                     counted(kernels.front().shape.block.count(), "thread"), printable(gpu.name),
                     table.text());
}

Json occupancyJson(const arch::Gpu& gpu, const AskedKernel& kernel) {
  const Shape& shape = kernel.shape;
  const Occupancy occupancy = arch::calculateOccupancy(gpu, shape);
  Json json = Json().set("name", kernel.name);
  setShape(json, shape);
  if (!occupancy.refusal.empty())
    return json.set("blocks_per_sm", 0).set("error", occupancy.refusal).set("gains", gainsJson(gpu, shape));
  setCeiling(json, gpu, shape);
  const arch::Waste waste = arch::wasteOf(gpu, shape);
  json.set("warps_per_sm", occupancy.warpsPerSm)
      .set("binding", bindingNames(occupancy))
      .set("profiler_theoretical_occupancy_pct", arch::printedTheoreticalPct(gpu, shape, gpu.counter))
      .set("allocated", Json()
                            .set("registers_per_block", occupancy.registersPerBlock)
                            .set("shared_bytes_per_block", occupancy.sharedBytesPerBlock)
                            .set("carveout_bytes", occupancy.capacity.carveoutBytes))
      .set("waste", Json()
                        .set("lanes", waste.lanes)
                        .set("registers", waste.registers)
                        .set("shared_bytes", waste.sharedBytes)
                        .set("unrounded_blocks_per_sm", waste.unroundedBlocks))
      .set("blocks_per_wave", occupancy.blocksPerWave);
  if (kernel.hasGrid) json.set("waves", wavesOf(shape, occupancy));
  if (!kernel.notes.empty()) json.set("notes", kernel.notes);
  return json.set("gains", gainsJson(gpu, shape)).set("staircases", staircasesJson(gpu, shape));
}

}  // namespace warpsim::cli
