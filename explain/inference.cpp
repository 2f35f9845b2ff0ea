// A profile's totals fix the mean lifetime of a warp. Dispatching warps that all live that long gives the
// losses to a small grid, a partial wave, the launch rate and block turnover. Any further loss needs uneven
// lifetimes. Each way to make them uneven is fitted alone, and the cycles in which SMs stood idle say how
// much each can account for.
#include <warpsim/explain/inference.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

constexpr uint64_t kModelWarps = 4096;
/// A warp's cycles where the profile has no time: so long that launching costs little.
constexpr double kUntimedLifetime = 20000;
constexpr double kShortLifetime = 1000;  ///< A short warp's cycles: about one trip to DRAM.
/// A launch whose blocks start at this share of the dispatcher's rate is bound by it.
constexpr double kAtLaunchRate = 0.93;
constexpr double kGoodEnoughPoints = 0.05;
constexpr double kWorthDecidingPoints = 2;
/// A cause with this share of the largest one's points is too close for so coarse a model to rank.
constexpr double kNearTie = 0.7;

struct Fit {
  ModelOutcome outcome;
  Lifetimes lifetimes;
};

ModelOutcome between(const ModelOutcome& from, const ModelOutcome& to, double share) {
  ModelOutcome mixed{.achievedPct = std::lerp(from.achievedPct, to.achievedPct, share)};
  mixed.points.add(from.points, 1 - share);
  mixed.points.add(to.points, share);
  return mixed;
}

void addRival(std::vector<CauseId>& rivals, CauseId likeliest, CauseId rival) {
  if (rival == likeliest || std::ranges::count(rivals, rival) != 0) return;
  if (rivals.empty()) rivals.push_back(likeliest);
  rivals.push_back(rival);
}

void addNearTies(Inference& inference) {
  const CauseId largest = inference.points.largest();
  const double tie = std::max(kNearTie * std::abs(inference.points[largest]), kWorthDecidingPoints);
  for (size_t i = 0; i < inference.points.points.size(); ++i) {
    if (std::abs(inference.points.points[i]) >= tie)
      addRival(inference.rivals, largest, static_cast<CauseId>(i));
  }
}

/// Bounds on the share that uneven blocks have in the loss which equal lifetimes leave unexplained.
struct TailShare {
  double least = 0;
  double likely = 0;
  double most = 1;
};

class Fitter {
 public:
  Fitter(const Facts& facts, WorkDependsOn workDependsOn, std::optional<double> span)
      : facts_(facts), workDependsOn_(workDependsOn), span_(span), model_(miniatureOf(facts, kModelWarps)) {
    if (facts.activeCycles) active_ = *facts.activeCycles * facts.gpu->chip.sms / facts.busySms();
    if (span_) rateShare_ = facts.blocks() / *span_ / facts.gpu->timing.dispatch.blocksPerCycle;
    if (rateShare_ < kAtLaunchRate || facts.waves() <= 1) return;
    model_.gpu.timing.dispatch.blocksPerCycle *= rateShare_;
    // In a long launch every spare block slot soon waits for the dispatcher, later than the miniature would
    // show.
    arch::Resources& sm = model_.gpu.sm;
    if (model_.wavesLeftOut * facts.blocksPerSm > sm.maxBlocks) sm.maxBlocks = facts.blocksPerSm;
  }

  Inference toCounters() {
    // Rounded as the details page prints it, so that every form of one report gives one answer.
    target_ = std::round(*facts_.achievedPct * 100) / 100;
    const double counterPoints = takeOutCounterEffects();
    const double warpsOnSm = target_ / 100 * facts_.gpu->sm.maxWarps;
    const double warpsEach = facts_.blocks() * facts_.shape.warpsPerBlock() / facts_.busySms();
    equalLifetimes_.lifetimes.meanCycles =
        isTimed() ? warpsOnSm * active_.value_or(span_.value_or(0)) / warpsEach : kUntimedLifetime;
    equalLifetimes_.outcome = runLifetimes(model_, equalLifetimes_.lifetimes);
    Inference inference = target_ > *facts_.theoreticalPct                ? withEarlyRelease()
                          : target_ > equalLifetimes_.outcome.achievedPct ? withShorterWaits()
                          : isTimed() || facts_.waves() <= 2              ? withUnevenWork()
                                                                          : withoutTimes();
    if (counterPoints != 0) inference.points[counterCause_] += counterPoints;
    if (counterCause_ == CauseId::ReplaySkew && counterPoints > 100 * kPassSkew && facts_.achievedPct > 100) {
      // A counter this far above 100% says nothing of the true losses.
      inference.points = {};
      inference.points[CauseId::ReplaySkew] = *facts_.achievedPct - *facts_.theoreticalPct;
      inference.rivals.clear();
    }
    // Above the ceiling, only the gain needs explaining.
    if (target_ <= *facts_.theoreticalPct) addNearTies(inference);
    inference.achievedPct = *facts_.achievedPct;
    inference.points[CauseId::Unexplained] =
        inference.achievedPct - *facts_.theoreticalPct - inference.points.sum();
    return inference;
  }

