#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <warpsim/report/format/distinct_names.hpp>
#include <warpsim/report/format/table.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/report/kernel_json.hpp>
#include <warpsim/report/occupancy.hpp>

namespace warpsim::report {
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
    if ((limit == Limit::Barriers && pool == 0) || (limit == Limit::Registers && each == 0)) continue;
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

std::string gainsText(const arch::Gpu& gpu, const AskedKernel& kernel, const Occupancy& occupancy) {
  const Shape& shape = kernel.shape;
  std::string text;
  for (const arch::Gain& gain : kernel.gains(gpu)) {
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

std::string smallGridText(const arch::Gpu& gpu, const Shape& shape, const arch::GridFit& fit) {
  const std::string sms = counted(gpu.chip.sms, "SM");
  const std::string spread =
      fit.idleSms > 0 ? fmt::format("{} of {} stay idle, and the others get one block each", fit.idleSms, sms)
                      : fmt::format("the {} get at most {} each", sms, counted(fit.blocksPerSm, "block"));
  return fmt::format(
      "The grid binds: with {}, {}.\n"
      "That is an occupancy of {}. All blocks are resident at once, so room for more would gain nothing.\n",
      counted(shape.grid.count(), "block"), spread, percentText(fit.occupancyPct));
}

std::string gridText(const arch::Gpu& gpu, const Shape& shape, const Occupancy& occupancy) {
  const uint64_t blocks = shape.grid.count();
  if (const auto fit = arch::gridFit(gpu, shape)) return smallGridText(gpu, shape, *fit);
  std::string text = fmt::format("The grid is {:.2f} waves of {} on {}", wavesOf(shape, occupancy),
                                 counted(occupancy.blocksPerWave, "block"), counted(gpu.chip.sms, "SM"));
  if (const uint64_t last = blocks % occupancy.blocksPerWave; last != 0)
    text += fmt::format("; the last is {} full", percentText(100.0 * static_cast<double>(last) /
                                                             static_cast<double>(occupancy.blocksPerWave)));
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

Json gainsJson(const arch::Gpu& gpu, const AskedKernel& kernel) {
  Json gains = Json::array();
  for (const auto& [change, changed, occupancy] : kernel.gains(gpu)) {
    gains.push(ceilingJson(Json()
                               .set("change", change)
                               .set("threads", changed.block.count())
                               .set("registers", changed.registers)
                               .set("shared_bytes", changed.sharedBytes()),
                           occupancy.capacity.blocksPerSm, occupancy.warpsPerSm, occupancy.theoreticalPct));
  }
  return gains;
}

std::string spillCell(const AskedKernel& kernel) {
  if (kernel.isSpilling())
    return fmt::format("{} B out, {} B in", number(kernel.spills->storeBytes),
                       number(kernel.spills->loadBytes));
  return kernel.maySpill() ? fmt::format("up to {} B", number(kernel.stackBytes)) : "";
}

/// What is particular to the kernel, and then what the answer assumes.
std::vector<std::string> notesOn(const arch::Gpu& gpu, const AskedKernel& kernel,
                                 const Occupancy& occupancy) {
  std::vector<std::string> notes;
  if (kernel.shape.registers == 0 && occupancy.refusal.empty())
    notes.push_back(fmt::format("The registers were not given (--regs): this holds for up to {} per thread.",
                                arch::mostRegistersFor(gpu, kernel.shape)));
  if (kernel.isSpilling())
    notes.push_back(
        fmt::format("The compiler already spills {} and loads {}; fewer registers would spill more.",
                    counted(kernel.spills->storeBytes, "byte"), number(kernel.spills->loadBytes)));
  if (kernel.maySpill())
    notes.push_back(fmt::format("A thread has a stack of {}, which may be spills; ptxas -v tells.",
                                counted(kernel.stackBytes, "byte")));
  notes.insert(notes.end(), kernel.notes.begin(), kernel.notes.end());
  return notes;
}

std::vector<std::string> rowOf(const arch::Gpu& gpu, const AskedKernel& kernel, const std::string& name) {
  const Shape& shape = kernel.shape;
  const Occupancy occupancy = arch::calculateOccupancy(gpu, shape);
  const auto fit = kernel.hasGrid ? arch::gridFit(gpu, shape) : std::nullopt;
  std::string grid;
  if (kernel.hasGrid && occupancy.refusal.empty())
    grid = fmt::format("{:.2f} waves", wavesOf(shape, occupancy));
  if (fit) grid = "binds at " + percentText(fit->occupancyPct);
  if (fit && fit->idleSms > 0) grid += fmt::format(", {} idle", counted(fit->idleSms, "SM"));
  const std::vector<arch::Gain> gains = kernel.gains(gpu);
  return {number(kernel.number),
          number(shape.registers),
          spillCell(kernel),
          number(shape.sharedBytes()),
          number(occupancy.capacity.blocksPerSm),
          percentText(occupancy.theoreticalPct),
          bindingText(occupancy),
          grid,
          gains.empty()
              ? ""
              : fmt::format("{} ({})", gains[0].change, percentText(gains[0].occupancy.theoreticalPct)),
          name};
}

/// Sets the keys that come from the compiler's log and from the grid, beside the theoretical occupancy.
void setFacts(Json& json, const arch::Gpu& gpu, const AskedKernel& kernel, const Occupancy& occupancy) {
  if (kernel.spills)
    json.set("spill_store_bytes", kernel.spills->storeBytes)
        .set("spill_load_bytes", kernel.spills->loadBytes);
  if (kernel.stackBytes > 0) json.set("stack_bytes", kernel.stackBytes);
  if (const auto notes = notesOn(gpu, kernel, occupancy); !notes.empty()) json.set("notes", notes);
  if (!occupancy.refusal.empty()) return;
  if (kernel.shape.registers == 0)
    json.set("holds_up_to_registers", arch::mostRegistersFor(gpu, kernel.shape));
  if (!kernel.hasGrid) return;
  json.set("waves", wavesOf(kernel.shape, occupancy));
  if (const auto fit = arch::gridFit(gpu, kernel.shape)) {
    json.set("grid_limit", Json()
                               .set("idle_sms", fit->idleSms)
                               .set("blocks_per_sm", fit->blocksPerSm)
                               .set("occupancy_pct", fit->occupancyPct));
  }
}

}  // namespace

std::string occupancyText(const arch::Gpu& gpu, const AskedKernel& kernel) {
  const Shape& shape = kernel.shape;
  const Occupancy occupancy = arch::calculateOccupancy(gpu, shape);
  const bool exact = shape.registers > 0;
  std::string text = fmt::format("{} on {}: {}, {}, {} of shared memory\n", shortName(kernel.name),
                                 printable(gpu.name), counted(shape.block.count(), "thread"),
                                 exact ? counted(shape.registers, "register") : "registers unknown",
                                 counted(shape.sharedBytes(), "byte"));
  std::string remarks = gainsText(gpu, kernel, occupancy);
  for (const std::string& note : notesOn(gpu, kernel, occupancy)) remarks += wrapped(note, kUsualColumns);
  if (!occupancy.refusal.empty()) return text + "It cannot launch.\n" + remarks;
  text += fmt::format("{}{} per SM, {} of {} warps: theoretical occupancy {}, limited by {}\n",
                      exact ? "" : "At most ", counted(occupancy.capacity.blocksPerSm, "block"),
                      occupancy.warpsPerSm, gpu.sm.maxWarps, percentText(occupancy.theoreticalPct),
                      bindingText(occupancy));
  if (kernel.hasGrid) text += gridText(gpu, shape, occupancy);
  text += "\n" + limitsText(gpu, shape, occupancy) + "\n" + wasteText(gpu, shape, occupancy) + remarks;
  for (const StairAxis axis : kAxes) {
    // With the registers unknown, the staircases over block size and shared memory could be too high.
    if (exact || axis == StairAxis::Registers) text += staircaseText(gpu, shape, axis);
  }
  return text;
}

std::string occupancyTable(const arch::Gpu& gpu, std::span<const AskedKernel> kernels) {
  constexpr size_t kNameColumns = 40;
  std::vector<std::string> names;
  for (const AskedKernel& kernel : kernels) names.push_back(kernel.name);
  names = distinctShortNames(names, kNameColumns);
  Table table{{"#", "registers", "spills", "shared", "blocks", "theoretical", "<limited by", "<grid",
               "<smallest gain", "<kernel"}};
  std::set<std::string> notes;
  for (size_t i = 0; i < kernels.size(); ++i) {
    table.add(rowOf(gpu, kernels[i], names[i]));
    notes.insert(kernels[i].notes.begin(), kernels[i].notes.end());
  }
  for (size_t column = table.headings.size(); column-- > 0;) table.dropIfEmpty(column);
  std::string text =
      fmt::format("Blocks of {} on {}\n\n{}\n", counted(kernels.front().shape.block.count(), "thread"),
                  printable(gpu.name), table.text());
  for (const std::string& note : notes) text += wrapped(note, kUsualColumns);
  return text + "--kernel REGEX or --launch N shows one in full.\n";
}

Json occupancyJson(const arch::Gpu& gpu, const AskedKernel& kernel) {
  const Shape& shape = kernel.shape;
  const Occupancy occupancy = arch::calculateOccupancy(gpu, shape);
  Json json = Json().set("name", kernel.name);
  setShape(json, shape);
  setFacts(json, gpu, kernel, occupancy);
  if (!occupancy.refusal.empty())
    return json.set("blocks_per_sm", 0).set("error", occupancy.refusal).set("gains", gainsJson(gpu, kernel));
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
  return json.set("gains", gainsJson(gpu, kernel)).set("staircases", staircasesJson(gpu, shape));
}

}  // namespace warpsim::report
