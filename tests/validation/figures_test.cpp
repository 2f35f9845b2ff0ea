#include <warpsim/validation/conditions.hpp>
#include <warpsim/validation/figures.hpp>
#include <warpsim/validation/scenario.hpp>
#include <warpsim/validation/selection.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::validation;

TEST_CASE("Measured figures follow from whichever counters a file has") {
  const Figures figures = measuredFigures({.metrics = {{"launch__sm_count", 10},
                                                       {"sm__cycles_active.avg", 800},
                                                       {"gpc__cycles_elapsed.max", 1000},
                                                       {"sm__warps_active.avg.per_cycle_active", 32},
                                                       {"smsp__inst_executed.sum", 4000},
                                                       {"smsp__warps_active.sum", 200},
                                                       {"smsp__warps_issue_stalled_lg_throttle.sum", 20},
                                                       {"smsp__warps_issue_stalled_mio_throttle.sum", 30}}});
  CHECK(figures.activeCycles == 8000);
  CHECK(figures.activeWarps == 256'000);
  CHECK(figures.smEfficiencyPct == 80);
  CHECK(figures.ipc == 0.5);
  CHECK(figures.stallPct[static_cast<size_t>(sim::Stall::MemoryThrottle)] == 25);
  CHECK_FALSE(figures.achievedOccupancyPct);
  CHECK_FALSE(figures.dramReadBytes);
}

TEST_CASE("Totals weight a ratio by its denominator, and drop what a launch lacks") {
  FigureTotals totals;
  totals.add({.achievedOccupancyPct = 10, .activeCycles = 100, .durationNs = 5}, 3);
  totals.add({.achievedOccupancyPct = 90, .activeCycles = 100});
  totals.add({.achievedOccupancyPct = 30, .activeCycles = 400, .durationNs = 5});
  CHECK(totals.total().activeCycles == 800);
  CHECK(totals.total().achievedOccupancyPct == 30);
  CHECK_FALSE(totals.total().durationNs);
}

TEST_CASE("A long launch decides the clock") {
  const auto launch = [](double ns, double hz) {
    return MeasuredLaunch{
        .metrics = {{"gpu__time_duration.sum", ns}, {"sm__cycles_elapsed.avg.per_second", hz}}};
  };
  const MeasuredLaunch brief = launch(1e3, 1.2e9);
  const MeasuredLaunch lasting = launch(1e7, 1.98e9);
  const Conditions conditions = conditionsOf(std::vector{&brief, &lasting});
  CHECK(conditions.smMhz == 1980);
  CHECK_FALSE(conditions.dramMhz);
}

TEST_CASE("Only the GPU that the counters are from gets their clocks, and a setting outranks them") {
  Input input{.gpu = "NVIDIA H100 80GB HBM3", .conditions = {.sms = 114, .smMhz = 1234}};
  const auto smMhz = [&](const std::optional<std::string>& gpu, const std::vector<Setting>& settings = {}) {
    return scenarioFor(input, gpu, settings).gpu.timing.clocks.smMhz;
  };
  CHECK(scenarioFor(input).gpu.chip.sms == 114);
  CHECK(smMhz({}) == 1234);
  CHECK(smMhz("h100") == 1234);
  CHECK(smMhz("h200") != 1234);
  CHECK(smMhz({}, {{"clock.sm_mhz", "900"}}) == 900);
  input.countersGpu = "NVIDIA H200";
  CHECK(smMhz("h200") == 1234);
  CHECK(smMhz({}) != 1234);
}

TEST_CASE("Settings change a launch's resources") {
  const Input input{.gpu = "h100"};
  const Scenario scenario = scenarioFor(input, {}, {{"launch.shared", "48K"}, {"launch.registers", "64"}});
  const Shape shape = scenario.launch.applyTo({.registers = 32, .staticShared = 1024, .dynamicShared = 1024});
  CHECK(shape.registers == 64);
  CHECK(shape.sharedBytes() == 49152);
  CHECK_FALSE(scenario.asMeasured);
  CHECK_THROWS_WITH(scenarioFor(input, {}, {{"launch.regs", "1"}}), containsText("launch.registers"));
  CHECK_THROWS_WITH(scenarioFor({}), containsText("choose a GPU"));
}

TEST_CASE("A multiple scales the value that the settings before it left") {
  const Scenario scenario = scenarioFor({.gpu = "h100"}, {}, {{"chip.sms", "10"}, {"chip.sms", "1.1x"}});
  CHECK(scenario.gpu.chip.sms == 11);
}

TEST_CASE("A kernel's pattern is sought anywhere in a name of any length") {
  const std::string name = "void fill<" + std::string(200'000, 'a') + ">(int)";
  for (const char* pattern : {"fill", "^void.*int", "int\\)$", "none|l<a", "^(?!none)", "a>(int)"})
    CHECK(Selection(pattern, {}).contains(0, name));
  for (const char* pattern : {"^fill", ".*none", "(a|aa)*b"})
    CHECK_FALSE(Selection(pattern, {}).contains(0, name));
  CHECK_THROWS_WITH(Selection("a)(b", {}), containsText("regular expression"));
}
