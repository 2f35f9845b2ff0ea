#include <warpsim/validation/figures.hpp>

#include <fmt/format.h>

#include <initializer_list>
#include <numeric>

#include <warpsim/validation/conditions.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::validation {
namespace {

using Value = std::optional<double>;

Value ratio(Value part, Value whole, double scale = 1) {
  return part && whole && *whole > 0 ? Value(scale * *part / *whole) : std::nullopt;
}

Value product(Value first, Value second) { return first && second ? Value(*first * *second) : std::nullopt; }

Value firstOf(std::initializer_list<Value> values) {
  for (const Value& value : values) {
    if (value) return value;
  }
  return std::nullopt;
}

/// The sum over Nsight Compute's reasons that the simulator counts as this one.
Value stallMetric(const MeasuredLaunch& launch, size_t stall, std::string_view prefix,
                  std::string_view suffix) {
  const auto metricOf = [&](std::string_view reason) {
    return launch.metric(fmt::format("{}{}{}", prefix, reason, suffix));
  };
  if (static_cast<sim::Stall>(stall) != sim::Stall::MemoryThrottle) return metricOf(sim::kStallNames[stall]);
  Value sum;
  for (const char* reason : {"mio_throttle", "lg_throttle", "tex_throttle"}) {
    if (const Value part = metricOf(reason)) sum = sum.value_or(0) + *part;
  }
  return sum;
}

Value measuredStallPct(const MeasuredLaunch& launch, size_t stall) {
  if (const Value cycles = stallMetric(launch, stall, "smsp__warps_issue_stalled_", ".sum")) {
    return ratio(cycles, launch.metric(metric::kSchedulerWarpCycles), 100);
  }
  return ratio(stallMetric(launch, stall, metric::kStallPrefix, metric::kStallSuffix),
               launch.metric("smsp__average_warp_latency_per_inst_issued.ratio"), 100);
}

Value measuredHitPct(const MeasuredLaunch& launch, const std::string& sectors) {
  return ratio(launch.metric(sectors + "_lookup_hit.sum"), launch.metric(sectors + ".sum"), 100);
}

/// Each ratio times its denominator, so that all figures can be summed; or with `scale` set to divide, the
/// reverse.
Figures scaleRatios(Figures figures, Value (*scale)(Value, Value)) {
  figures.achievedOccupancyPct = scale(figures.achievedOccupancyPct, figures.activeCycles);
  figures.ipc = scale(figures.ipc, figures.activeCycles);
  figures.smEfficiencyPct = scale(figures.smEfficiencyPct, figures.elapsedCycles);
  for (Value& stall : figures.stallPct) stall = scale(stall, figures.activeWarps);
  figures.l1HitPct = figures.l2HitPct = std::nullopt;  // Their denominators are not kept.
  return figures;
}

}  // namespace

arch::CounterInput counterInputOf(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result,
                                  uint64_t seed) {
  return {result.sms, result.elapsedCycles, gpu.sm.maxWarps,
          result.capacity.blocksPerSm * shape.warpsPerBlock(), seed};
}

Figures figuresOf(const arch::CounterReading& reading) {
  return {.achievedOccupancyPct = reading.achievedOccupancyPct,
          .activeWarps = reading.activeWarps,
          .activeCycles = reading.activeCycles,
          .elapsedCycles = reading.elapsedCycles,
          .smEfficiencyPct = reading.smEfficiencyPct};
}

