#include <warpsim/explain/verdict.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <warpsim/base/quantities.hpp>

namespace warpsim::explain {
namespace {

using Ruling = std::optional<Verdict>;

/// With a duration alone, blocks must have started at this share of the dispatcher's rate to be bound by it.
constexpr double kNearLaunchRate = 0.85;
constexpr double kLeastActiveShare = 0.75;

std::string idleSmsText(const Facts& facts) {
  return fmt::format("only {} of the {} SMs {} a block", grouped(facts.busySms()), facts.gpu->chip.sms,
                     facts.busySms() == 1 ? "gets" : "get");
}

constexpr const char* kWaitsForLaunches =
    "The cause of the low occupancy also sets the time: the kernel waits for its blocks to be launched.";

Verdict overheadVerdict(const Facts& facts, const std::string& reason) {
  return {Matters::No,
          fmt::format("Occupancy hardly matters here: {}.{}", reason,
                      facts.library == nullptr ? " Fuse it with others, or give it more work." : "")};
}

Ruling onCollective(const Facts& facts) {
  if (facts.library == nullptr || !facts.library->communicates) return {};
  return Verdict{
      Matters::No,
      "By its name this is a collective, and occupancy is not what to tune: it uses few SMs by design, "
      "and its time goes to the links and to waiting for the other GPUs."};
}

/// Whether occupancy is too high to gain from. A high mean is not enough: with a partial wave among few, the
/// time is still that of whole waves.
bool isNearlyFull(const Facts& facts) {
  const std::optional<double> achieved = facts.knownAchievedPct();
  const bool wastesAWave = facts.hasCeiling && !facts.smsAreGuessed && facts.waves() > 1 &&
                           facts.waves() < 0.8 * std::ceil(facts.waves());
  return achieved >= kNearlyFullPct && achieved <= 100 * (1 + kPassSkew) && !wastesAWave;
}

Verdict onFixedCost(const Facts& facts, const std::string& bound) {
  const double sharePct = 100 * (1 - *facts.spanCycles() / *facts.elapsedCycles);
  if (isMostlyOverhead(facts))
    return overheadVerdict(facts, fmt::format("{}, {:.0f}% of its time", bound, sharePct));
  return {Matters::Unknown,
          fmt::format(
              "No one cause sets the time: {} more than by anything else, but that is only {:.0f}% of it.",
              bound, sharePct)};
}

Verdict onBusyUnit(const validation::Binding& unit) {
  const bool saturated = unit.busyPct >= kSaturatedPct;
  return {saturated ? Matters::No : Matters::Unknown,
          fmt::format("Occupancy {}: at a load of {:.0f}% while blocks run, it is bound by {}.",
                      saturated ? "does not limit this kernel" : "can matter only a little to this kernel",
                      *unit.busyPct, unit.text)};
}

/// Says what follows for occupancy from what binds the replay.
Ruling onReplay(const Facts& facts) {
  if (!facts.binding) return {};
  const validation::Binding& binding = *facts.binding;
  const std::string bound = "the kernel is bound by " + binding.text;
  if (binding.id == "launch_rate") return Verdict{Matters::Yes, kWaitsForLaunches};
  if (binding.id == "launch_overhead") return onFixedCost(facts, bound);
  if (leavesSmsIdle(facts) && (isBoundWithinSms(facts) || binding.id == "small_grid")) {
    return Verdict{Matters::Yes,
                   fmt::format("The grid matters more than the occupancy figure shows: {}, and {}.",
                               idleSmsText(facts), bound)};
  }
  if (binding.busyPct) return onBusyUnit(binding);
  if (binding.id == "latency" || (binding.isOccupancyLimit() && isNearlyFull(facts))) {
    return Verdict{
        Matters::No,
        fmt::format("Occupancy is not what to tune here, as {}: {}.",
                    binding.id == "latency" ? "no block waits for room" : "the SMs are nearly full", bound)};
  }
  return Verdict{Matters::Yes, fmt::format("Occupancy matters here: {}.", bound)};
}

Ruling onSaturation(const Facts& facts) {
  if (!facts.isSaturated()) return {};
  return Verdict{Matters::No,
                 fmt::format("Occupancy does not limit this kernel: it already runs at {:.0f}% of {}.",
                             facts.busiest->pct, facts.busiest->unit),
                 std::string(facts.busiest->id)};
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
  const std::string duration = durationText(*facts.durationNs);
  if (facts.activeCycles || facts.trusts("dispatch.kernel_overhead"))
    return overheadVerdict(facts,
                           fmt::format("most of the kernel's {} is the fixed cost of any launch", duration));
  return Verdict{
      Matters::Unknown,
      fmt::format("Occupancy may hardly matter here: {} is little more than the fixed cost of a launch, "
                  "which is assumed for this GPU.",
                  duration)};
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
  if (!facts.trusts("dispatch.blocks_per_cycle")) {
    return Verdict{
        Matters::Unknown,
        fmt::format("The kernel may wait for its blocks to be launched: it starts {:.2g} a cycle, and how "
                    "many this GPU can start was never measured.",
                    rate)};
  }
  return Verdict{Matters::Yes, kWaitsForLaunches};
}

/// Whether the time in which blocks run is known, and not only the whole.
bool knowsSpan(const Facts& facts) {
  return facts.hasCeiling && facts.spanCycles() && !facts.smsAreGuessed &&
         (facts.activeCycles || facts.trusts("dispatch.kernel_overhead"));
}

Ruling onFullSms(const Facts& facts) {
  if (!isNearlyFull(facts)) return {};
  // The figure is a mean over active cycles, and does not show SMs that wait for the last blocks to end.
  if (knowsSpan(facts) && facts.activeCycles && facts.trusts("dispatch.kernel_overhead") &&
      *facts.activeCycles < kLeastActiveShare * *facts.spanCycles()) {
    return Verdict{
        Matters::Yes,
        fmt::format("The tail matters more than the occupancy figure shows: SMs are nearly full while "
                    "active, but idle for about {:.0f}% of the time in which blocks run.",
                    100 * (1 - *facts.activeCycles / *facts.spanCycles()))};
  }
  return Verdict{
      Matters::No,
      fmt::format("Occupancy is not what to tune here: at {:.0f}%, the SMs have little room for more warps.",
                  *facts.achievedPct)};
}

Verdict byUnitLoad(const Facts& facts) {
  if (!facts.busiest || !facts.knowsAllUnits) {
    return {Matters::Unknown,
            "Whether occupancy matters here cannot be told: the input does not say how busy memory "
            "and arithmetic are."};
  }
  const auto& [unit, pct, id] = *facts.busiest;
  const double runningShare = knowsSpan(facts) ? *facts.spanCycles() / *facts.elapsedCycles : 1;
  if (pct / runningShare >= kSaturatedPct && runningShare < 0.9) {
    return {Matters::No,
            fmt::format("Occupancy does not limit this kernel: its {:.0f}% of {} is about {:.0f}% while "
                        "blocks run, and the rest of its time is the fixed cost of a launch.",
                        pct, unit, std::min(pct / runningShare, 100.0)),
            std::string(id)};
  }
  if (pct / runningShare >= kLatencyBoundPct) {
    return {Matters::Unknown, fmt::format("Occupancy can matter only a little here: while blocks run, the "
                                          "kernel is already at about {:.0f}% of {}.",
                                          pct / runningShare, unit)};
  }
  if (!facts.knownAchievedPct() || facts.achievedPct > 100) {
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

Verdict firstThatApplies(const Facts& facts) {
  for (const auto rule : {onCollective, onReplay, onSaturation, onMatrixProduct, onOverhead, onIdleSms,
                          onLaunchRate, onFullSms}) {
    if (Ruling verdict = rule(facts)) return std::move(*verdict);
  }
  return byUnitLoad(facts);
}

}  // namespace

Verdict verdictOn(const Facts& facts) {
  Verdict verdict = firstThatApplies(facts);
  if (facts.binding) verdict.boundBy = facts.binding->id;
  return verdict;
}

}  // namespace warpsim::explain
