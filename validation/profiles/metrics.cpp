#include <warpsim/validation/profiles/metrics.hpp>

#include <array>
#include <unordered_map>
#include <utility>

#include <warpsim/base/text.hpp>
#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::validation::metric {
namespace {

/// By folded name.
const std::unordered_map<std::string_view, Key> kKeys = {
    // The details page, today and in 2019 to 2021.
    {"dramfrequency", kDramClock},
    {"memoryfrequency", kDramClock},
    {"smfrequency", kSmClock},
    {"elapsedcycles", kElapsedCycles},
    {"duration", kDuration},
    {"smactivecycles", kActiveCycles},
    {"averagesmactivecycles", kActiveCycles},
    {"averagesmspactivecycles", kSchedulerActiveCycles},
    {"totalsmelapsedcycles", kElapsedCyclesSum},
    {"memorythroughput", kMemoryPct},
    {"memory", kMemoryPct},
    {"dramthroughput", kDramPct},
    {"soldram", kDramPct},
    {"solfb", kDramPct},
    {"l2cachethroughput", kL2Pct},
    {"soll2cache", kL2Pct},
    {"soll2", kL2Pct},
    {"l1texcachethroughput", kL1Pct},
    {"soll1texcache", kL1Pct},
    {"soltex", kL1Pct},
    {"computesmthroughput", kComputePct},
    {"computesm", kComputePct},
    {"sm", kComputePct},
    {"oneormoreeligible", kIssuePct},
    {"activewarpsperscheduler", kSchedulerWarps},
    {"executedinstructions", kInstructions},
    {"executedipcactive", "sm__inst_executed.avg.per_cycle_active"},
    {"l1texhitrate", kL1HitPct},
    {"l1hitrate", kL1HitPct},
    {"l2hitrate", kL2HitPct},
    {"gridsize", kGridSize},
    {"blocksize", kBlockSize},
    {"clustersize", kClusterSize},
    {"registersperthread", kRegisters},
    {"sharedmemoryconfigurationsize", kCarveout},
    {"staticsharedmemoryperblock", kStaticShared},
    {"dynamicsharedmemoryperblock", kDynamicShared},
    {"sms", kSms},
    {"wavespersm", kWaves},
    {"blocklimitsm", kLimitBlocks},
    {"blocklimitwarps", kLimitWarps},
    {"blocklimitregisters", kLimitRegisters},
    {"blocklimitsharedmem", kLimitShared},
    {"blocklimitlocalmem", kLimitShared},
    {"blocklimitbarriers", kLimitBarriers},
    {"theoreticalactivewarpspersm", kTheoreticalWarps},
    {"theoreticalwarpssm", kTheoreticalWarps},
    {"theoreticaloccupancy", kTheoreticalPct},
    {"achievedoccupancy", kAchievedPct},
    {"achievedactivewarpspersm", kAchievedWarps},
    // nvprof's events and metrics.
    {"activewarps", kWarpCycles},
    {"activecycles", kActiveCyclesSum},
    {"elapsedcyclessm", kElapsedCyclesSum},
    {"smefficiency", kSmEfficiencyPct},
    {"multiprocessoractivity", kSmEfficiencyPct},
    {"instexecuted", kInstructions},
    {"ipc", "sm__inst_executed.avg.per_cycle_active"},
    {"issueslotutilization", kIssuePct},
    {"dramutilization", kDramPct},
    {"devicememoryutilization", kDramPct},
    {"l2utilization", kL2Pct},
    {"dramreadbytes", "dram__bytes_read.sum"},
    {"dramwritebytes", "dram__bytes_write.sum"},
    // The GPU traces of nvprof and Nsight Systems.
    {"regs", kRegisters},
    {"regtrd", kRegisters},
    {"staticsmem", kStaticShared},
    {"ssmem", kStaticShared},
    {"stcsmem", kStaticShared},
    {"dynamicsmem", kDynamicShared},
    {"dsmem", kDynamicShared},
    {"dymsmem", kDynamicShared},
    {"gridx", kGridX},
    {"gridy", "launch__grid_dim_y"},
    {"gridz", "launch__grid_dim_z"},
    {"grdx", kGridX},
    {"grdy", "launch__grid_dim_y"},
    {"grdz", "launch__grid_dim_z"},
    {"blockx", "launch__block_dim_x"},
    {"blocky", "launch__block_dim_y"},
    {"blockz", "launch__block_dim_z"},
    {"blkx", "launch__block_dim_x"},
    {"blky", "launch__block_dim_y"},
    {"blkz", "launch__block_dim_z"},
};

/// Raw names of the Pascal years, and other names of one figure.
const std::unordered_map<std::string_view, Key> kRenamed = {
    {"dram__frequency", kDramClock},
    {"gpc__frequency", kSmClock},
    {"gpc__elapsed_cycles_max", kElapsedCycles},
    {"gpu__time_duration", kDuration},
    {"gpu__compute_memory_sol_pct", kMemoryPct},
    {"fbpa__sol_pct", kDramPct},
    {"ltc__sol_pct", kL2Pct},
    {"tex__sol_pct", kL1Pct},
    {"sm__sol_pct", kComputePct},
    {"sm__active_cycles_avg", kActiveCycles},
    {"sm__active_warps_avg_per_active_cycle", kAchievedWarps},
    {"sm__active_warps_avg_per_active_cycle_pct", kAchievedPct},
    {"smsp__active_warps_avg_per_active_cycle", kSchedulerWarps},
    {"smsp__inst_executed_sum", kInstructions},
    {"dram__throughput.avg.pct_of_peak_sustained_elapsed", kDramPct},
};

/// What the GB20x chips call a counter, whatever its roll-up, and what the others call it.
constexpr auto kRenamedCounters = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"dram__bytes_op_read.", "dram__bytes_read."},
    {"dram__bytes_op_write.", "dram__bytes_write."},
    {"dram__sectors_op_read.", "dram__sectors_read."},
    {"dram__sectors_op_write.", "dram__sectors_write."},
});

