#include <warpsim/validation/explain/advice.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <warpsim/arch/staircase.hpp>
#include <warpsim/base/quantities.hpp>
#include <warpsim/validation/explain/estimate.hpp>

namespace warpsim::validation {
namespace {

constexpr double kWorthAdvicePoints = 5;
constexpr uint32_t kUsualBlockThreads = 256;
constexpr uint32_t kWorkPerThread = 4;
constexpr double kUnknownChangePct = -2;  ///< Where advice without a figure ranks.

Dim3 gridOf(double blocks) {
  return {static_cast<uint32_t>(std::clamp<double>(std::ceil(blocks), 1, INT32_MAX))};
}

class Adviser {
 public:
  explicit Adviser(const Facts& facts)
      : facts_(facts), shape_(facts.shape), threads_(static_cast<uint32_t>(shape_.block.count())) {}

  void onResources() {
    const bool roomWouldBeUsed = facts_.blocks() > static_cast<double>(facts_.blocksPerWave);
    if (!facts_.hasResources || !roomWouldBeUsed ||
        facts_.blocksPerSm != facts_.occupancy.capacity.blocksPerSm)
      return;
    for (const arch::Gain& gain : arch::smallestGains(*facts_.gpu, shape_)) {
      const bool anotherDesign = gain.shape.registers * 4 < shape_.registers * 3 ||
                                 gain.shape.sharedBytes() * 4 < shape_.sharedBytes() * 3;
      if (gain.shape.block != shape_.block || (anotherDesign && isBuiltForFewBlocks(facts_))) continue;
      onGain(gain);
    }
  }

  void onBlockSize() {
    if (shape_.cluster.count() > 1 || isBuiltForFewBlocks(facts_)) return;
    const bool tooSmall =
        facts_.binds(arch::Limit::Blocks) || (loses(CauseId::LaunchRate) && isBoundByLaunchRate(facts_));
    const bool tooLarge =
        facts_.binds(arch::Limit::Warps) && (facts_.theoreticalPct < 90 || loses(CauseId::Turnover));
    if (facts_.waves() > 1 &&
        ((tooSmall && threads_ < kUsualBlockThreads) || (tooLarge && threads_ > kUsualBlockThreads))) {
      resize(kUsualBlockThreads);
    } else if (facts_.busySms() * 2 <= facts_.gpu->chip.sms && threads_ >= 4 * kWarpSize) {
      suggest("block_size", facts_.fromTriton ? "use smaller tiles and fewer num_warps, to reach more SMs"
                                              : "use smaller blocks, to reach more SMs");
    } else if (loses(CauseId::WarpImbalance) && facts_.points.largest() == CauseId::WarpImbalance) {
      suggest("even_work", "even out the work of a block's warps, or use smaller blocks");
    }
  }

  void onGrid() {
    if (shape_.cooperative || shape_.cluster.count() > 1) return;
    const auto wave = static_cast<double>(facts_.blocksPerWave);
    const bool shortBlocks =
        loses(CauseId::Turnover) || (loses(CauseId::LaunchRate) && isBoundByLaunchRate(facts_));
    if (shortBlocks && facts_.waves() >= kWorkPerThread && threads_ >= 4 * kWarpSize) {
      regrid(facts_.blocks() / kWorkPerThread,
             fmt::format("give each {} {} times the work", facts_.fromTriton ? "program" : "thread",
                         kWorkPerThread));
    } else if (loses(CauseId::SmallGrid) && facts_.waves() <= 0.75) {
      regrid(wave, "split the work more finely");
    } else if (loses(CauseId::Tail) && hasPartialWave(facts_)) {
      regrid(std::floor(facts_.waves()) * wave, "deal the work evenly to whole waves");
    } else if (loses(CauseId::Tail) && facts_.points.largest() == CauseId::Tail) {
      suggest("even_work",
              "even out the blocks' work, split it into more blocks, or start the longest first");
    }
  }

  std::vector<Advice> take() { return std::move(advice_); }