Figures simulatedFigures(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result, uint64_t seed) {
  Figures figures = figuresOf(arch::readCounters(gpu.counter, counterInputOf(gpu, shape, result, seed)));
  figures.warpInstructions = result.warpInstructions;
  figures.durationNs = result.durationNs;
  figures.ipc = ratio(figures.warpInstructions, figures.activeCycles);
  figures.activeBlocks = 0;
  for (const arch::SmResidency& sm : result.sms) *figures.activeBlocks += static_cast<double>(sm.blockCycles);
  figures.l1HitPct = ratio(result.traffic.l1LoadHits, result.traffic.l1LoadSectors, 100);
  figures.l2HitPct = ratio(result.traffic.l2ReadHits, result.traffic.l2ReadSectors, 100);
  figures.dramReadBytes = result.traffic.dramReadBytes;
  figures.dramWriteBytes = result.traffic.dramWriteBytes;
  const uint64_t warpCycles = std::accumulate(result.stalls.begin(), result.stalls.end(), uint64_t{0});
  for (size_t i = 0; i < result.stalls.size(); ++i)
    figures.stallPct[i] = ratio(result.stalls[i], warpCycles, 100);
  return figures;
}

Value measuredElapsedCycles(const MeasuredLaunch& launch, Value sms) {
  // The first is the only one on Nsight Compute's details page, so all forms of a report give the same
  // figure.
  return firstOf({launch.metric(metric::kElapsedCycles), launch.metric(metric::kSmElapsedCycles),
                  launch.metric("sm__cycles_elapsed.avg"),
                  ratio(launch.metric(metric::kElapsedCyclesSum), sms)});
}

Figures measuredFigures(const MeasuredLaunch& launch) {
  const auto valueOf = [&](std::string_view key) { return launch.metric(key); };
  const Value sms = smsOf(launch);
  const auto overSms = [&](const std::string& counter) {
    return firstOf({valueOf(counter + ".sum"), product(valueOf(counter + ".avg"), sms)});
  };
  Figures figures;
  figures.achievedOccupancyPct = valueOf(metric::kAchievedPct);
  figures.activeCycles = overSms("sm__cycles_active");
  figures.activeWarps =
      firstOf({overSms("sm__warps_active"), product(valueOf(metric::kAchievedWarps), figures.activeCycles)});
  figures.elapsedCycles = measuredElapsedCycles(launch, sms);
  figures.warpInstructions = firstOf({valueOf(metric::kInstructions), valueOf("sm__inst_executed.sum")});
  figures.durationNs = valueOf(metric::kDuration);
  figures.smEfficiencyPct =
      firstOf({valueOf(metric::kSmEfficiencyPct),
               ratio(figures.activeCycles,
                     firstOf({overSms("sm__cycles_elapsed"), product(figures.elapsedCycles, sms)}), 100)});
  figures.ipc = firstOf({valueOf("sm__inst_executed.avg.per_cycle_active"),
                         ratio(figures.warpInstructions, figures.activeCycles)});
  figures.activeBlocks = overSms("sm__ctas_active");
  figures.l1HitPct = measuredHitPct(launch, "l1tex__t_sectors_pipe_lsu_mem_global_op_ld");
  figures.l2HitPct = measuredHitPct(launch, "lts__t_sectors_srcunit_tex_op_read");
  figures.dramReadBytes = valueOf("dram__bytes_read.sum");
  figures.dramWriteBytes = valueOf("dram__bytes_write.sum");
  for (size_t i = 0; i < figures.stallPct.size(); ++i) figures.stallPct[i] = measuredStallPct(launch, i);
  return figures;
}

void FigureTotals::add(const Figures& figures, uint64_t weight) {
  const Figures terms = scaleRatios(figures, product);
  const auto addTo = [&](Value& sum, Value term) {
    sum =
        term && (sum || empty_) ? Value(sum.value_or(0) + *term * static_cast<double>(weight)) : std::nullopt;
  };
  for (const FigureName& name : kFigureNames) addTo(sums_.*name.member, terms.*name.member);
  for (size_t i = 0; i < terms.stallPct.size(); ++i) addTo(sums_.stallPct[i], terms.stallPct[i]);
  empty_ = false;
}

Figures FigureTotals::total() const {
  return scaleRatios(sums_, [](Value sum, Value weight) { return ratio(sum, weight); });
}

}  // namespace warpsim::validation
