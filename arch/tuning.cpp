#include <warpsim/arch/tuning.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace warpsim::arch {
namespace {

bool isDeepCut(uint64_t before, uint64_t after) { return 4 * after < 3 * before; }

uint64_t warpsPerWave(const Occupancy& occupancy) {
  return occupancy.blocksPerWave * occupancy.warpsPerBlock;
}

/// Most kernels size their shared memory by the block, so another block size has to gain in that case too.
bool gainsWithScaledShared(const Gpu& gpu, const Shape& shape, const Occupancy& now, Shape changed) {
  const uint64_t scaled = divideUp(shape.sharedBytes() * changed.block.count(), shape.block.count());
  changed.staticShared = 0;
  changed.dynamicShared = static_cast<uint32_t>(std::min<uint64_t>(scaled, UINT32_MAX));
  return calculateOccupancy(gpu, changed).warpsPerSm > now.warpsPerSm;
}

bool isPlausible(const Gpu& gpu, const Shape& shape, const Occupancy& now, const Gain& gain,
                 KernelFacts facts) {
  if (warpsPerWave(gain.occupancy) <= warpsPerWave(now)) return false;
  if (gain.shape.block != shape.block) return gainsWithScaledShared(gpu, shape, now, gain.shape);
  if (facts.spills && gain.shape.registers < shape.registers) return false;
  return !isDeepCut(shape.registers, gain.shape.registers) &&
         !isDeepCut(shape.sharedBytes(), gain.shape.sharedBytes()) &&
         !isDeepCut(shape.barriers, gain.shape.barriers);
}

}  // namespace

std::optional<GridFit> gridFit(const Gpu& gpu, const Shape& shape) {
  const Occupancy occupancy = calculateOccupancy(gpu, shape);
  const uint64_t blocks = shape.grid.count();
  if (!occupancy.refusal.empty() || blocks >= occupancy.blocksPerWave) return std::nullopt;
  const uint64_t busy = std::min<uint64_t>(blocks, gpu.chip.sms);
  return GridFit{.idleSms = static_cast<uint32_t>(gpu.chip.sms - busy),
                 .blocksPerSm = static_cast<uint32_t>(divideUp(blocks, busy)),
                 .occupancyPct = 100.0 * static_cast<double>(blocks * occupancy.warpsPerBlock) /
                                 static_cast<double>(busy * gpu.sm.maxWarps)};
}

uint32_t mostRegistersFor(const Gpu& gpu, const Shape& shape) {
  const uint32_t blocks = calculateOccupancy(gpu, shape).capacity.blocksPerSm;
  uint32_t most = 0;
  for (const Stair& stair : staircase(gpu, shape, StairAxis::Registers)) {
    if (stair.blocksPerSm < blocks) break;
    most = stair.last;
  }
  return most;
}

std::vector<Gain> plausibleGains(const Gpu& gpu, const Shape& shape, KernelFacts facts) {
  const Occupancy now = calculateOccupancy(gpu, shape);
  const bool fits = now.refusal.empty();
  if (fits && facts.hasGrid && shape.grid.count() <= now.blocksPerWave) return {};
  std::vector<Gain> gains = smallestGains(gpu, shape);
  if (fits)
    std::erase_if(gains, [&](const Gain& gain) { return !isPlausible(gpu, shape, now, gain, facts); });
  for (Gain& gain : gains) {
    if (gain.shape.block != shape.block && shape.sharedBytes() > 0)
      gain.change += " and the same shared memory";
    if (shape.registers == 0)
      gain.change += fmt::format(" and at most {} registers", mostRegistersFor(gpu, gain.shape));
  }
  return gains;
}

}  // namespace warpsim::arch
