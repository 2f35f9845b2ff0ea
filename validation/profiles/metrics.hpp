// The keys of MeasuredLaunch::metrics that warpsim reasons with. Every profiler's figures go under these.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsim::validation::metric {

using Key = std::string_view;

inline constexpr Key kAchievedPct = "sm__warps_active.avg.pct_of_peak_sustained_active";
inline constexpr Key kAchievedWarps = "sm__warps_active.avg.per_cycle_active";
inline constexpr Key kTheoreticalPct = "sm__maximum_warps_per_active_cycle_pct";
inline constexpr Key kTheoreticalWarps = "sm__maximum_warps_avg_per_active_cycle";
inline constexpr Key kSchedulerWarps = "smsp__warps_active.avg.per_cycle_active";
inline constexpr Key kWarpCycles = "sm__warps_active.sum";
inline constexpr Key kBlockCycles = "sm__ctas_active.sum";
inline constexpr Key kSchedulerWarpCycles = "smsp__warps_active.sum";
inline constexpr Key kDrainingWarpCycles = "smsp__warps_issue_stalled_drain.sum";
inline constexpr Key kInstructions = "smsp__inst_executed.sum";

inline constexpr Key kActiveCycles = "sm__cycles_active.avg";
inline constexpr Key kActiveCyclesSum = "sm__cycles_active.sum";
inline constexpr Key kSchedulerActiveCycles = "smsp__cycles_active.avg";
inline constexpr Key kElapsedCycles = "gpc__cycles_elapsed.max";
inline constexpr Key kSmElapsedCycles = "sm__cycles_elapsed.max";
inline constexpr Key kElapsedCyclesSum = "sm__cycles_elapsed.sum";
inline constexpr Key kSmEfficiencyPct = "sm__cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr Key kDuration = "gpu__time_duration.sum";
inline constexpr Key kSmClock = "gpc__cycles_elapsed.avg.per_second";
inline constexpr Key kDramClock = "dram__cycles_elapsed.avg.per_second";
inline constexpr Key kPasses = "profiler__replayer_passes";

inline constexpr Key kComputePct = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr Key kMemoryPct = "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr Key kDramPct = "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr Key kL2Pct = "lts__throughput.avg.pct_of_peak_sustained_elapsed";
inline constexpr Key kL1Pct = "l1tex__throughput.avg.pct_of_peak_sustained_active";
inline constexpr Key kIssuePct = "smsp__issue_active.avg.pct_of_peak_sustained_active";
inline constexpr Key kTensorPct = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed";
inline constexpr Key kL1HitPct = "l1tex__t_sector_hit_rate.pct";
inline constexpr Key kL2HitPct = "lts__t_sector_hit_rate.pct";

inline constexpr Key kGridSize = "launch__grid_size";
inline constexpr Key kGridX = "launch__grid_dim_x";
inline constexpr Key kBlockSize = "launch__block_size";
inline constexpr Key kClusterSize = "launch__cluster_size";
inline constexpr Key kRegisters = "launch__registers_per_thread";
inline constexpr Key kStaticShared = "launch__shared_mem_per_block_static";
inline constexpr Key kDynamicShared = "launch__shared_mem_per_block_dynamic";
inline constexpr Key kCarveout = "launch__shared_mem_config_size";
inline constexpr Key kBarriers = "launch__barrier_count";
inline constexpr Key kWaves = "launch__waves_per_multiprocessor";
inline constexpr Key kSms = "launch__sm_count";
inline constexpr Key kDeviceSms = "device__attribute_multiprocessor_count";
inline constexpr Key kDeviceClockKhz = "device__attribute_clock_rate";  ///< The SMs' highest.
inline constexpr Key kMajor = "device__attribute_compute_capability_major";
inline constexpr Key kMinor = "device__attribute_compute_capability_minor";
inline constexpr Key kLimitBlocks = "launch__occupancy_limit_blocks";
inline constexpr Key kLimitWarps = "launch__occupancy_limit_warps";
inline constexpr Key kLimitRegisters = "launch__occupancy_limit_registers";
inline constexpr Key kLimitShared = "launch__occupancy_limit_shared_mem";
inline constexpr Key kLimitBarriers = "launch__occupancy_limit_barriers";

// Nsight Compute has no name for these.
inline constexpr Key kFormulaOccupancyPct = "kineto__estimated_occupancy_pct";
/// By how many bytes the file's rounding may have changed the shared memory of a block.
inline constexpr Key kSharedRounding = "file__shared_mem_rounding";
/// Set where the file gives shared memory with no unit, and it was taken as bytes.
inline constexpr Key kSharedWithoutUnit = "file__shared_mem_without_unit";
/// Set where the launch had only some of the GPU's SMs, as in a green context, and the file omits how many.
inline constexpr Key kOnSomeSms = "file__on_some_sms";

/// A stall reason's key is this, the reason, and kStallSuffix. Only their proportions mean anything.
inline constexpr Key kStallPrefix = "smsp__average_warps_issue_stalled_";
inline constexpr Key kStallSuffix = "_per_issue_active.ratio";

/// Where a file's figure goes.
struct Target {
  std::string key;
  double factor = 1;
};

/// For a raw name of any age, a label of the details page, an nvprof metric or a column of a GPU trace.
/// Nothing for a name that warpsim has no use for.
std::optional<Target> targetOf(std::string_view name, std::string_view unit);

}  // namespace warpsim::validation::metric
