#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <warpsim/base/quantities.hpp>
#include <warpsim/explain/findings.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

void checkAboveCeiling(const Facts& facts, std::vector<Finding>& findings) {
  const double achieved = *facts.achievedPct;
  const double ceiling = facts.hasCeiling ? facts.gridCeilingPct() : facts.theoreticalPct.value_or(100);
  if (facts.points[CauseId::ProfilerFormula] > kPrintedRounding) {
    add(findings, "profiler_formula", Severity::Caution,
        "The profiler's theoretical {:.1f}% is too low: it rounds a block's warps up to an even number. The "
        "hardware allows {:.1f}%.",
        *facts.theoreticalPct, facts.occupancy.theoreticalPct);
    if (achieved <= facts.occupancy.theoreticalPct) return;
  }
  const bool releasesEarly = facts.points[CauseId::EarlyRelease] > 0 && achieved <= 100;
  if (achieved <= ceiling * (releasesEarly ? 1 : 1 + kPassSkew) + kPrintedRounding) return;
  if (facts.gpu && facts.gpu->counter.cycleStates != arch::kAllStates) {
    add(findings, "counter_gating", Severity::Impossible,
        "No SM holds {:.0f}% of its warps. On this GPU active_cycles stops while every warp only waits for "
        "its stores, and active_warps goes on.",
        achieved);
  } else if (achieved > 110 && facts.typed) {
    add(findings, "summed_ratios", Severity::Impossible,
        "No SM holds {:.0f}% of its warps. Either a tool added up the ratios of several ranks, streams or "
        "launches, or the profiler's passes disagree.",
        achieved);
  } else if (achieved > 100 || (facts.points[CauseId::ReplaySkew] > 0 && !facts.smsAreGuessed)) {
    add(findings, "replay_skew", Severity::Impossible,
        "{:.2f}% is more than this launch can hold, {:.2f}%. Warps and cycles are counted in different "
        "passes, "
        "and these disagree, as they do most for short kernels and on a shared GPU.{}",
        achieved, std::min(ceiling, 100.0),
        facts.measured && facts.measured->calls > 1
            ? " A few such calls are enough to spoil a summary's mean."
            : "");
  } else if (facts.hasCeiling && achieved > facts.pctOfBlocks(facts.gpu->sm.maxBlocks) * (1 + kPassSkew)) {
    add(findings, "above_block_cap", Severity::Impossible,
        "{:.1f}% would take more than the {} blocks that an SM can hold; suspect the measurement.", achieved,
        facts.gpu->sm.maxBlocks);
  } else if (releasesEarly || !facts.hasCeiling) {
    add(findings, "above_theoretical", Severity::Note,
        "Achieved above theoretical {} no error: a warp's slot and registers {} free as soon as it exits, "
        "which the calculator ignores.",
        releasesEarly ? "is" : "may be", releasesEarly ? "are" : "can be");
  } else if (facts.measured != nullptr) {
    add(findings, "above_grid", Severity::Caution,
        "{:.1f}% is more than evenly dealt blocks can reach, {:.1f}%. Check the SM count, and whether the "
        "GPU was shared or partitioned.",
        achieved, ceiling);
  }
}

void checkClamp(const Facts& facts, std::vector<Finding>& findings) {
  // Only a figure with many digits can be too exact.
  const bool exact = facts.theoreticalPct && std::abs(*facts.achievedPct - *facts.theoreticalPct) < 5e-5;
  const bool tooShort = facts.warpCycles < 1e5 && facts.warpCycles && facts.hasCeiling &&
                        facts.shape.warpsPerBlock() * facts.blocksPerSm > 1;
  if (exact && (tooShort || facts.isCountedBy(validation::Profiler::Nvprof))) {
    add(findings, "clamped", Severity::Caution,
        "Achieved equals theoretical to every digit, which ramp-up alone rules out. The figure was probably "
        "clamped or computed.");
  }
}

void checkCycles(const Facts& facts, std::vector<Finding>& findings) {
  if (facts.smEfficiencyPct > 100 * (1 + kPassSkew)) {
    add(findings, "efficiency_above_100", Severity::Impossible,
        "SMs cannot be active in {:.2f}% of the elapsed cycles. The two counters come from different passes, "
        "or were read on some SMs and scaled to all.",
        *facts.smEfficiencyPct);
  }
  const auto warps = facts.metric(metric::kWarpCycles);
  const auto cycles = facts.metric(metric::kActiveCyclesSum);
  if (warps && cycles > 0 && facts.gpu && facts.achievedPct > 0) {
    const double ratio = 100 * *warps / *cycles / facts.gpu->sm.maxWarps;
    if (std::abs(ratio - *facts.achievedPct) > kPassSkew * *facts.achievedPct + kPrintedRounding) {
      add(findings, "counters_disagree", Severity::Caution,
          "active_warps over active_cycles gives {:.1f}%, and not the printed {:.1f}%: they were counted in "
          "different runs.",
          ratio, *facts.achievedPct);
    }
  }
  if (facts.gpu && facts.blocksResident > facts.gpu->sm.maxBlocks * (1 + kPassSkew)) {
    add(findings, "above_block_cap", Severity::Impossible,
        "{:.1f} resident blocks are more than the {} that an SM can hold; suspect the measurement.",
        *facts.blocksResident, facts.gpu->sm.maxBlocks);
  }
}

