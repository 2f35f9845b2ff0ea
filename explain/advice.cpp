#include <warpsim/explain/advice.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <warpsim/arch/staircase.hpp>
#include <warpsim/base/quantities.hpp>

namespace warpsim::explain {
namespace {

constexpr double kWorthAdvicePoints = 5;
/// Even with equal work, warps and blocks end at different times. That loses up to this share of the
/// theoretical occupancy.
constexpr double kUnevenShare = 0.25;
constexpr uint32_t kUsualBlockThreads = 256;
constexpr uint32_t kSeveralWaves = 4;
/// A grid that exceeds whole waves by no more than this share is replayed without its last blocks.
constexpr double kMostBlocksLeftOut = 0.02;

bool cutsOverAQuarter(uint64_t before, uint64_t after) { return after * 4 < before * 3; }

class Adviser {
 public:
  Adviser(const Facts& facts, const Verdict& verdict)
      : facts_(facts),
        shape_(facts.shape),
        threads_(static_cast<uint32_t>(shape_.block.count())),
        // A matrix product needs no more warps on an SM, but can still lose to idle SMs and partial waves.
        mayGain_(!isMostlyOverhead(facts) && !(facts.achievedPct > 100) &&
                 (verdict.matters != Matters::No ||
                  (!facts.hasTrace() && !facts.isSaturated() && isBuiltForFewBlocks(facts)))) {}

  std::vector<Advice> forAuthor() {
    onResources();
    onBlockSize();
    if (!shape_.cooperative && shape_.cluster.count() == 1) onGrid();
    return take();
  }

  std::vector<Advice> forCaller(const Library& library) {
    if (library.communicates) return {};
    if (isMostlyOverhead(facts_) || (mayGain_ && underfillsTheChip())) {
      advice_.push_back(advised("batch", "batch several calls into one, or give each call more work", shape_,
                                "if the program has more such work at hand"));
    }
    if (losesToPartialWave()) {
      suggest("problem_size", fmt::format("choose sizes or a batch whose grid is whole waves, of {} each",
                                          counted(facts_.blocksPerWave, "block")));
    }
    if (!library.tuning.empty() && (underfillsTheChip() || losesToPartialWave() || hasShortBlocks()))
      suggest("library_tuning", std::string(library.tuning));
    return take();
  }

 private:
  std::vector<Advice> take() { return std::move(advice_); }

  /// Whether this cause loses enough occupancy to act on. Never where the SM count is a guess, as the points
  /// rest on it.
  bool loses(CauseId cause) const {
    return !facts_.smsAreGuessed && -facts_.points[cause] >= kWorthAdvicePoints;
  }
  bool showsUnevenWork(CauseId cause) const {
    return loses(cause) && facts_.points.largest() == cause &&
           -facts_.points[cause] >= kUnevenShare * *facts_.theoreticalPct;
  }
  bool losesToLaunchRate() const { return loses(CauseId::LaunchRate) && isBoundByLaunchRate(facts_); }
  bool losesToPartialWave() const { return loses(CauseId::Tail) && hasPartialWave(facts_); }
  bool hasShortBlocks() const { return loses(CauseId::Turnover) || losesToLaunchRate(); }
  bool underfillsTheChip() const {
    return leavesSmsIdle(facts_) || (loses(CauseId::SmallGrid) && facts_.waves() <= 0.75);
  }

  void onResources() {
    const bool roomWouldBeUsed = facts_.blocks() > static_cast<double>(facts_.blocksPerWave) &&
                                 (facts_.hasTrace() || !losesToLaunchRate());
    if (!facts_.hasResources || !roomWouldBeUsed ||
        facts_.blocksPerSm != facts_.occupancy.capacity.blocksPerSm)
      return;
    for (const arch::Gain& gain : arch::smallestGains(*facts_.gpu, shape_)) {
      const bool wouldSpill = cutsOverAQuarter(shape_.registers, gain.shape.registers) ||
                              (gain.shape.registers < shape_.registers && facts_.usesLocalMemory);
      const bool anotherDesign =
          isBuiltForFewBlocks(facts_) &&
          (!facts_.hasTrace() || cutsOverAQuarter(shape_.sharedBytes(), gain.shape.sharedBytes()));
      if (gain.shape.block == shape_.block && !wouldSpill && !anotherDesign) onGain(gain);
    }
  }

  void onGain(const arch::Gain& gain) {
    const std::string change = "use " + gain.change;
    const bool lessShared = gain.shape.sharedBytes() < shape_.sharedBytes();
    const char* sharedHint =
        lessShared && facts_.fromTriton ? ", by a lower num_stages or smaller tiles" : "";
    if (gain.shape.registers < shape_.registers) {
      adviseTestable(advised("registers", change + registerHint(gain) + sharedHint, gain.shape,
                             "if the compiler need not spill"));
    } else if (lessShared) {
      adviseTestable(advised("shared_memory", change + sharedHint, gain.shape,
                             "if the kernel does the same work with less"));
    } else if (gain.shape.barriers < shape_.barriers) {
      suggest(advised("barriers", change, gain.shape));
    } else {
      adviseTestable(advised("carveout", change, gain.shape));
    }
  }

  std::string registerHint(const arch::Gain& gain) const {
    if (facts_.fromTriton)
      return fmt::format(", by maxnreg={} or more num_warps for the same tile", gain.shape.registers);
    return fmt::format(", by __launch_bounds__({}, {})", threads_, gain.occupancy.capacity.blocksPerSm);
  }

