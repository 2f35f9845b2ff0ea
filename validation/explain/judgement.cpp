#include <warpsim/validation/explain/judgement.hpp>

#include <algorithm>
#include <array>

#include <warpsim/validation/explain/advice.hpp>
#include <warpsim/validation/explain/cause_text.hpp>
#include <warpsim/validation/explain/findings.hpp>
#include <warpsim/validation/explain/verdict.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::validation {
namespace {

/// In the order of arch::Limit.
constexpr std::array<metric::Key, arch::kLimitNames.size()> kPrintedLimits = {
    metric::kLimitBlocks, metric::kLimitWarps, metric::kLimitRegisters, metric::kLimitShared,
    metric::kLimitBarriers};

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

}  // namespace

void judge(const Facts& facts, Explanation& explanation) {
  explanation.theoreticalPct = facts.theoreticalPct;
  explanation.achievedPct = facts.achievedPct;
  explanation.durationNs = facts.durationNs;
  if (facts.blocksPerSm > 0) explanation.blocksPerSm = facts.blocksPerSm;
  explanation.limits = limitsOf(facts);
  explanation.verdict = verdictOn(facts);
  for (Cause& cause : explanation.causes) cause.text = causeText(facts, cause.id);
  findReadingAnomalies(facts, explanation.findings);
  if (facts.hasCeiling) {
    findCeilingAnomalies(facts, explanation.findings);
    findCausePatterns(facts, explanation.findings);
    explanation.advice = estimatedAdvice(facts);
  }
  std::ranges::stable_sort(explanation.findings, {}, &Finding::severity);
}

}  // namespace warpsim::validation
