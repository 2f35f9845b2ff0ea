#include <cctype>
#include <string>

#include <warpsim/base/quantities.hpp>
#include <warpsim/explain/cause_text.hpp>
#include <warpsim/explain/findings.hpp>

namespace warpsim::explain {
namespace {

constexpr double kNoticeablePoints = 3;

void addPattern(std::vector<Finding>& findings, const char* id, std::string clause) {
  clause[0] = static_cast<char>(std::toupper(clause[0]));
  findings.push_back({.id = id, .text = clause + ".", .restatesCause = true});
}

bool shows(const Facts& facts, CauseId cause) { return -facts.points[cause] >= kNoticeablePoints; }

void nameCauses(const Facts& facts, std::vector<Finding>& findings) {
  const auto name = [&](CauseId cause, const char* id) {
    if (shows(facts, cause)) addPattern(findings, id, causeText(facts, cause));
  };
  name(CauseId::SmallGrid, "under_one_wave");
  name(CauseId::Tail, hasPartialWave(facts) ? "partial_wave" : "uneven_blocks");
  name(CauseId::WarpImbalance, "uneven_warps");
  name(CauseId::Turnover, "short_blocks");
  if (isBoundByLaunchRate(facts)) name(CauseId::LaunchRate, "launch_rate");
}

void checkBrevity(const Facts& facts, std::vector<Finding>& findings) {
  if (!isBrief(facts)) return;
  addPattern(findings, "ramp_and_drain",
             "the kernel is so short that filling and emptying the SMs is a large part of it");
  addPattern(
      findings, "launch_overhead",
      fmt::format("about {} of the {} elapsed cycles are the launch's fixed cost, in which no SM is active",
                  grouped(*facts.elapsedCycles - *facts.spanCycles()), grouped(*facts.elapsedCycles)));
}

}  // namespace

void findCausePatterns(const Facts& facts, std::vector<Finding>& findings) {
  nameCauses(facts, findings);
  checkBrevity(facts, findings);
  const arch::Dispatch& dispatch = facts.gpu->timing.dispatch;
  if (shows(facts, CauseId::WarpImbalance) && facts.waves() > 1 && dispatch.release == arch::Release::Warp &&
      dispatch.refill != arch::Refill::Eager) {
    addPattern(
        findings, "refill_waits",
        "this GPU frees an exited warp's slot at once, but starts new blocks only when a block ends nearby");
  }
  if (!facts.hasTrace() && facts.knownAchievedPct() >= kNearlyFullPct && facts.knowsAllUnits &&
      facts.busiest->pct < kLatencyBoundPct && !isBrief(facts)) {
    add(findings, "occupancy_is_not_speed", Severity::Note,
        "The SMs are nearly full, yet no unit that was looked at is above {:.0f}%: warps wait.{}",
        facts.busiest->pct,
        facts.library == nullptr ? " Give each more independent work, or shorten its waits." : "");
  }
}

}  // namespace warpsim::explain
