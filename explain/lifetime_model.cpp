#include <warpsim/explain/lifetime_model.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <warpsim/sim/replay.hpp>

namespace warpsim::explain {
namespace {

constexpr double kEarlyWarpLife = 0.05;
constexpr double kUnevenBlocks = 0.75;  ///< Lengths then run from a quarter of the mean to seven quarters.
constexpr double kLargestJitter = 0.35;
constexpr double kLongestLife = 1e12;

/// A number from 0 to 1 that ranks a block by length. It is evenly spread both over the blocks of one SM and
/// over those that start together.
double quantileOf(uint64_t block, uint32_t sms) {
  const uint64_t round = block / sms;
  return std::fmod(0.5 + static_cast<double>(round) * std::numbers::phi +
                       static_cast<double>(block % sms) * std::numbers::sqrt2,
                   1);
}

/// Memory makes equal blocks differ by some hundreds of cycles. Without that, all of an SM's short blocks
/// would end together, and their turnover would fall in cycles in which the SM is not active.
double jitterOf(const Miniature& model, const Lifetimes& lifetimes) {
  if (lifetimes.earlyWarps != 0) return kUnevenBlocks;
  if (model.shape.grid.count() <= model.blocksPerWave) return 0;
  return std::min(kLargestJitter,
                  2 * model.gpu.timing.dispatch.latency / std::max(lifetimes.meanCycles, 1.0));
}

std::vector<double> warpWeights(uint32_t warps, const Lifetimes& lifetimes) {
  std::vector<double> weights(warps);
  for (uint32_t warp = 0; warp < warps; ++warp) {
    const bool early = warp < lifetimes.earlyWarps;
    weights[warp] = early ? kEarlyWarpLife : std::exp(-lifetimes.warpSpread * warp / std::max(1U, warps - 1));
  }
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / warps;
  for (double& weight : weights) weight /= mean;
  return weights;
}

std::vector<double> blockWeights(const Miniature& model, const Lifetimes& lifetimes) {
  const uint64_t blocks = model.shape.grid.count();
  const uint64_t lastWave = blocks - std::min(blocks, model.blocksPerWave);
  const uint64_t partialWave = blocks > model.blocksPerWave ? blocks - blocks % model.blocksPerWave : blocks;
  const double jitter = jitterOf(model, lifetimes);
  std::vector<double> weights(blocks, 1);
  for (uint64_t block = 0; block < blocks; ++block) {
    const double quantile = quantileOf(block, model.gpu.chip.sms);
    weights[block] += jitter * (2 * quantile - 1);
    if (block >= lastWave && lifetimes.blockSpread > 0)
      weights[block] *= std::exp(lifetimes.blockSpread * (quantile - 0.5));
    if (block >= partialWave) weights[block] *= 1 - lifetimes.lateShortening;
  }
  const double leftOut = model.wavesLeftOut * static_cast<double>(model.blocksPerWave);
  const double mean =
      std::accumulate(weights.begin(), weights.end(), leftOut) / (static_cast<double>(blocks) + leftOut);
  for (double& weight : weights) weight /= mean;
  return weights;
}

}  // namespace

ModelOutcome runLifetimes(const Miniature& model, const Lifetimes& lifetimes,
                          std::vector<sim::Observer*> observers) {
  arch::Gpu gpu = model.gpu;
  arch::Dispatch& dispatch = gpu.timing.dispatch;
  dispatch.latency = static_cast<uint32_t>(std::clamp(dispatch.latency * lifetimes.latencyScale, 1.0, 1e9));
  if (lifetimes.earlyWarps != 0) dispatch.release = arch::Release::Warp;
  if (lifetimes.refillsAtOnce) dispatch.refill = arch::Refill::Eager;
  const std::vector<double> ofWarp = warpWeights(model.shape.warpsPerBlock(), lifetimes);
  const std::vector<double> ofBlock = blockWeights(model, lifetimes);
  const auto lifetimeOf = [&](uint64_t block, uint32_t warp) {
    const double running = lifetimes.meanCycles * ofBlock[block] * ofWarp[warp] - dispatch.warpLatency;
    return sim::Lifetime{std::llround(std::clamp(running, 1.0, kLongestLife))};
  };
  SteadyLedger ledger(model);
  observers.push_back(&ledger);
  sim::replayLifetimes(gpu, model.shape, lifetimeOf, observers);
  return ledger.outcome();
}

}  // namespace warpsim::explain
