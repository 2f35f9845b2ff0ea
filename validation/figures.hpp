// One launch's counters, under the same names whether they were simulated or measured.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <warpsim/arch/counter_reading.hpp>
#include <warpsim/arch/gpu.hpp>
#include <warpsim/sim/result.hpp>
#include <warpsim/validation/profiles/measured.hpp>

namespace warpsim::validation {

/// A figure is unset where it was not measured or does not apply.
struct Figures {
  std::optional<double> achievedOccupancyPct;
  std::optional<double> activeWarps;   ///< Summed over cycles and SMs.
  std::optional<double> activeCycles;  ///< Summed over SMs.
  std::optional<double> elapsedCycles;
  std::optional<double> warpInstructions;
  std::optional<double> durationNs;
  std::optional<double> smEfficiencyPct;
  std::optional<double> ipc;           ///< Per SM and active cycle.
  std::optional<double> activeBlocks;  ///< Summed over cycles and SMs.
  std::optional<double> l1HitPct;      ///< Of the sectors of global loads.
  std::optional<double> l2HitPct;      ///< Of the sectors that SMs read.
  std::optional<double> dramReadBytes;
  std::optional<double> dramWriteBytes;
  /// Shares of the cycles of running and draining warps, indexed by sim::Stall.
  std::array<std::optional<double>, sim::kStallNames.size()> stallPct;
};

enum class FigureUnit : uint8_t { Percent, Count, Bytes, Nanoseconds, Ratio };

struct FigureName {
  std::string_view key;
  std::string_view label;
  FigureUnit unit;
  std::optional<double> Figures::*member;
};

inline constexpr std::array<FigureName, 13> kFigureNames = {{
    {"achieved_occupancy_pct", "achieved occupancy", FigureUnit::Percent, &Figures::achievedOccupancyPct},
    {"active_warps", "active_warps", FigureUnit::Count, &Figures::activeWarps},
    {"active_cycles", "active_cycles", FigureUnit::Count, &Figures::activeCycles},
    {"elapsed_cycles", "elapsed cycles", FigureUnit::Count, &Figures::elapsedCycles},
    {"warp_instructions", "warp instructions", FigureUnit::Count, &Figures::warpInstructions},
    {"duration_ns", "duration", FigureUnit::Nanoseconds, &Figures::durationNs},
    {"sm_efficiency_pct", "SM efficiency", FigureUnit::Percent, &Figures::smEfficiencyPct},
    {"ipc", "IPC", FigureUnit::Ratio, &Figures::ipc},
    {"active_blocks", "active_blocks", FigureUnit::Count, &Figures::activeBlocks},
    {"l1_hit_pct", "L1 load hits", FigureUnit::Percent, &Figures::l1HitPct},
    {"l2_hit_pct", "L2 read hits", FigureUnit::Percent, &Figures::l2HitPct},
    {"dram_read_bytes", "DRAM reads", FigureUnit::Bytes, &Figures::dramReadBytes},
    {"dram_write_bytes", "DRAM writes", FigureUnit::Bytes, &Figures::dramWriteBytes},
}};

/// For reading a replay under any counter definition. It refers to `result`.
arch::CounterInput counterInputOf(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result,
                                  uint64_t seed = 0);
Figures figuresOf(const arch::CounterReading& reading);

/// Under the GPU's own counter definition.
Figures simulatedFigures(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result,
                         uint64_t seed = 0);

/// The cycles from a launch's start to its end, by whichever counter it has. `sms` turns a sum over SMs into
/// a mean.
std::optional<double> measuredElapsedCycles(const MeasuredLaunch& launch, std::optional<double> sms);

Figures measuredFigures(const MeasuredLaunch& launch);

/// Adds up launches: counts are summed, and each ratio is weighted by its own denominator. A figure that any
/// launch lacks is left out.
class FigureTotals {
 public:
  void add(const Figures& figures, uint64_t weight = 1);
  Figures total() const;

 private:
  Figures sums_;
  bool empty_ = true;
};

}  // namespace warpsim::validation