  /// With a duration only, lifetimes can only be equal, and as long as that duration allows.
  Inference toDuration() {
    const double rounds = std::ceil(facts_.waves());
    const double latency = facts_.gpu->timing.dispatch.latency;
    double& life = equalLifetimes_.lifetimes.meanCycles;
    life = std::max((*span_ + latency) / rounds - latency, *span_ / rounds / 8);
    if (rateShare_ >= kAtLaunchRate) life = std::min(life, kShortLifetime);
    equalLifetimes_.outcome = runLifetimes(model_, equalLifetimes_.lifetimes);
    Inference inference = conclude(equalLifetimes_);
    inference.achievedPct = *facts_.theoreticalPct + inference.points.sum();
    return inference;
  }

 private:
  bool isTimed() const { return active_ || span_; }

  Inference conclude(const Fit& reading) const {
    return {.points = reading.outcome.points, .model = model_, .lifetimes = reading.lifetimes};
  }

  /// A counter can read more or less than any real residency. Moves `target_` to the residency behind the
  /// reading, and returns the points that the counter added.
  double takeOutCounterEffects() {
    const double read = target_;
    const double ceiling = facts_.gridCeilingPct();
    const bool idleSmsCount = facts_.isCountedBy(validation::Profiler::Nvprof) &&
                              facts_.gpu->counter.average == arch::SmAverage::PerSm;
    if (idleSmsCount && facts_.busySms() < facts_.gpu->chip.sms) {
      counterCause_ = CauseId::SmSampling;
      target_ = std::min(ceiling, read * facts_.gpu->chip.sms / facts_.busySms());
    } else if (read > ceiling && facts_.gpu->counter.cycleStates != arch::kAllStates) {
      counterCause_ = CauseId::CounterGating;
      target_ = ceiling;
    } else if (read > ceiling && (read <= ceiling * (1 + kPassSkew) || (read > 100 && !facts_.typed) ||
                                  (!canReleaseEarly() && read <= ceiling * 1.1))) {
      counterCause_ = CauseId::ReplaySkew;
      target_ = ceiling;
    }
    return read - target_ > 0.005 || read < target_ ? read - target_ : 0;
  }

  bool canReleaseEarly() const {
    const arch::Capacity capacity = arch::calculateOccupancy(model_.gpu, model_.shape).capacity;
    const uint32_t ceiling = facts_.blocksPerSm * facts_.shape.warpsPerBlock();
    return facts_.waves() > 1 && facts_.shape.warpsPerBlock() > 1 &&
           capacity.blockSlots > facts_.blocksPerSm && capacity.warpSlots > ceiling &&
           *facts_.achievedPct <= 100.0 * capacity.warpSlots / facts_.gpu->sm.maxWarps;
  }

  /// Fits one property of the lifetimes: `set` gives it each of `values` in turn, until the target lies
  /// between two runs, which are then interpolated. If no value reaches the target, the nearest run is
  /// returned.
  Fit fit(std::initializer_list<double> values, const std::function<void(Lifetimes&, double)>& set) const {
    const auto gap = [&](const Fit& reading) { return reading.outcome.achievedPct - target_; };
    Fit near = equalLifetimes_;
    double nearValue = 0;
    for (const double value : values) {
      if (std::abs(gap(near)) < kGoodEnoughPoints) break;
      Fit far = equalLifetimes_;
      set(far.lifetimes, value);
      far.outcome = runLifetimes(model_, far.lifetimes);
      if (gap(far) * gap(near) <= 0) {
        const double share = gap(near) / (gap(near) - gap(far));
        set(far.lifetimes, std::lerp(nearValue, value, share));
        return {between(near.outcome, far.outcome, share), far.lifetimes};
      }
      if (std::abs(gap(far)) < std::abs(gap(near))) std::tie(near, nearValue) = std::tuple(far, value);
    }
    return near;
  }

  Inference withEarlyRelease() const {
    if (!canReleaseEarly()) return conclude(equalLifetimes_);
    const double warps = facts_.shape.warpsPerBlock();
    const double slots = arch::calculateOccupancy(model_.gpu, model_.shape).capacity.warpSlots;
    // The fewest warps that each resident block must lose for one more block to fit.
    const double fewest =
        std::max(1.0, std::ceil(((facts_.blocksPerSm + 1) * warps - slots) / facts_.blocksPerSm));
    // The slots must be free on every scheduler.
    const double schedulers = facts_.gpu->timing.issue.schedulers;
    const double staying =
        warps - fewest < schedulers ? warps - fewest : std::floor((warps - fewest) / schedulers) * schedulers;
    // Refilling at once stands for the most that any spread of block lengths can reach.
    return conclude(fit({1, 2}, [&](Lifetimes& lifetimes, double step) {
      lifetimes.earlyWarps = static_cast<uint32_t>(warps - std::max(staying, 1.0));
      lifetimes.refillsAtOnce = step > 1.5;
    }));
  }