void checkSharedUnits(const Facts& facts, std::vector<Finding>& findings) {
  for (const auto& [key, what] :
       {std::pair(metric::kDramPct, "DRAM throughput"), std::pair(metric::kL2Pct, "L2 throughput"),
        std::pair(metric::kL2HitPct, "The L2 hit rate")}) {
    if (const auto pct = facts.metric(key); pct > 100 * (1 + kPassSkew)) {
      return add(findings, "shared_units", Severity::Impossible,
                 "{} cannot be {:.0f}%. A display or another process uses L2 and DRAM too, or the counters "
                 "come from different passes.",
                 what, *pct);
    }
  }
}

void checkFormula(const Facts& facts, std::vector<Finding>& findings) {
  const auto estimate = facts.metric(metric::kFormulaOccupancyPct);
  if (!estimate) return;
  add(findings, "formula_estimate", Severity::Caution,
      "The trace's \"est. achieved occupancy\" of {:.0f}% is a formula, the smaller of theoretical occupancy "
      "and threads per SM. Nothing was counted.",
      *estimate);
  if (*estimate == 0 && facts.metric(metric::kDynamicShared) > 48 * 1024) {
    add(findings, "formula_ignores_opt_in", Severity::Caution,
        "That formula gives 0 because it does not know that a kernel can opt in to more than 48 KiB of "
        "shared memory.");
  }
}

void checkUnits(const Facts& facts, std::vector<Finding>& findings) {
  const double shared =
      facts.metric(metric::kStaticShared).value_or(0) + facts.metric(metric::kDynamicShared).value_or(0);
  if (facts.metric(metric::kSharedWithoutUnit) && shared > 0 && shared <= 48) {
    add(findings, "unit_confusion", Severity::Caution,
        "Shared memory is {:g} with no unit, and was taken as bytes. If it is nvprof's KB, of 1,024 bytes, "
        "the limits may be too high.",
        shared);
  }
  const double rounding = facts.metric(metric::kSharedRounding).value_or(0);
  if (!facts.hasCeiling || rounding < 64 || facts.metric(metric::kTheoreticalPct)) return;
  const auto blocksAt = [&](double bytes) {
    Shape shape = facts.shape;
    shape.staticShared = 0;
    shape.dynamicShared = static_cast<uint32_t>(std::clamp(bytes, 0.0, 1e9));
    return arch::calculateOccupancy(*facts.gpu, shape).capacity.blocksPerSm;
  };
  if (const uint32_t fewest = blocksAt(shared + rounding);
      fewest != blocksAt(shared - rounding) && fewest > 0) {
    add(findings, "unit_confusion", Severity::Caution,
        "The file rounds shared memory by up to {:.0f} bytes, which leaves open whether {} or {} blocks fit. "
        "Export it in bytes (nsys stats --format csv:mem=B).",
        rounding, fewest, blocksAt(shared - rounding));
  }
}

void checkIdleTime(const Facts& facts, std::vector<Finding>& findings) {
  if (!facts.hasCeiling || !facts.knownAchievedPct() || facts.smsAreGuessed) return;
  if (facts.points[CauseId::SmSampling] < 0 && facts.busySms() < facts.gpu->chip.sms) {
    add(findings, "idle_sms_counted", Severity::Note,
        "On this GPU nvprof seems to count the {} without a block in its mean.",
        counted(facts.gpu->chip.sms - facts.shape.grid.count(), "SM"));
  } else if (facts.busySms() < facts.gpu->chip.sms) {
    const double chipPct = *facts.achievedPct * facts.busySms() / facts.gpu->chip.sms;
    add(findings, "idle_sms", Severity::Note,
        "The mean leaves out the {} without a block; over the whole chip, occupancy is {:.{}f}%.",
        counted(facts.gpu->chip.sms - facts.shape.grid.count(), "SM"), chipPct, chipPct < 0.1 ? 3 : 1);
  } else if (facts.smEfficiencyPct && facts.smEfficiencyPct < 75 && facts.achievedPct <= 100 &&
             facts.points[CauseId::CounterGating] == 0) {
    add(findings, "active_not_elapsed", Severity::Note,
        "Occupancy is a mean over active cycles, here {:.0f}% of the elapsed ones. Timeline tools, which "
        "count all cycles, would show {:.1f}%.",
        *facts.smEfficiencyPct, *facts.achievedPct * *facts.smEfficiencyPct / 100);
  }
}

}  // namespace

void findReadingAnomalies(const Facts& facts, std::vector<Finding>& findings) {
  if (facts.knownAchievedPct()) {
    checkAboveCeiling(facts, findings);
    if (facts.metric(metric::kAchievedPct)) checkClamp(facts, findings);
  }
  checkCycles(facts, findings);
  checkSharedUnits(facts, findings);
  checkFormula(facts, findings);
  checkUnits(facts, findings);
  checkIdleTime(facts, findings);
}

}  // namespace warpsim::explain
