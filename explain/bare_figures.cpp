#include <warpsim/explain/bare_figures.hpp>

#include <fmt/ranges.h>

#include <string>

#include <warpsim/explain/findings.hpp>
#include <warpsim/explain/missing.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

/// Ramp-up and turnover take about this share of the ceiling from any launch.
constexpr double kUsualLoss = 0.1;

void readCeiling(const Facts& facts, std::vector<Finding>& findings) {
  if (*facts.theoreticalPct >= 100) {
    add(findings, "ceiling_is_full", Severity::Note,
        "Theoretical occupancy is full, so fewer registers or less shared memory would add no warp.");
  } else if (facts.achievedPct >= *facts.theoreticalPct * (1 - kUsualLoss)) {
    add(findings, "at_the_ceiling", Severity::Note,
        "The SMs hold about all the warps that they can. Only a higher ceiling would add more; 'warpsim "
        "occupancy' says what raises it.");
  }
}

/// SMs without a block are left out of the mean, so one block per SM loses nothing to its grid.
Undecided possibleCauses(const Facts& facts) {
  Undecided undecided{.command = std::string(counterCommand(validation::Profiler::NsightCompute))};
  std::vector<std::string_view> clauses;
  const auto allow = [&](CauseId cause, std::string_view clause) {
    undecided.causes.push_back(cause);
    clauses.push_back(clause);
  };
  if (facts.blocksPerSm != 1) {
    allow(CauseId::SmallGrid, "the grid is too small to fill the SMs");
    allow(CauseId::Tail, "the last wave is partial, or some blocks end late");
  }
  if (facts.metric(metric::kTheoreticalWarps) != static_cast<double>(facts.blocksPerSm))
    allow(CauseId::WarpImbalance, "some of a block's warps end early");
  allow(CauseId::Turnover, "blocks are so short that their slots wait for successors");
  undecided.text =
      fmt::format("The figures cannot tell which of these opens the gap: {}.", fmt::join(clauses, "; or "));
  return undecided;
}

}  // namespace

void readBareFigures(const Facts& facts, Explanation& explanation) {
  if (!(facts.theoreticalPct > 0)) return;
  readCeiling(facts, explanation.findings);
  if (!(facts.achievedPct > 0)) return;
  const double share = *facts.achievedPct / *facts.theoreticalPct;
  if (share >= 1 - kUsualLoss) return;
  const std::string blocks = facts.blocksPerSm > 1 ? fmt::format(", the warps of {:.1f} of its {} blocks",
                                                                 share * facts.blocksPerSm, facts.blocksPerSm)
                                                   : "";
  add(explanation.findings, "below_the_ceiling", Severity::Note,
      "An active SM holds {:.0f}% of what it could{}. The {:.0f} points are lost to how the work is dealt "
      "and "
      "how it ends, and not to the kernel's resources.",
      100 * share, blocks, *facts.theoreticalPct - *facts.achievedPct);
  explanation.undecided = possibleCauses(facts);
}

}  // namespace warpsim::explain
