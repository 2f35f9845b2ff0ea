#include <algorithm>
#include <cmath>

#include <warpsim/arch/counter_reading.hpp>
#include <warpsim/base/hash.hpp>

namespace warpsim::arch {
namespace {

double percentOf(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

/// The definition without its steps after `last`.
CounterDefinition stepsThrough(CounterDefinition definition, CounterStep last) {
  if (last < CounterStep::CountedStates) definition.warpStates = kAllStates;
  if (last < CounterStep::CounterGating) {
    definition.cycleStates = kAllStates;
    definition.countsIdleCycles = false;
    definition.level = CounterLevel::Sm;
  }
  if (last < CounterStep::SmSampling) {
    definition.sampling = SmSampling::All;
    definition.scaledSms = 0;
    definition.average = SmAverage::Pooled;
  }
  if (last < CounterStep::ReplaySkew) definition.separatePasses = false;
  if (last < CounterStep::Clamp) definition.clamp = Clamp::None;
  return definition;
}

/// The cycles that occupancy is a mean over.
double meanCycles(const CounterDefinition& definition, const CounterReading& reading, double sms) {
  return definition.countsIdleCycles ? reading.elapsedCycles * sms : reading.activeCycles;
}

CounterReading readSm(const CounterDefinition& definition, const SmResidency& sm, const CounterInput& input) {
  const bool byPartition = definition.level == CounterLevel::Partition && !sm.partitions.empty();
  const std::span<const Residency> units = byPartition ? std::span(sm.partitions) : std::span(&sm.whole, 1);
  uint64_t warps = 0;
  uint64_t cycles = 0;
  for (const Residency& unit : units) {
    for (size_t state = 0; state < kWarpStates; ++state) {
      if ((definition.warpStates >> state & 1) != 0) warps += unit.warpCycles[state];
    }
    for (StateSet states = 1; states <= kAllStates; ++states) {
      if ((definition.cycleStates & states) != 0) cycles += unit.cyclesByStates[states];
    }
  }
  CounterReading reading{static_cast<double>(warps),
                         static_cast<double>(cycles) / static_cast<double>(units.size()),
                         static_cast<double>(input.elapsedCycles)};
  reading.achievedOccupancyPct =
      percentOf(reading.activeWarps, meanCycles(definition, reading, 1) * input.maxWarps);
  reading.smEfficiencyPct = percentOf(reading.activeCycles, reading.elapsedCycles);
  return reading;
}

CounterReading readSample(const CounterDefinition& definition, const CounterInput& input) {
  const size_t all = input.sms.size();
  const size_t sampled =
      definition.sampling == SmSampling::All ? all : std::min<size_t>(definition.sampledSms, all);
  CounterReading sum{.elapsedCycles = static_cast<double>(input.elapsedCycles)};
  if (sampled == 0) return sum;
  double sumOfRatios = 0;
  for (size_t i = 0; i < sampled; ++i) {
    const size_t index = definition.sampling == SmSampling::Spread ? i * all / sampled : i;
    const CounterReading sm = readSm(definition, input.sms[index], input);
    sum.activeWarps += sm.activeWarps;
    sum.activeCycles += sm.activeCycles;
    sumOfRatios += sm.achievedOccupancyPct;
  }
  const auto count = static_cast<double>(sampled);
  sum.achievedOccupancyPct =
      definition.average == SmAverage::PerSm
          ? sumOfRatios / count
          : percentOf(sum.activeWarps, meanCycles(definition, sum, count) * input.maxWarps);
  sum.smEfficiencyPct = percentOf(sum.activeCycles, sum.elapsedCycles * count);
  if (definition.scalesSample) {
    const auto scaled = static_cast<double>(definition.scaledSms != 0 ? definition.scaledSms : all);
    sum.activeWarps *= scaled / count;
    sum.activeCycles *= scaled / count;
    sum.smEfficiencyPct *= scaled / static_cast<double>(all);
  }
  return sum;
}

/// Near enough to a standard normal variate, and the same with every standard library.
double normalVariate(uint64_t seed, uint64_t pass) {
  double sum = 0;
  for (uint64_t term = 0; term < 12; ++term)
    sum += std::ldexp(static_cast<double>(scramble(scramble(seed) + pass * 12 + term) >> 11), -53);
  return sum - 6;
}

/// Each of the three counters sees a run of its own length.
void skewPasses(const CounterDefinition& definition, const CounterInput& input, CounterReading& reading) {
  const double deviation = std::hypot(definition.passVariation,
                                      definition.passVariationCycles / std::max(reading.elapsedCycles, 1.0));
  const auto stretch = [&](uint64_t pass) {
    return std::max(0.1, 1 + deviation * normalVariate(input.seed, pass));
  };
  const double warps = stretch(0);
  const double cycles = stretch(1);
  const double elapsed = stretch(2);
  reading.activeWarps *= warps;
  reading.activeCycles *= cycles;
  reading.elapsedCycles *= elapsed;
  reading.achievedOccupancyPct *= warps / (definition.countsIdleCycles ? elapsed : cycles);
  reading.smEfficiencyPct *= cycles / elapsed;
}

}  // namespace

CounterReading readCounters(const CounterDefinition& definition, const CounterInput& input,
                            CounterStep last) {
  const CounterDefinition applied = stepsThrough(definition, last);
  CounterReading reading = readSample(applied, input);
  if (applied.separatePasses) skewPasses(applied, input, reading);
  if (applied.clamp != Clamp::None) {
    const double ceiling =
        applied.clamp == Clamp::Full ? 100 : percentOf(input.theoreticalWarps, input.maxWarps);
    reading.achievedOccupancyPct = std::min(reading.achievedOccupancyPct, ceiling);
    reading.smEfficiencyPct = std::min(reading.smEfficiencyPct, 100.0);
  }
  return reading;
}

std::vector<CounterReading> readEachSm(const CounterDefinition& definition, const CounterInput& input) {
  std::vector<CounterReading> readings;
  readings.reserve(input.sms.size());
  for (const SmResidency& sm : input.sms) readings.push_back(readSm(definition, sm, input));
  return readings;
}

}  // namespace warpsim::arch
