// What the verdict, the findings and the advice reason from, whether a trace or a profile gave it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/explain/explanation.hpp>
#include <warpsim/explain/libraries.hpp>
#include <warpsim/validation/binding.hpp>
#include <warpsim/validation/causes.hpp>
#include <warpsim/validation/profiles/measured.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {

namespace metric = validation::metric;

/// The bounds that Nsight Compute's own rules use for a saturated unit and for a launch bound by latency.
inline constexpr double kSaturatedPct = 80;
inline constexpr double kLatencyBoundPct = 60;
inline constexpr double kNearlyFullPct = 85;  ///< Of occupancy.
/// The most that printing a percentage to two decimals can change it.
inline constexpr double kPrintedRounding = 0.011;
/// Counters of different passes disagree by up to this share, so a reading that near its bound is noise.
inline constexpr double kPassSkew = 0.02;

/// The profiler's metrics of the block limits, in the order of arch::Limit.
inline constexpr std::array<metric::Key, arch::kLimitNames.size()> kPrintedLimits = {
    metric::kLimitBlocks, metric::kLimitWarps, metric::kLimitRegisters, metric::kLimitShared,
    metric::kLimitBarriers};

struct UnitLoad {
  std::string_view unit;  ///< Words that follow "80% of", as "DRAM bandwidth".
  double pct = 0;
  std::string_view id;  ///< A Binding's id; empty where the counters do not tell which unit it is.
};

/// Which of threadIdx and blockIdx decide how much work a warp does.
enum class WorkDependsOn : uint8_t { Nothing = 0, Thread = 1, Block = 2, Both = 3 };

struct Facts {
  std::string_view name;
  const validation::MeasuredLaunch* measured = nullptr;
  const arch::Gpu* gpu = nullptr;
  bool smsAreGuessed = false;  ///< The input neither gives the SM count nor lets it be worked out.
  bool typed = false;          ///< A user typed the figures, which may come from any tool.

  /// The theoretical occupancy is known: there is a GPU, a grid and a block, and the launch fits. Without it,
  /// the next four members mean nothing.
  bool hasCeiling = false;
  Shape shape;
  arch::Occupancy occupancy;  ///< As warpsim's calculator gives it.
  uint32_t blocksPerSm = 0;   ///< The profiler's, where it printed limits.
  uint64_t blocksPerWave = 0;
  bool hasResources = false;  ///< The shape's registers and shared memory are known.

  std::optional<double> theoreticalPct;
  std::optional<double> achievedPct;
  bool achievedIsGuessed = false;  ///< Neither counted nor replayed: warps were taken to live equally long.
  std::optional<double> activeCycles;  ///< The mean over all SMs.
  std::optional<double> elapsedCycles;
  std::optional<double> durationNs;
  std::optional<double> smEfficiencyPct;
  std::optional<double> blocksResident;        ///< On an active SM, as a mean.
  std::optional<validation::Binding> binding;  ///< What sets the replay's time, where there is a trace.
  std::optional<UnitLoad> busiest;             ///< The busiest unit, according to the counters.
  bool knowsAllUnits = false;                  ///< The counters cover both memory and arithmetic.
  bool multipliesMatrices = false;
  bool usesTensorCores = false;
  bool usesLocalMemory = false;  ///< As a kernel that spills does.
  bool fromTriton = false;
  const Library* library = nullptr;  ///< Null for the user's own kernel.

  CausePoints points;
  std::optional<double> warpCycles;  ///< A warp's mean lifetime.

  std::optional<double> metric(std::string_view key) const {
    return measured ? measured->metric(key) : std::nullopt;
  }
  bool hasTrace() const { return binding.has_value(); }
  /// The achieved occupancy, if conclusions may rest on it.
  std::optional<double> knownAchievedPct() const { return achievedIsGuessed ? std::nullopt : achievedPct; }
  double blocks() const { return static_cast<double>(shape.grid.count()); }
  double waves() const { return blocks() / static_cast<double>(blocksPerWave); }
  double busySms() const { return std::min<double>(gpu->chip.sms, blocks()); }
  /// The occupancy of an SM that holds this many whole blocks.
  double pctOfBlocks(double count) const { return 100 * count * shape.warpsPerBlock() / gpu->sm.maxWarps; }
  /// The highest occupancy that this grid can reach if its blocks are spread evenly over the SMs.
  double gridCeilingPct() const;
  /// The launch's fixed cost: the cycles before its first block and after its last.
  double overheadCycles() const;
  /// The cycles from the first block's start to the last one's end.
  std::optional<double> spanCycles() const;
  bool isCountedBy(validation::Profiler profiler) const { return measured && measured->profiler == profiler; }
  bool isSaturated() const { return busiest && busiest->pct >= kSaturatedPct; }
  bool binds(arch::Limit limit) const;
  /// Whether a probe measured this parameter of the GPU, or the user gave it.
  bool trusts(const std::string& key) const;
};

/// A matrix product whose tiles take most of the SM's registers or shared memory.
bool isBuiltForFewBlocks(const Facts& facts);
/// The fixed cost of a launch is more than half of its time.
bool isMostlyOverhead(const Facts& facts);
/// A unit within the SM sets the replay's time, so putting idle SMs to work would help.
bool isBoundWithinSms(const Facts& facts);
/// The launch is only a few times as long as its fixed cost.
bool isBrief(const Facts& facts);
/// More than a fifth of the SMs are known to get no block.
bool leavesSmsIdle(const Facts& facts);
/// The last wave's empty slots are at least half of the tail.
bool hasPartialWave(const Facts& facts);
/// Dispatching the blocks takes at least half of the time, and goes on after the SMs were first filled.
bool isBoundByLaunchRate(const Facts& facts);

/// Sets the shape and what follows from it. `blocksPerSm` is the profiler's figure.
void setCeiling(Facts& facts, const Shape& shape, std::optional<uint32_t> blocksPerSm = {});

/// Replaces the facts' figures with the measured ones, wherever `facts.measured` has them.
void takeCounters(Facts& facts);

/// Sets what the kernel's name and its program, if known, say of it, such as its library.
void recogniseKernel(Facts& facts, const traces::Program* program);

}  // namespace warpsim::explain