 private:
  bool loses(CauseId cause) const { return -facts_.points[cause] >= kWorthAdvicePoints; }

  void onGain(const arch::Gain& gain) {
    const std::string change = "use " + gain.change;
    const bool lessShared = gain.shape.sharedBytes() < shape_.sharedBytes();
    const char* sharedHint =
        lessShared && facts_.fromTriton ? ", by a lower num_stages or smaller tiles" : "";
    if (gain.shape.registers < shape_.registers) {
      add("registers", change + registerHint(gain) + sharedHint, gain.shape,
          "if the compiler need not spill");
    } else if (lessShared) {
      add("shared_memory", change + sharedHint, gain.shape, "if the kernel does the same work with less");
    } else {
      add(gain.shape.barriers < shape_.barriers ? "barriers" : "carveout", change, gain.shape, "");
    }
  }

  std::string registerHint(const arch::Gain& gain) const {
    if (facts_.fromTriton)
      return fmt::format(", by maxnreg={} or more num_warps for the same tile", gain.shape.registers);
    return fmt::format(", by __launch_bounds__({}, {})", threads_, gain.occupancy.capacity.blocksPerSm);
  }

  /// The same threads, and the same shared memory for each, in blocks of another size.
  void resize(uint32_t threads) {
    const double ratio = static_cast<double>(threads) / threads_;
    Shape shape = shape_;
    shape.block = {threads};
    shape.grid = gridOf(facts_.blocks() / ratio);
    shape.staticShared = 0;
    shape.dynamicShared =
        static_cast<uint32_t>(std::min(std::ceil(static_cast<double>(shape_.sharedBytes()) * ratio), 1e9));
    add("block_size",
        facts_.fromTriton
            ? fmt::format("use num_warps={}, with the tile scaled to match", threads / kWarpSize)
            : fmt::format("use blocks of {} threads", threads),
        shape, shape_.sharedBytes() > 0 ? "if its access patterns stay the same" : "");
  }

  void regrid(double blocks, const std::string& how) {
    Shape shape = shape_;
    shape.grid = gridOf(blocks);
    add("grid", fmt::format("{}, in {}", how, counted(shape.grid.x, "block")), shape, "");
  }

  /// Without a figure, so it must be left out where no change could save time.
  void suggest(const char* id, const char* change) {
    if (facts_.isSaturated()) return;
    advice_.push_back({.id = id,
                       .change = change,
                       .shape = shape_,
                       .theoreticalPct = facts_.pctOfBlocks(facts_.blocksPerSm)});
  }

  void add(const char* id, std::string change, const Shape& shape, std::string caveat) {
    const arch::Occupancy occupancy = arch::calculateOccupancy(*facts_.gpu, shape);
    if (!occupancy.refusal.empty()) return;
    const Estimate estimate = estimateUnder(facts_, shape, occupancy);
    if (estimate.timeChangePct && !facts_.knowsAllUnits) {
      caveat +=
          fmt::format("{}if memory and arithmetic have that much to spare", caveat.empty() ? "" : ", and ");
    }
    advice_.push_back({id, std::move(change), shape, occupancy.theoreticalPct, estimate.achievedPct,
                       estimate.timeChangePct, false, std::move(caveat)});
  }

  const Facts& facts_;
  const Shape& shape_;
  uint32_t threads_;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> estimatedAdvice(const Facts& facts) {
  Adviser adviser(facts);
  adviser.onResources();
  if (!isMostlyOverhead(facts)) {
    adviser.onBlockSize();
    adviser.onGrid();
  }
  std::vector<Advice> advice = adviser.take();
  rankAdvice(advice);
  return advice;
}

bool keepsTheWork(const Advice& advice) {
  return advice.id == "registers" || advice.id == "shared_memory" || advice.id == "carveout";
}

void rankAdvice(std::vector<Advice>& advice) {
  std::ranges::stable_sort(advice, {},
                           [](const Advice& one) { return one.timeChangePct.value_or(kUnknownChangePct); });
}

}  // namespace warpsim::validation
