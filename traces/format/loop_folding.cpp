#include <warpsim/traces/format/loop_folding.hpp>

#include <algorithm>
#include <bit>

#include <warpsim/base/hash.hpp>

namespace warpsim::traces {
namespace {

/// For each step, the distance to the next one with its hash, or 0. That is the only period tried there.
std::vector<uint32_t> likelyPeriods(std::span<const Step> steps) {
  std::vector<uint32_t> periods(steps.size());
  std::vector<uint32_t> nextWithHash(std::bit_ceil(4 * steps.size()));
  for (auto i = static_cast<uint32_t>(steps.size()); i-- > 0;) {
    const Step& step = steps[i];
    const uint64_t hash = scramble((uint64_t{step.mask} << 32 | step.first) ^ uint64_t{step.count} << 20);
    uint32_t& next = nextWithHash[hash & (nextWithHash.size() - 1)];
    periods[i] = next == 0 ? 0 : next - i;
    next = i;
  }
  return periods;
}

void fold(std::span<const Step> steps, const uint32_t* periods, uint32_t depth, std::vector<Step>& folded) {
  for (size_t i = 0; i < steps.size();) {
    const size_t period = periods[i];
    const auto rest = steps.subspan(i);
    size_t repeats = 1;
    if (period != 0 && 2 * period <= rest.size() && depth < Step::kMaxLoopDepth) {
      const auto later = rest.subspan(period);
      repeats +=
          static_cast<size_t>(std::mismatch(later.begin(), later.end(), rest.begin()).first - later.begin()) /
          period;
    }
    if (repeats == 1) {
      folded.push_back(steps[i++]);
      continue;
    }
    const size_t bodyStart = folded.size();
    fold(rest.first(period), periods + i, depth + 1, folded);
    folded.push_back(
        Step::loopEnd(static_cast<uint32_t>(folded.size() - bodyStart), static_cast<uint32_t>(repeats)));
    i += period * repeats;
  }
}

}  // namespace

void foldLoops(std::span<const Step> steps, std::vector<Step>& folded) {
  constexpr size_t kFewestWorthFolding = 3;
  if (steps.size() < kFewestWorthFolding) {
    folded.insert(folded.end(), steps.begin(), steps.end());
    return;
  }
  fold(steps, likelyPeriods(steps).data(), 0, folded);
}

}  // namespace warpsim::traces