  /// For an occupancy above what equal lifetimes give: a partial wave has the SM's units to itself, and ends
  /// sooner than the others.
  Inference withShorterWaits() const {
    const bool knownLatency = facts_.trusts("dispatch.latency") && isTimed();
    return conclude(fit({0.5, 0.99}, [&](Lifetimes& lifetimes, double share) {
      lifetimes.lateShortening = share;
      if (!knownLatency) lifetimes.latencyScale = 1 - share;
    }));
  }

  TailShare tailShare() const {
    if (facts_.blocksPerSm == 1 || facts_.blocks() <= facts_.gpu->chip.sms) return {0, 0, 0};
    if (workDependsOn_ == WorkDependsOn::Block) return {1, 1, 1};
    if (!active_ || !span_) {
      return workDependsOn_ == WorkDependsOn::Thread ? TailShare{0, 0, 0}
                                                     : TailShare{0, 0.6 / std::ceil(facts_.waves()), 1};
    }
    const double gap = *active_ * (1 - target_ / equalLifetimes_.outcome.achievedPct);
    const double idle =
        *span_ - *active_ - (equalLifetimes_.outcome.spanCycles - equalLifetimes_.outcome.activeCycles);
    const double doubt =
        facts_.overheadCycles() * (facts_.trusts("dispatch.kernel_overhead") ? 0.3 : 0.6) + *span_ * 0.005;
    // Blocks of random lengths lose from 0.3 cycles (exponential lengths) to (B - 1) / 2 cycles (uniform
    // ones) of a full SM for each cycle that SMs idle. Long blocks dealt evenly to all SMs leave none idle,
    // but lose no more than the last wave.
    const double lastWave = schedulersEmptyFirst() ? 0 : *active_ / std::ceil(facts_.waves());
    const double blocks = facts_.blocksPerSm;
    const double leastPerIdle = 0.3;
    const double mostPerIdle = std::max(2.0, (blocks - 1) / 2);
    // Schedulers favour older warps, so even equal blocks may end one by one.
    const double staggered = lastWave * (blocks - 1) / (2 * blocks);
    const auto share = [&](double cycles) { return std::clamp(cycles / std::max(gap, 1.0), 0.0, 1.0); };
    if (workDependsOn_ == WorkDependsOn::Thread) return {0, 0.6 * share(staggered), share(staggered)};
    return {share(leastPerIdle * (idle - doubt)),
            std::max(share(std::sqrt(leastPerIdle * mostPerIdle) * idle), 0.6 * share(staggered)),
            share(std::max(mostPerIdle * (idle + doubt), lastWave))};
  }

  /// A whole block has warps on every scheduler, so schedulers that idle on an active SM show retired warps.
  bool schedulersEmptyFirst() const {
    const auto scheduler = facts_.metric(metric::kSchedulerActiveCycles);
    const bool longWarps =
        equalLifetimes_.lifetimes.meanCycles > 100.0 * facts_.gpu->timing.dispatch.warpLatency;
    return scheduler && longWarps && facts_.shape.warpsPerBlock() >= facts_.gpu->timing.issue.schedulers &&
           *scheduler < 0.9 * *facts_.activeCycles;
  }

  /// The part of the gap that missing blocks make, where a counter of resident blocks tells.
  std::optional<double> missingBlocksShare() const {
    if (facts_.shape.warpsPerBlock() == 1) return 1;
    if (!facts_.blocksResident) return std::nullopt;
    const double equalPct = equalLifetimes_.outcome.achievedPct;
    return std::clamp((equalPct - facts_.pctOfBlocks(*facts_.blocksResident)) / (equalPct - target_), 0.0,
                      1.0);
  }

