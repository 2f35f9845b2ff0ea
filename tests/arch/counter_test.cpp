#include <cmath>

#include <warpsim/arch/counter_reading.hpp>
#include <warpsim/base/files.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::arch;

namespace {

/// Of 1,000 cycles, 8 warps launch for 100, run for 200 and drain for 500, all on the first of two
/// schedulers.
SmResidency busySm() {
  Residency whole{.warpCycles = {800, 1600, 4000}};
  whole.cyclesByStates[0b001] = 100;
  whole.cyclesByStates[0b010] = 200;
  whole.cyclesByStates[0b100] = 500;
  return {.whole = whole, .partitions = {whole, {}}};
}

/// One busy SM and one idle, with 16 slots each.
CounterReading read(const CounterDefinition& definition, CounterStep last = CounterStep::Clamp,
                    uint64_t seed = 0) {
  const std::vector<SmResidency> sms = {busySm(), {.partitions = {{}, {}}}};
  return readCounters(definition, {sms, 1000, 16, 8, seed}, last);
}

CounterDefinition definitionFrom(const std::string& text) {
  const TemporaryFolder folder;
  writeFile(folder.path() / "mine.yaml", text);
  return loadDefinition(folder.path() / "mine.yaml");
}

}  // namespace

TEST_CASE("each preset reads one replay in its own way") {
  const auto [name, occupancy, efficiency] =
      GENERATE(table<std::string, double, double>({{"resident", 50, 40},
                                                   {"ncu", 50, 40},
                                                   {"nvprof", 50, 40},
                                                   {"ncu_smsp", 100, 17.5},
                                                   {"ncu_elapsed", 20, 40},
                                                   {"nvprof_pascal", 25, 40},
                                                   {"one_sm", 50, 80},
                                                   {"visual_profiler", 6400.0 / 48, 15},
                                                   {"visual_profiler_clamped", 50, 15}}));
  CAPTURE(name);
  CHECK(read(loadDefinition(name)).achievedOccupancyPct == Approx(occupancy));
  CHECK(read(loadDefinition(name)).smEfficiencyPct == Approx(efficiency));
}

TEST_CASE("a definition applies one step at a time") {
  const CounterDefinition definition = definitionFrom(
      "warps: [running, draining]\ncycles.draining: false\naverage: per_sm\nclamp: theoretical\n");
  CHECK(definition.name == "mine");
  CHECK(read(definition, CounterStep::Residency).achievedOccupancyPct == Approx(50));
  CHECK(read(definition, CounterStep::CountedStates).achievedOccupancyPct == Approx(43.75));
  CHECK(read(definition, CounterStep::CounterGating).achievedOccupancyPct == Approx(5600.0 / 48));
  CHECK(read(definition, CounterStep::SmSampling).achievedOccupancyPct == Approx(2800.0 / 48));
  CHECK(read(definition, CounterStep::Clamp).achievedOccupancyPct == Approx(50));
}

TEST_CASE("a sample is scaled to all SMs, or not") {
  CHECK(read(loadDefinition("one_sm")).activeCycles == 1600);
  CHECK(read(definitionFrom("inherits: one_sm\nscale_sample: false")).activeCycles == 800);
  CHECK(read(definitionFrom("inherits: one_sm\nsampled_sms: 9")).activeCycles == 800);
  CHECK(read(definitionFrom("inherits: one_sm\nscaled_sms: 3")).smEfficiencyPct == Approx(120));
}

TEST_CASE("separate passes vary with the seed alone, by the stated deviation") {
  const CounterDefinition definition =
      definitionFrom("separate_passes: true\npass_variation: 0.03\npass_variation_cycles: 40");
  CHECK(read(definition, CounterStep::Clamp, 1).activeWarps ==
        read(definition, CounterStep::Clamp, 1).activeWarps);
  double squares = 0;
  for (uint64_t seed = 0; seed < 2000; ++seed)
    squares += std::pow(read(definition, CounterStep::Clamp, seed).activeCycles / 800 - 1, 2);
  CHECK(std::sqrt(squares / 2000) == Approx(0.05).epsilon(0.05));
}

TEST_CASE("a faulty definition gets file, line and key") {
  CHECK_THROWS_WITH(definitionFrom("level: sm\nclam: full"),
                    containsText("mine.yaml:2: clam: unknown key; did you mean 'counter.clamp'?"));
  CHECK_THROWS_WITH(definitionFrom("warps: [runing]"),
                    containsText("mine.yaml:1: warps: expected one of launching"));
  CHECK_THROWS_WITH(definitionFrom("cycles: []"), containsText("at least one warp state"));
}
