#include <warpsim/explain/miniature.hpp>

#include <algorithm>
#include <cmath>

#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

/// The waves that a scaled-down launch keeps: the first, two or three of the steady state, and the last full
/// one.
constexpr double kWavesKept = 4;
constexpr double kLeastTolerance = 0.005;
/// The error in blocks per SM that is tolerated, as a share of the blocks left out. In a long launch the last
/// wave hardly counts, and a few SMs are enough.
constexpr double kToleratedShare = 0.0002;

/// Among the SM counts that the budget allows, the one whose blocks per SM come nearest to the launch's. More
/// SMs must gain `tolerance`, in blocks per SM.
uint32_t smCountFor(double blocksEach, double warpsEach, uint32_t step, uint32_t all, uint64_t warps,
                    double tolerance) {
  const auto most =
      static_cast<uint32_t>(std::clamp<double>(static_cast<double>(warps) / warpsEach, 2 * step, 1e6));
  if (all <= most && (tolerance <= kLeastTolerance || all <= 2 * step)) return all;
  const auto error = [&](uint32_t sms) {
    // A last wave of a few blocks is far from none at all.
    const double blocks = blocksEach * sms;
    const double extra = blocks - std::floor(blocksEach) * sms;
    return std::abs(std::round(blocks) - blocks) / sms + (extra > 0 && extra < 0.5 ? 0.01 : 0);
  };
  uint32_t best = 2 * step;
  for (uint32_t sms = best + step; sms <= std::min(most, all); sms += step) {
    if (error(sms) < error(best) - tolerance) best = sms;
  }
  return best;
}

void scaleChip(arch::Gpu& gpu, uint32_t sms, double share) {
  gpu.chip.sms = sms;
  gpu.chip.gpcs = 1;
  gpu.chip.gpcOfSm.clear();
  arch::Dispatch& dispatch = gpu.timing.dispatch;
  dispatch.order.clear();
  dispatch.blocksPerCycle *= share;
  arch::Memory& memory = gpu.timing.memory;
  memory.l2Bytes = static_cast<uint32_t>(memory.l2Bytes * share);
  for (double* rate : {&memory.l2ReadBytesPerCycle, &memory.l2WriteBytesPerCycle,
                       &memory.atomicSectorsPerCycle, &memory.dramBytesPerCycle}) {
    *rate *= share;
  }
}

/// Makes the GPU hold as many blocks as the profiler printed, whatever the file left out or rounded.
void holdPrintedBlocks(const Facts& facts, Miniature& model) {
  const auto blocksHeld = [&] {
    return arch::calculateOccupancy(model.gpu, model.shape).capacity.blocksPerSm;
  };
  if (const auto bytes = facts.metric(metric::kCarveout); bytes >= 1024 && bytes < 1e9) {
    model.shape.carveout = static_cast<uint32_t>(*bytes - 16);  // It was printed rounded, and is rounded up.
  }
  if (blocksHeld() < facts.blocksPerSm) {
    model.shape = {
        .grid = model.shape.grid, .block = model.shape.block, .carveout = model.gpu.sm.sharedBytes};
    model.gpu.sm.maxBlocks = facts.blocksPerSm;
    model.gpu.sm.partitionedCaching = false;
  }
  if (blocksHeld() > facts.blocksPerSm) model.gpu.sm.maxBlocks = facts.blocksPerSm;
}

}  // namespace

Miniature miniatureOf(const Facts& facts, uint64_t warps) {
  const arch::Gpu& whole = *facts.gpu;
  Miniature model{.gpu = {.name = whole.name,
                          .architecture = whole.architecture,
                          .chip = whole.chip,
                          .sm = whole.sm,
                          .timing = whole.timing},
                  .shape = facts.shape};
  // Only SMs that get blocks count; with clusters, some may never get one.
  const double busySms =
      std::min(facts.blocks(), static_cast<double>(facts.blocksPerWave) / facts.blocksPerSm);
  const double waves = facts.blocks() / busySms / facts.blocksPerSm;
  model.wavesLeftOut = std::max(0.0, std::floor(waves) - kWavesKept);
  const double blocksEach = (waves - model.wavesLeftOut) * facts.blocksPerSm;
  const uint32_t sms =
      smCountFor(blocksEach, blocksEach * facts.shape.warpsPerBlock(), std::max(2U, whole.chip.smsPerTpc),
                 static_cast<uint32_t>(std::ceil(busySms)), warps,
                 std::max(kLeastTolerance, kToleratedShare * model.wavesLeftOut * facts.blocksPerSm));
  scaleChip(model.gpu, sms, sms / busySms);
  model.shape.grid = {static_cast<uint32_t>(std::max(1.0, std::round(blocksEach * sms)))};
  model.shape.cluster = {};
  model.blocksPerWave = uint64_t{sms} * facts.blocksPerSm;
  holdPrintedBlocks(facts, model);
  return model;
}

}  // namespace warpsim::explain
