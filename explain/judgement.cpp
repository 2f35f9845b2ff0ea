#include <warpsim/explain/judgement.hpp>

#include <algorithm>
#include <cmath>

#include <warpsim/explain/advice.hpp>
#include <warpsim/explain/bare_figures.hpp>
#include <warpsim/explain/cause_text.hpp>
#include <warpsim/explain/findings.hpp>
#include <warpsim/explain/verdict.hpp>

namespace warpsim::explain {
namespace {

constexpr double kLargeErrorPoints = 5;

std::vector<BlockLimit> limitsOf(const Facts& facts) {
  std::vector<BlockLimit> limits;
  const bool agrees = facts.hasCeiling && facts.blocksPerSm == facts.occupancy.capacity.blocksPerSm;
  for (size_t i = 0; i < kPrintedLimits.size(); ++i) {
    const auto limit = static_cast<arch::Limit>(i);
    const std::optional<double> printed = facts.metric(kPrintedLimits[i]);
    const bool computed = facts.hasCeiling &&
                          (facts.hasResources || limit == arch::Limit::Blocks || limit == arch::Limit::Warps);
    if (!printed && !computed) continue;
    const uint32_t blocks =
        printed ? static_cast<uint32_t>(std::min(*printed, 1e9)) : facts.occupancy.limit(limit);
    const bool binds = agrees && computed ? facts.binds(limit) : blocks == facts.blocksPerSm;
    limits.push_back({std::string(arch::kLimitNames[i]), blocks, binds});
  }
  return limits;
}

/// Adds the findings that qualify the whole explanation, which a reader must know before acting on it.
void qualify(const Facts& facts, std::vector<Finding>& findings) {
  if (facts.smsAreGuessed && facts.hasCeiling) {
    add(findings, "guessed_sm_count", Severity::Caution,
        "The SM count, {}, is a guess, and the waves and the causes follow from it.", facts.gpu->chip.sms);
  }
  if (const double error = facts.points[CauseId::Unexplained]; std::abs(error) >= kLargeErrorPoints) {
    add(findings, "model_error", Severity::Caution,
        "The {} gives {:.1f}% where {:.1f}% was measured, so trust the causes only as far as that.",
        facts.hasTrace() ? "replay" : "best fit", *facts.achievedPct - error, *facts.achievedPct);
  }
  if (facts.library != nullptr && !facts.library->communicates) {
    add(findings, "library_kernel", Severity::Note,
        "By its name this is a kernel of {}, which chooses its registers, blocks and grid.",
        facts.library->name);
  }
}

}  // namespace

void judge(const Facts& facts, Explanation& explanation) {
  explanation.theoreticalPct = facts.theoreticalPct;
  explanation.achievedPct = facts.achievedPct;
  explanation.durationNs = facts.durationNs;
  if (facts.blocksPerSm > 0) explanation.blocksPerSm = facts.blocksPerSm;
  if (facts.library != nullptr) explanation.library = facts.library->name;
  explanation.smsAreGuessed = facts.smsAreGuessed;
  explanation.limits = limitsOf(facts);
  explanation.verdict = verdictOn(facts);
  for (Cause& cause : explanation.causes) cause.text = causeText(facts, cause.id);
  findReadingAnomalies(facts, explanation.findings);
  if (facts.hasCeiling) {
    findCeilingAnomalies(facts, explanation.findings);
    findCausePatterns(facts, explanation.findings);
    explanation.advice = adviceFor(facts, explanation.verdict);
  } else {
    readBareFigures(facts, explanation);
  }
  qualify(facts, explanation.findings);
  std::ranges::stable_sort(explanation.findings, {}, &Finding::severity);
}

}  // namespace warpsim::explain