  Inference withUnevenWork() const {
    const bool rateBound =
        rateShare_ >= kAtLaunchRate && equalLifetimes_.outcome.points.largest() == CauseId::LaunchRate;
    if (rateBound || equalLifetimes_.outcome.achievedPct - target_ < kGoodEnoughPoints)
      return conclude(equalLifetimes_);
    const std::optional<double> missingBlocks = missingBlocksShare();
    TailShare tail = tailShare();
    if (missingBlocks) {
      const double share = facts_.waves() <= 1 ? *missingBlocks : std::min(*missingBlocks, tail.most);
      tail = {share, share, share};
    }
    const double turnover = missingBlocks.value_or(tail.likely) - tail.likely;
    Fit blocks = equalLifetimes_, waits = equalLifetimes_, warps = equalLifetimes_;
    if (tail.most > 0)
      blocks = fit({1, 4, 12, 40}, [](Lifetimes& all, double spread) { all.blockSpread = spread; });
    if (turnover > 0)
      waits = fit({1, 8, 100, 1e4}, [](Lifetimes& all, double more) { all.latencyScale = 1 + more; });
    if (tail.least + turnover < 1)
      warps = fit({0.7, 3, 12, 100}, [](Lifetimes& all, double spread) { all.warpSpread = spread; });
    const auto mix = [&](double share) {
      CausePoints points;
      points.add(blocks.outcome.points, share);
      points.add(waits.outcome.points, turnover);
      points.add(warps.outcome.points, std::max(0.0, 1 - share - turnover));
      return points;
    };
    Inference inference = conclude(tail.likely >= 0.5 ? blocks : turnover >= 0.5 ? waits : warps);
    inference.points = mix(tail.likely);
    if (!missingBlocks) inference.rivals = rivalsOf(inference.points, {mix(tail.least), mix(tail.most)});
    return inference;
  }

  /// Many waves and no time: warps may as well be short as uneven, and small blocks are mostly short.
  Inference withoutTimes() const {
    const auto shorten = [](Lifetimes& all, double times) {
      all.meanCycles = kUntimedLifetime / std::max(times, 1.0);
    };
    const bool small = facts_.shape.warpsPerBlock() <= 2;
    Inference inference = small ? conclude(fit({4, 16, 64, 256}, shorten)) : withUnevenWork();
    const CauseId likeliest = inference.points.largest();
    if (equalLifetimes_.outcome.achievedPct - target_ < kWorthDecidingPoints) return inference;
    addRival(inference.rivals, likeliest, CauseId::LaunchRate);
    if (!small) addRival(inference.rivals, likeliest, CauseId::Turnover);
    if (facts_.shape.warpsPerBlock() > 1) addRival(inference.rivals, likeliest, CauseId::WarpImbalance);
    if (facts_.blocksPerSm > 1) addRival(inference.rivals, likeliest, CauseId::Tail);
    return inference;
  }

  /// The causes that are largest under some split of the loss that the totals allow. Empty if only one is.
  std::vector<CauseId> rivalsOf(const CausePoints& likely, std::vector<CausePoints> others) const {
    const double uneven = -likely[CauseId::WarpImbalance];
    const auto withMoved = [&](CauseId to, double points) {
      CausePoints moved = likely;
      moved[CauseId::WarpImbalance] += points;
      moved[to] -= points;
      return moved;
    };
    const double doubt = facts_.trusts("dispatch.latency") ? 0.25 : 1.5;
    if (facts_.waves() > 1) {
      const double turnover = -likely[CauseId::Turnover];
      others.push_back(withMoved(CauseId::Turnover, std::min(uneven, turnover * doubt)));
      others.push_back(withMoved(CauseId::Turnover, -turnover * doubt / (1 + doubt)));
      const bool maybeRateBound = rateShare_ > 0.25 && !facts_.trusts("dispatch.blocks_per_cycle");
      if (maybeRateBound) others.push_back(withMoved(CauseId::LaunchRate, uneven));
    }
    std::vector<CauseId> rivals;
    for (const CausePoints& other : others) {
      if (-other[other.largest()] > kWorthDecidingPoints) addRival(rivals, likely.largest(), other.largest());
    }
    return rivals;
  }

  const Facts& facts_;
  WorkDependsOn workDependsOn_;
  std::optional<double> span_;
  std::optional<double> active_;  ///< Active cycles of an SM that gets blocks.
  double rateShare_ = 0;
  Miniature model_;
  double target_ = 0;
  CauseId counterCause_ = CauseId::ReplaySkew;
  Fit equalLifetimes_;
};

}  // namespace

Inference inferFromCounters(const Facts& facts, WorkDependsOn workDependsOn) {
  return Fitter(facts, workDependsOn, facts.spanCycles()).toCounters();
}

const Inference& DurationInferences::of(const Facts& facts) {
  const double span = std::exp(std::round(std::log(*facts.spanCycles()) * 100) / 100);
  const Shape& shape = facts.shape;
  const Key key{facts.gpu,
                {shape.grid.count(), shape.block.count(), shape.registers, shape.sharedBytes(),
                 shape.barriers, facts.blocksPerSm, facts.blocksPerWave},
                facts.metric(metric::kCarveout),
                span};
  std::unique_lock lock(mutex_);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  lock.unlock();
  Inference inference = Fitter(facts, WorkDependsOn::Both, span).toDuration();
  lock.lock();
  return known_.try_emplace(key, std::move(inference)).first->second;
}

}  // namespace warpsim::explain
