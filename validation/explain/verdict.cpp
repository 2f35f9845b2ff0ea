#include <warpsim/validation/explain/verdict.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <warpsim/base/quantities.hpp>

namespace warpsim::validation {
namespace {

std::string idleSmsText(const Facts& facts) {
  return fmt::format("only {} of the {} SMs {} a block", grouped(facts.busySms()), facts.gpu->chip.sms,
                     facts.busySms() == 1 ? "gets" : "get");
}

bool leavesSmsIdle(const Facts& facts) {
  return facts.hasCeiling && facts.busySms() < 0.8 * facts.gpu->chip.sms;
}

Verdict onMatrixProduct(const Facts& facts) {
  const std::string blocks = facts.blocksPerSm == 1 ? "one block" : counted(facts.blocksPerSm, "block");
  return {Matters::No,
          fmt::format("Low occupancy is by design here: this matrix product is built for {} per SM, with its "
                      "tiles in registers and shared memory.{}",
                      blocks, leavesSmsIdle(facts) ? " But " + idleSmsText(facts) + "." : "")};
}

Verdict byUnitLoad(const Facts& facts) {
  if (!facts.busiest || !facts.knowsAllUnits) {
    return {Matters::Unknown,
            "Whether occupancy matters here cannot be told: the input does not say how busy memory "
            "and arithmetic are."};
  }
  const auto& [unit, pct] = *facts.busiest;
  const double runningShare =
      facts.hasCeiling && facts.spanCycles() ? *facts.spanCycles() / *facts.elapsedCycles : 1;
  if (pct / runningShare >= kSaturatedPct && runningShare < 0.9) {
    return {Matters::No,
            fmt::format("Occupancy does not limit this kernel: its {:.0f}% of {} is about {:.0f}% while "
                        "blocks run, and the rest of its time is the fixed cost of a launch.",
                        pct, unit, std::min(pct / runningShare, 100.0))};
  }
  if (pct >= kLatencyBoundPct) {
    return {Matters::Unknown,
            fmt::format("Occupancy can matter only a little here: the kernel is at {:.0f}% of {}, so more "
                        "warps could save {:.0f}% of its time at most.",
                        pct, unit, 100 - pct)};
  }
  return {
      Matters::Yes,
      fmt::format("Occupancy probably matters here: no unit is near its limit (at most {:.0f}% of {}), so "
                  "more warps could hide more waiting.",
                  pct, unit)};
}

}  // namespace

Verdict verdictOn(const Facts& facts) {
  if (facts.isSaturated()) {
    return {Matters::No,
            fmt::format("Occupancy does not limit this kernel: it already runs at {:.0f}% of {}.",
                        facts.busiest->pct, facts.busiest->unit)};
  }
  if (isBuiltForFewBlocks(facts)) return onMatrixProduct(facts);
  if (isMostlyOverhead(facts)) {
    return {
        Matters::No,
        fmt::format("Occupancy hardly matters here: most of the kernel's {:.1f} us is the fixed cost of any "
                    "launch. Fuse it with others, or give it more work.",
                    *facts.durationNs / 1e3)};
  }
  if (leavesSmsIdle(facts)) {
    return {Matters::Yes,
            fmt::format("The grid matters more than the occupancy figure shows: {}.", idleSmsText(facts))};
  }
  if (facts.hasCeiling && facts.spanCycles() && isBoundByLaunchRate(facts) &&
      facts.points.largest() == CauseId::LaunchRate && facts.points[CauseId::LaunchRate] < -5) {
    return {
        Matters::Yes,
        "The cause of the low occupancy also sets the time: the kernel waits for its blocks to be launched."};
  }
  if (facts.achievedPct >= kNearlyFullPct && facts.achievedPct <= 102) {
    return {Matters::No,
            fmt::format(
                "Occupancy is not what to tune here: at {:.0f}%, the SMs have little room for more warps.",
                *facts.achievedPct)};
  }
  return byUnitLoad(facts);
}

}  // namespace warpsim::validation