  void onBlockSize() {
    if (shape_.cluster.count() > 1 || isBuiltForFewBlocks(facts_)) return;
    const bool tooSmall = facts_.binds(arch::Limit::Blocks) || losesToLaunchRate();
    const bool tooLarge =
        facts_.binds(arch::Limit::Warps) && (facts_.theoreticalPct < 90 || loses(CauseId::Turnover));
    if (facts_.waves() > 1 &&
        ((tooSmall && threads_ < kUsualBlockThreads) || (tooLarge && threads_ > kUsualBlockThreads))) {
      resize(kUsualBlockThreads);
    } else if (crowdsFewSms()) {
      suggest("block_size",
              facts_.fromTriton ? "use smaller tiles and fewer num_warps, to reach more SMs"
                                : "deal the same threads to smaller blocks, to reach more SMs",
              "if a block's threads need not work together");
    } else if (showsUnevenWork(CauseId::WarpImbalance)) {
      suggest("even_work", "even out the work of a block's warps, or use smaller blocks");
    }
  }

  /// Spreading the same threads over idle SMs helps only where the SMs that they share now are busy.
  bool crowdsFewSms() const {
    if (!leavesSmsIdle(facts_) || threads_ < 4 * kWarpSize || isBrief(facts_)) return false;
    const double spread = facts_.gpu->chip.sms / facts_.busySms();
    if (spread < 2) return false;
    if (facts_.hasTrace()) return isBoundWithinSms(facts_);
    return facts_.busiest && facts_.busiest->pct * spread >= kLatencyBoundPct;
  }

  /// Advises another block size, keeping the total of threads and the shared memory per thread.
  void resize(uint32_t threads) {
    const double ratio = static_cast<double>(threads) / threads_;
    Shape shape = shape_;
    shape.block = {threads};
    shape.grid = {static_cast<uint32_t>(std::min<double>(std::ceil(facts_.blocks() / ratio), INT32_MAX))};
    shape.staticShared = 0;
    shape.dynamicShared =
        static_cast<uint32_t>(std::min(std::ceil(static_cast<double>(shape_.sharedBytes()) * ratio), 1e9));
    if (!arch::calculateOccupancy(*facts_.gpu, shape).refusal.empty()) return;
    suggest(advised("block_size",
                    facts_.fromTriton
                        ? fmt::format("use num_warps={}, with the tile scaled to match", threads / kWarpSize)
                        : fmt::format("use blocks of {} threads", threads),
                    shape, shape_.sharedBytes() > 0 ? "if its access patterns stay the same" : ""));
  }

  void onGrid() {
    if (hasShortBlocks() && facts_.waves() >= kSeveralWaves && threads_ >= 4 * kWarpSize) {
      suggest("grid", fmt::format("give each {} more work, in fewer blocks",
                                  facts_.fromTriton ? "program" : "thread"));
    } else if (underfillsTheChip()) {
      // A lone block is often serial by nature, and a brief launch has little to divide.
      if (facts_.blocks() > 1 && facts_.spanCycles() && !isBrief(facts_))
        suggest("grid", "launch more blocks",
                "if a thread's work can be divided, which the input does not show");
    } else if (losesToPartialWave()) {
      onPartialWave();
    } else if (showsUnevenWork(CauseId::Tail)) {
      suggest("even_work", "even out the blocks' work, or start the longest first");
    }
  }

  void onPartialWave() {
    const uint64_t whole = shape_.grid.count() / facts_.blocksPerWave * facts_.blocksPerWave;
    if (static_cast<double>(whole) < facts_.blocks() * (1 - kMostBlocksLeftOut) || whole > INT32_MAX) {
      return suggest(
          "grid",
          fmt::format("size the grid to whole waves, of {} each", counted(facts_.blocksPerWave, "block")),
          "if the work can be dealt evenly to them");
    }
    Shape shape = shape_;
    shape.grid = {static_cast<uint32_t>(whole)};
    adviseTestable(advised("grid", fmt::format("size the grid to whole waves, {}", counted(whole, "block")),
                           shape,
                           fmt::format("if the work of the {} beyond can be left out or spread evenly",
                                       counted(shape_.grid.count() - whole, "block"))));
  }

  Advice advised(const char* id, std::string change, const Shape& shape, std::string caveat = "") const {
    return {.id = id,
            .change = std::move(change),
            .shape = shape,
            .theoreticalPct = shape == shape_ ? facts_.pctOfBlocks(facts_.blocksPerSm)
                                              : arch::calculateOccupancy(*facts_.gpu, shape).theoreticalPct,
            .caveat = std::move(caveat)};
  }

  /// Adds advice that can be tested by replaying the launch's trace, if it has one.
  void adviseTestable(Advice advice) {
    if (!facts_.hasTrace()) return suggest(std::move(advice));
    advice.replayable = true;
    advice_.push_back(std::move(advice));
  }

  /// Adds advice that no replay can test. It is left out where the verdict says that no change could save
  /// time.
  void suggest(Advice advice) {
    if (!mayGain_) return;
    if (!facts_.hasTrace() && !facts_.knowsAllUnits) {
      advice.caveat += advice.caveat.empty() ? "" : ", and ";
      advice.caveat += "if memory and arithmetic have room to spare";
    }
    advice_.push_back(std::move(advice));
  }

  void suggest(const char* id, std::string change, std::string caveat = "") {
    suggest(advised(id, std::move(change), shape_, std::move(caveat)));
  }

  const Facts& facts_;
  const Shape& shape_;
  uint32_t threads_;
  bool mayGain_;
  std::vector<Advice> advice_;
};

}  // namespace

std::vector<Advice> adviceFor(const Facts& facts, const Verdict& verdict) {
  Adviser adviser(facts, verdict);
  return facts.library != nullptr ? adviser.forCaller(*facts.library) : adviser.forAuthor();
}

}  // namespace warpsim::explain
