// What a profiler with some definition would read of a replay.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/arch/counter_definition.hpp>
#include <warpsim/arch/residency.hpp>

namespace warpsim::arch {

/// A definition's parts, in the order in which they apply. Each but the first is a cause of the slot ledger.
enum class CounterStep : uint8_t { Residency, CountedStates, CounterGating, SmSampling, ReplaySkew, Clamp };

/// What a replay gives the counters.
struct CounterInput {
  std::span<const SmResidency> sms;
  uint64_t elapsedCycles = 0;
  uint32_t maxWarps = 0;          ///< sm.max_warps.
  uint32_t theoreticalWarps = 0;  ///< Per SM, for the clamp.
  uint64_t seed = 0;              ///< Of the variation between passes.
};

struct CounterReading {
  double activeWarps = 0;    ///< Summed over SMs.
  double activeCycles = 0;   ///< Summed over SMs; at partition level, of each SM's mean partition.
  double elapsedCycles = 0;  ///< Of one SM.
  double achievedOccupancyPct = 0;
  double smEfficiencyPct = 0;
};

/// Applies the steps up to and including `last`.
CounterReading readCounters(const CounterDefinition& definition, const CounterInput& input,
                            CounterStep last = CounterStep::Clamp);

/// What each SM's own counters hold: before sampling, passes and the clamp.
std::vector<CounterReading> readEachSm(const CounterDefinition& definition, const CounterInput& input);

}  // namespace warpsim::arch
