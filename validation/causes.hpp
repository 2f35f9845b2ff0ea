// Splits the step from theoretical to achieved occupancy into causes, each worth some percentage points.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/sim/observers/ledger.hpp>
#include <warpsim/sim/result.hpp>

namespace warpsim::validation {

enum class Basis : uint8_t { Simulated, Measured, Inferred };
inline constexpr std::array<std::string_view, 3> kBasisNames = {"simulated", "measured", "inferred"};

enum class CauseId : uint8_t {
  SmallGrid,
  Tail,
  LaunchRate,
  Turnover,
  WarpImbalance,
  EarlyRelease,
  CountedStates,
  CounterGating,
  SmSampling,
  ReplaySkew,
  Clamp,
  ProfilerFormula,
  Unexplained,
};

struct CauseName {
  std::string_view id;
  std::string_view label;
};
inline constexpr std::array<CauseName, 13> kCauseNames = {{
    {"small_grid", "small grid"},
    {"tail", "tail"},
    {"launch_rate", "block launch rate"},
    {"turnover", "block turnover"},
    {"warp_imbalance", "uneven warps"},
    {"early_release", "early release"},
    {"counted_states", "uncounted warps"},
    {"counter_gating", "uncounted cycles"},
    {"sm_sampling", "sampled SMs"},
    {"replay_skew", "separate passes"},
    {"clamp", "clamp"},
    {"profiler_formula", "profiler's formula"},
    {"unexplained", "unexplained"},
}};
constexpr const CauseName& nameOf(CauseId id) { return kCauseNames[static_cast<size_t>(id)]; }
constexpr std::string_view nameOf(Basis basis) { return kBasisNames[static_cast<size_t>(basis)]; }

struct Cause {
  CauseId id = CauseId::Unexplained;
  double points = 0;  ///< Percentage points of occupancy; negative for a loss.
  Basis basis = Basis::Simulated;
  std::string text;  ///< What happens in this launch, in one clause.
};

/// The points of occupancy that each cause adds or takes.
struct CausePoints {
  std::array<double, kCauseNames.size()> points{};

  double& operator[](CauseId id) { return points[static_cast<size_t>(id)]; }
  double operator[](CauseId id) const { return points[static_cast<size_t>(id)]; }
  double sum() const;
  /// The cause with the most points, gained or lost, other than Unexplained.
  CauseId largest() const;
  void add(const CausePoints& other, double weight);
};

/// The six causes that the slot ledger counts, in warp-cycles. Divided by active cycles and warp slots, they
/// become points.
CausePoints slotCycles(const sim::SlotSums& sums);

/// The causes between the theoretical occupancy and what the GPU's counter reads of this replay.
CausePoints simulatedPoints(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result,
                            const sim::SlotSums& sums, uint64_t seed = 0);

/// Largest first, without their texts. A cause of no points is left out, unless it is `unexplained` and
/// `measured` is set.
std::vector<Cause> rankedCauses(const CausePoints& points, Basis basis, bool measured);

}  // namespace warpsim::validation
