#include <warpsim/validation/explain/verdict.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <warpsim/base/quantities.hpp>

namespace warpsim::validation {
namespace {

using Ruling = std::optional<Verdict>;

/// With a duration alone, blocks must have started at this share of the dispatcher's rate to be bound by it.
constexpr double kNearLaunchRate = 0.85;

std::string idleSmsText(const Facts& facts) {
  return fmt::format("only {} of the {} SMs {} a block", grouped(facts.busySms()), facts.gpu->chip.sms,
                     facts.busySms() == 1 ? "gets" : "get");
}

Ruling onCollective(const Facts& facts) {
  if (facts.library == nullptr || !facts.library->communicates) return {};
  return Verdict{
      Matters::No,
      "By its name this is a collective, and occupancy is not what to tune: it uses few SMs by design, "
      "and its time goes to the links and to waiting for the other GPUs."};
}

Ruling onSaturation(const Facts& facts) {
  if (!facts.isSaturated()) return {};
  return Verdict{Matters::No,
                 fmt::format("Occupancy does not limit this kernel: it already runs at {:.0f}% of {}.",
                             facts.busiest->pct, facts.busiest->unit)};
}

/// A name alone does not show that a user's kernel was designed so.
Ruling onMatrixProduct(const Facts& facts) {
  if (!isBuiltForFewBlocks(facts) || (facts.library == nullptr && !facts.usesTensorCores)) return {};
  const std::string blocks = facts.blocksPerSm == 1 ? "one block" : counted(facts.blocksPerSm, "block");
  return Verdict{
      Matters::No,
      fmt::format("Low occupancy is by design here: this matrix product is built for {} per SM, with its "
                  "tiles in registers and shared memory.{}",
                  blocks, leavesSmsIdle(facts) ? " But " + idleSmsText(facts) + "." : "")};
}

Ruling onOverhead(const Facts& facts) {
  if (!isMostlyOverhead(facts)) return {};
  if (!facts.activeCycles && !facts.trusts("dispatch.kernel_overhead")) {
    return Verdict{
        Matters::Unknown,
        fmt::format("Occupancy may hardly matter here: {} is little more than the fixed cost of a launch, "
                    "which is assumed for this GPU.",
                    durationText(*facts.durationNs))};
  }
  return Verdict{
      Matters::No,
      fmt::format("Occupancy hardly matters here: most of the kernel's {} is the fixed cost of any launch.{}",
                  durationText(*facts.durationNs),
                  facts.library == nullptr ? " Fuse it with others, or give it more work." : "")};
}

Ruling onIdleSms(const Facts& facts) {
  if (leavesSmsIdle(facts)) {
    return Verdict{
        Matters::Yes,
        fmt::format(
            "The grid matters more than the occupancy figure shows: {}.{}", idleSmsText(facts),
            isBrief(facts)
                ? " But the launch is only a few times as long as its fixed cost, which no grid saves."
                : "")};
  }
  if ((facts.hasCeiling && !facts.smsAreGuessed) || !facts.smEfficiencyPct || facts.smEfficiencyPct >= 50)
    return {};
  return Verdict{
      Matters::Unknown,
      fmt::format("Occupancy says little here: SMs hold a warp in only {} of the cycles, so the grid is "
                  "small or the launch is very short.",
                  percentText(*facts.smEfficiencyPct))};
}

Ruling onLaunchRate(const Facts& facts) {
  if (!facts.hasCeiling || facts.smsAreGuessed || !facts.spanCycles() || !isBoundByLaunchRate(facts) ||
      facts.points.largest() != CauseId::LaunchRate || facts.points[CauseId::LaunchRate] >= -5)
    return {};
  const double rate = facts.blocks() / *facts.spanCycles();
  if (facts.achievedIsGuessed && rate < kNearLaunchRate * facts.gpu->timing.dispatch.blocksPerCycle)
    return {};
  if (!facts.hasTrace() && !facts.trusts("dispatch.blocks_per_cycle")) {
    return Verdict{
        Matters::Unknown,
        fmt::format("The kernel may wait for its blocks to be launched: it starts {:.2g} a cycle, and how "
                    "many this GPU can start was never measured.",
                    rate)};
  }
  return Verdict{
      Matters::Yes,
      "The cause of the low occupancy also sets the time: the kernel waits for its blocks to be launched."};
}

Ruling onFullSms(const Facts& facts) {
  const std::optional<double> achieved = facts.knownAchievedPct();
  if (!(achieved >= kNearlyFullPct && achieved <= 100 * (1 + kPassSkew))) return {};
  return Verdict{
      Matters::No,
      fmt::format("Occupancy is not what to tune here: at {:.0f}%, the SMs have little room for more warps.",
                  *achieved)};
}

Verdict byUnitLoad(const Facts& facts) {
  if (!facts.busiest || !facts.knowsAllUnits) {
    return {Matters::Unknown,
            "Whether occupancy matters here cannot be told: the input does not say how busy memory "
            "and arithmetic are."};
  }
  const auto& [unit, pct] = *facts.busiest;
  const bool knowsSpan = facts.hasCeiling && facts.spanCycles() && !facts.smsAreGuessed &&
                         (facts.activeCycles || facts.trusts("dispatch.kernel_overhead"));
  const double runningShare = knowsSpan ? *facts.spanCycles() / *facts.elapsedCycles : 1;
  if (pct / runningShare >= kSaturatedPct && runningShare < 0.9) {
    return {Matters::No,
            fmt::format("Occupancy does not limit this kernel: its {:.0f}% of {} is about {:.0f}% while "
                        "blocks run, and the rest of its time is the fixed cost of a launch.",
                        pct, unit, std::min(pct / runningShare, 100.0))};
  }
  if (pct / runningShare >= kLatencyBoundPct) {
    return {Matters::Unknown, fmt::format("Occupancy can matter only a little here: while blocks run, the "
                                          "kernel is already at about {:.0f}% of {}.",
                                          pct / runningShare, unit)};
  }
  if (!facts.knownAchievedPct() || facts.knownAchievedPct() >= kNearlyFullPct) {
    return {Matters::Unknown, fmt::format("No unit is near its limit (at most {:.0f}% of {}), but the input "
                                          "has no sound achieved occupancy "
                                          "to tell whether there is room for more warps.",
                                          pct, unit)};
  }
  return {
      Matters::Yes,
      fmt::format("Occupancy probably matters here: no unit is near its limit (at most {:.0f}% of {}), so "
                  "more warps could hide more waiting.",
                  pct, unit)};
}

}  // namespace

Verdict verdictOn(const Facts& facts) {
  for (const auto rule :
       {onCollective, onSaturation, onMatrixProduct, onOverhead, onIdleSms, onLaunchRate, onFullSms}) {
    if (Ruling verdict = rule(facts)) return std::move(*verdict);
  }
  return byUnitLoad(facts);
}

}  // namespace warpsim::validation
