#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <warpsim/report/definitions.hpp>
#include <warpsim/report/format/table.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/validation/figures.hpp>

namespace warpsim::report {
namespace {

struct WarpKind {
  std::string_view name;
  double Readings::Warps::*mean;
  std::string_view indent;
  std::string_view meaning;
};
constexpr std::array<WarpKind, 6> kWarpKinds = {{
    {"resident", &Readings::Warps::resident, "", "hold a slot"},
    {"launching", &Readings::Warps::launching, "  ", "not yet with their scheduler"},
    {"active", &Readings::Warps::active, "  ", "started, and not exited"},
    {"eligible", &Readings::Warps::eligible, "    ", "could issue in this cycle"},
    {"issuing", &Readings::Warps::issuing, "      ", "do issue"},
    {"draining", &Readings::Warps::draining, "  ", "exited, and waiting to retire"},
}};

Readings::Warps meanWarps(const sim::Result& result, double activeCycles) {
  const auto mean = [&](uint64_t cycles) {
    return activeCycles > 0 ? static_cast<double>(cycles) / activeCycles : 0;
  };
  const auto inState = [&](arch::WarpState state) {
    uint64_t cycles = 0;
    for (const arch::SmResidency& sm : result.sms) cycles += sm.whole.warpCycles[static_cast<size_t>(state)];
    return mean(cycles);
  };
  const auto stalled = [&](sim::Stall stall) { return mean(result.stalls[static_cast<size_t>(stall)]); };
  Readings::Warps warps{.launching = inState(arch::WarpState::Launching),
                        .active = inState(arch::WarpState::Running),
                        .eligible = stalled(sim::Stall::Selected) + stalled(sim::Stall::NotSelected),
                        .issuing = stalled(sim::Stall::Selected),
                        .draining = inState(arch::WarpState::Draining)};
  warps.resident = warps.launching + warps.active + warps.draining;
  return warps;
}

std::string perSmText(const Readings& readings) {
  Table table{{"SM", "blocks"}};
  for (const Readings::Row& row : readings.rows)
    table.headings.insert(table.headings.end(), {row.definition, "efficiency"});
  for (size_t sm = 0; sm < readings.smBlocks.size(); ++sm) {
    std::vector<std::string> cells = {std::to_string(sm),
                                      grouped(static_cast<double>(readings.smBlocks[sm]))};
    for (const Readings::Row& row : readings.rows)
      cells.insert(cells.end(),
                   {percentText(row.sms[sm].achievedOccupancyPct), percentText(row.sms[sm].smEfficiencyPct)});
    table.add(std::move(cells));
  }
  return "\n  Each SM's own occupancy and efficiency, before sampling, passes and clamping:\n" +
         table.text("  ");
}

Json readingJson(Json json, const arch::CounterReading& reading) {
  return json.set("achieved_occupancy_pct", reading.achievedOccupancyPct)
      .set("sm_efficiency_pct", reading.smEfficiencyPct)
      .set("active_warps", reading.activeWarps)
      .set("active_cycles", reading.activeCycles)
      .set("elapsed_cycles", reading.elapsedCycles);
}

}  // namespace

Readings readingsOf(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result,
                    std::span<const arch::CounterDefinition> definitions, uint64_t seed, bool perSm) {
  const arch::CounterInput input = validation::counterInputOf(gpu, shape, result, seed);
  std::vector<arch::CounterDefinition> all = {{}};
  const auto add = [&](const arch::CounterDefinition& definition) {
    if (std::ranges::count(all, definition) == 0) all.push_back(definition);
  };
  add(gpu.counter);
  std::ranges::for_each(definitions, add);

  Readings readings;
  for (const arch::CounterDefinition& definition : all) {
    readings.rows.push_back({definition.name, arch::printedTheoreticalPct(gpu, shape, definition),
                             arch::readCounters(definition, input)});
    if (perSm) readings.rows.back().sms = arch::readEachSm(definition, input);
  }
  for (size_t sm = 0; perSm && sm < result.sms.size(); ++sm)
    readings.smBlocks.push_back(result.sms[sm].blocks);
  readings.warps = meanWarps(result, readings.rows.front().chip.activeCycles);
  return readings;
}

std::string readingsText(const Readings& readings) {
  Table counters{
      {"<definition", "theoretical", "achieved", "SM efficiency", "active_warps", "active_cycles"}};
  for (const Readings::Row& row : readings.rows) {
    counters.add({row.definition, percentText(row.theoreticalPct), percentText(row.chip.achievedOccupancyPct),
                  percentText(row.chip.smEfficiencyPct), grouped(row.chip.activeWarps),
                  grouped(row.chip.activeCycles)});
  }
  Table warps{{"<warps on a busy SM", "mean", "<"}};
  for (const WarpKind& kind : kWarpKinds)
    warps.add({fmt::format("{}{}", kind.indent, kind.name), fmt::format("{:.2f}", readings.warps.*kind.mean),
               std::string(kind.meaning)});
  return "\n" + counters.text("  ") + "\n" + warps.text("  ") +
         (readings.smBlocks.empty() ? "" : perSmText(readings));
}

void setReadings(Json& kernel, const Readings& readings) {
  Json definitions = Json::array();
  for (const Readings::Row& row : readings.rows) {
    Json json = readingJson(
        Json().set("name", row.definition).set("theoretical_occupancy_pct", row.theoreticalPct), row.chip);
    Json sms = Json::array();
    for (size_t sm = 0; sm < row.sms.size(); ++sm)
      sms.push(readingJson(Json().set("sm", sm).set("blocks", readings.smBlocks[sm]), row.sms[sm]));
    if (!row.sms.empty()) json.set("sms", std::move(sms));
    definitions.push(std::move(json));
  }
  Json warps;
  for (const WarpKind& kind : kWarpKinds) warps.set(kind.name, readings.warps.*kind.mean);
  kernel.set("definitions", std::move(definitions)).set("warps_per_sm", std::move(warps));
}

}  // namespace warpsim::report
