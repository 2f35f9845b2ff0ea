#include <warpsim/explain/cause_text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <warpsim/base/quantities.hpp>

namespace warpsim::explain {
namespace {

/// The words that a sentence puts before the value of a GPU's parameter, to show whether it was measured.
std::string_view qualifierOf(const Facts& facts, const std::string& key) {
  return facts.trusts(key) ? "about" : "an assumed";
}

std::string smallGridText(const Facts& facts) {
  const uint32_t sms = facts.gpu->chip.sms;
  if (facts.blocks() <= sms) {
    return fmt::format("{} for {} SMs, which could hold {} each", counted(facts.shape.grid.count(), "block"),
                       sms, facts.blocksPerSm);
  }
  return fmt::format("{} give each SM {:.3g} of the {} that it could hold",
                     counted(facts.shape.grid.count(), "block"), facts.blocks() / sms, facts.blocksPerSm);
}

std::string tailText(const Facts& facts) {
  const double waves = facts.waves();
  if (!hasPartialWave(facts)) {
    return "the last blocks end at different times, with none left to follow them";
  }
  const uint64_t beyond = facts.shape.grid.count() % facts.blocksPerWave;
  if (beyond * 20 < facts.blocksPerWave) {
    return fmt::format("after {} of {} blocks, the last wave has only {}",
                       counted(static_cast<uint64_t>(waves), "full wave"),
                       grouped(static_cast<double>(facts.blocksPerWave)), beyond);
  }
  return fmt::format("the grid is {:.2f} waves of {} blocks, so the last wave runs {:.0f}% full", waves,
                     grouped(static_cast<double>(facts.blocksPerWave)), 100 * (waves - std::floor(waves)));
}

std::string launchRateText(const Facts& facts) {
  const double rate = facts.gpu->timing.dispatch.blocksPerCycle;
  if (!isBoundByLaunchRate(facts)) {
    return "the first blocks start one after another, and SMs take time to fill";
  }
  return fmt::format("blocks {}end faster than the chip can start new ones, {} {:.2g} a cycle",
                     facts.points.largest() == CauseId::LaunchRate ? "" : "at times ",
                     qualifierOf(facts, "dispatch.blocks_per_cycle"), rate);
}

std::string turnoverText(const Facts& facts) {
  if (facts.shape.cluster.count() > 1)
    return "a new cluster starts only when there is room for all of its blocks";
  const uint32_t latency = facts.gpu->timing.dispatch.latency;
  const bool livesBriefly = facts.warpCycles && *facts.warpCycles < 20.0 * latency;
  return fmt::format("a block's successor takes {} {} cycles to start{}",
                     qualifierOf(facts, "dispatch.latency"), latency,
                     livesBriefly ? "; a warp lives " + grouped(*facts.warpCycles) : "");
}

}  // namespace

std::string causeText(const Facts& facts, CauseId id) {
  const bool raises = facts.points[id] > 0;
  switch (id) {
    case CauseId::SmallGrid:
      return smallGridText(facts);
    case CauseId::Tail:
      return tailText(facts);
    case CauseId::LaunchRate:
      return launchRateText(facts);
    case CauseId::Turnover:
      return turnoverText(facts);
    case CauseId::WarpImbalance:
      return "some warps end before their block does, and their slots stay empty";
    case CauseId::EarlyRelease:
      return "warps that exit early free their slots and registers, so more blocks fit than the calculator "
             "says";
    case CauseId::CountedStates:
      return "the counter leaves out warps in some states";
    case CauseId::CounterGating:
      return raises ? "active_cycles stops in cycles in which active_warps goes on counting"
                    : "the mean is also over cycles in which an SM is idle";
    case CauseId::SmSampling:
      return "the profiler reads only some SMs, or counts idle SMs in its mean";
    case CauseId::ReplaySkew:
      return "warps and cycles were counted in different runs of the kernel";
    case CauseId::Clamp:
      return "the profiler cuts the figure off";
    case CauseId::ProfilerFormula:
      return fmt::format("the profiler's theoretical figure differs from the hardware's, {:.1f}%",
                         facts.occupancy.theoreticalPct);
    case CauseId::Unexplained:
      break;
  }
  return facts.hasTrace() ? "measured minus modelled" : "measured minus fitted";
}

}  // namespace warpsim::explain