const std::unordered_map<std::string_view, std::string_view> kNvprofStalls = {
    {"stallinstfetch", "no_instruction"},
    {"stallexecdependency", "wait"},
    {"stallmemorydependency", "long_scoreboard"},
    {"stalltexture", "tex_throttle"},
    {"stallsync", "barrier"},
    {"stallother", "misc"},
    {"stallconstantmemorydependency", "imc_miss"},
    {"stallpipebusy", "math_pipe_throttle"},
    {"stallmemorythrottle", "lg_throttle"},
    {"stallnotselected", "not_selected"},
    {"stallsleeping", "sleeping"},
};

Target stallTarget(std::string_view reason) {
  return {std::string(kStallPrefix).append(reason).append(kStallSuffix)};
}

Target rawTarget(std::string_view name) {
  constexpr std::string_view kOldStall = "smsp__warp_cycles_per_issue_stall_";
  const std::string key = lowered(name);
  if (key.starts_with(kOldStall)) {
    const std::string_view reason = std::string_view(key).substr(kOldStall.size());
    return stallTarget(reason == "no_instructions" ? "no_instruction" : reason);
  }
  for (const auto& [newer, older] : kRenamedCounters) {
    if (key.starts_with(newer)) return {std::string(older).append(key, newer.size())};
  }
  const auto renamed = kRenamed.find(key);
  return {renamed == kRenamed.end() ? key : std::string(renamed->second)};
}

}  // namespace

std::optional<Target> targetOf(std::string_view name, std::string_view unit) {
  if (name.find("__") != std::string_view::npos) {
    // --print-metric-name label-name gives "Label (raw__name)".
    if (const size_t open = name.rfind('('); open != std::string_view::npos && name.ends_with(')')) {
      name = name.substr(open + 1, name.size() - open - 2);
    }
    // The same chips split some stall reasons by pipe. Such a part would count twice beside its whole.
    if (name.starts_with(kStallPrefix) && (contains(name, "_pipe_l1tex_") || contains(name, "_pipe_mio_")))
      return std::nullopt;
    return rawTarget(trimBlanks(name));
  }
  const std::string word = folded(name);
  if (const auto stall = kNvprofStalls.find(word); stall != kNvprofStalls.end()) {
    return stallTarget(stall->second);
  }
  const auto found = kKeys.find(word);
  if (found == kKeys.end()) return std::nullopt;
  if (found->second == kMemoryPct && unit != "%")
    return std::nullopt;  // The same label stands for bytes a second.
  Target target{std::string(found->second)};
  if (found->second == kAchievedPct && unit != "%") target.factor = 100;  // nvprof's is a ratio.
  if (word.ends_with("utilization") && found->second != kIssuePct) target.factor = 10;  // Levels 0 to 10.
  return target;
}

}  // namespace warpsim::validation::metric
