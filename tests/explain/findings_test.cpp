#include <fmt/format.h>

#include "explain/made_up_launches.hpp"
#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::explain;
using namespace warpsim::validation;
using namespace warpsim::validation::metric;

TEST_CASE("each anomaly is recognised by its signature") {
  struct Case {
    const char* id;
    const char* gpu;
    uint32_t grid, block;
    Metrics metrics;
  };
  const std::vector<Case> cases = {
      {"counter_gating", "gtx480", 10000, 768, {{kAchievedPct, 221}}},
      {"profiler_formula",
       "gtx470",
       1639,
       160,
       {{kRegisters, 21}, {kTheoreticalPct, 72.9}, {kAchievedPct, 77}}},
      {"replay_skew", "gtx980", 1, 16, {{kAchievedPct, 1.68}}},
      {"efficiency_above_100", "p100", 36, 256, {{kSmEfficiencyPct, 133}}},
      {"counters_disagree",
       "p100",
       640,
       256,
       {{kAchievedPct, 52}, {kWarpCycles, 12524442}, {kActiveCyclesSum, 261137}}},
      {"replay_skew", "a100", 9000, 256, {{kAchievedPct, 525}}},
      {"shared_units", "t4", 9000, 256, {{kL2HitPct, 140}}},
      {"clamped", "a100", 90000, 256, {{kAchievedPct, 100}}},
      {"register_rounding", "h100", 9000, 256, {{kRegisters, 41}}},
      {"register_partitions", "a100", 9000, 224, {{kRegisters, 92}}},
      {"registers_per_block", "sm_13", 500, 96, {{kRegisters, 26}}},
      {"fermi_register_unit", "gtx480", 9000, 352, {{kRegisters, 21}}},
      {"block_cap", "h100", 9000, 32, {}},
      {"block_size_remainder", "rtx3070", 9000, 1024, {}},
      {"partial_warp", "t4", 9000, 1, {}},
      {"shared_rounding", "h100", 9000, 128, {{kDynamicShared, 58000}}},
      {"carveout_follows", "rtx3070", 1, 1024, {{kStaticShared, 4096}, {kCarveout, 8192}, {kLimitShared, 1}}},
      {"small_carveout", "h100", 9000, 64, {{kStaticShared, 200}, {kCarveout, 8192}}},
      {"barrier_pool", "h100", 9000, 128, {{kLimitBarriers, 4}}},
      {"arguments_in_shared", "sm_13", 500, 64, {{kStaticShared, 8200}}},
      {"launch_bounds", "h200", 9000, 128, {{kRegisters, 69}}},
      {"cluster_placement", "h100", 1024, 256, {{kClusterSize, 8}, {kDynamicShared, 200000}}},
      {"one_block_on_blackwell", "rtx5090", 9000, 25, {{kRegisters, 79}, {kAchievedPct, 2.08}}},
      {"under_one_wave", "t4", 20, 256, {{kAchievedPct, 24}}},
      {"idle_sms", "t4", 20, 256, {{kAchievedPct, 24}}},
      {"partial_wave", "a100", 1024, 256, {{kAchievedPct, 60}}},
      {"uneven_blocks", "a100", 8640, 256, {{kAchievedPct, 50}, {kElapsedCycles, 4e6}}},
      {"uneven_warps", "h100", 99000, 256, {{kAchievedPct, 50}}},
      {"refill_waits", "h100", 99000, 256, {{kAchievedPct, 50}}},
      {"ramp_and_drain",
       "h100",
       1056,
       256,
       {{kAchievedPct, 67}, {kElapsedCycles, 12000}, {kActiveCycles, 7500}}},
      {"launch_overhead",
       "h100",
       1056,
       256,
       {{kAchievedPct, 67}, {kElapsedCycles, 12000}, {kActiveCycles, 7500}}},
      {"active_not_elapsed",
       "h100",
       1056,
       256,
       {{kAchievedPct, 67}, {kElapsedCycles, 12000}, {kActiveCycles, 7500}}},
      {"short_blocks", "h100", 264000, 1024, {{kAchievedPct, 76}}},
      {"launch_rate", "h100", 838000, 32, {{kAchievedPct, 10}}},
      {"formula_ignores_opt_in", "a100", 64, 128, {{kFormulaOccupancyPct, 0}, {kDynamicShared, 98304}}},
      {"shared_limit_form", "a100", 32636, 32, {{kCarveout, 32768}, {kLimitShared, 164}}},
      {"unit_confusion", "k40c", 128, 32, {{kStaticShared, 3}, {kSharedWithoutUnit, 1}}},
      {"above_block_cap", "k40c", 9000, 32, {{kAchievedPct, 75}}},
      {"occupancy_is_not_speed", "gtx680", 9000, 128, {{kAchievedPct, 93}}},
      {"partitioned_caching", "gtx980", 9000, 128, {{kRegisters, 85}, {kTheoreticalWarps, 16}}},
      {"above_theoretical", "h100", 7920, 704, {{kAchievedPct, 92.5}}},
  };
  for (const Case& one : cases) {
    CAPTURE(one.id);
    CHECK_THAT(findingsOf(explained(launchOn(one.gpu, one.grid, one.block, one.metrics))),
               containsText(fmt::format(" {} ", one.id)));
  }
}

TEST_CASE("nvprof on a P100 is known to count idle SMs") {
  MeasuredLaunch pascal = launchOn("p100", 51, 256, {{kAchievedPct, 11.35}});
  pascal.profiler = Profiler::Nvprof;
  CHECK_THAT(findingsOf(explained(pascal)), containsText(" idle_sms_counted "));
}

TEST_CASE("a full and busy launch has no findings") {
  CHECK(findingsOf(explained(launchOn("h100", 105600, 256, {{kAchievedPct, 97}, {kComputePct, 90}}))) == " ");
}
