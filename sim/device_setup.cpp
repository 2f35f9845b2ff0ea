#include <warpsim/sim/device_setup.hpp>

#include <algorithm>
#include <numeric>

#include <warpsim/base/error.hpp>
#include <warpsim/sim/policies/cache_policies.hpp>
#include <warpsim/sim/policies/warp_policies.hpp>

namespace warpsim::sim {
namespace {

bool hasClusters(const std::vector<DeviceLaunch>& launches) {
  return std::ranges::any_of(launches,
                             [](const DeviceLaunch& one) { return one.trace.shape.cluster.count() > 1; });
}

}  // namespace

void checkLaunches(const arch::Gpu& gpu, const std::vector<DeviceLaunch>& launches) {
  for (size_t index = 0; index < launches.size(); ++index) {
    for (const size_t earlier : launches[index].after) {
      if (earlier >= index)
        fail("launch {} is to follow launch {}, which does not come before it", index, earlier);
    }
    for (const uint32_t sm : launches[index].sms) {
      if (sm >= gpu.chip.sms)
        fail("launch {} is to use SM {}, but {} has SMs 0 to {}", index, sm, gpu.name, gpu.chip.sms - 1);
    }
  }
}

Cycle windowOf(const arch::Gpu& gpu, const MemoryMap& map, const Options& options) {
  const Cycle longest = std::min(
      {map.leastLatency(), Cycle{gpu.timing.dispatch.latency}, options.window > 0 ? options.window : kNever});
  return longest < kStepCycles ? longest : longest - longest % kStepCycles;
}

SlotCounts slotCountsOf(const arch::Capacity& capacity) {
  return {capacity.warpSlots, std::min(capacity.blockSlots, capacity.warpSlots)};
}

SmGroup::Setup smSetupOf(const arch::Gpu& gpu, const std::vector<DeviceLaunch>& launches,
                         const Options& options) {
  const bool alone = launches.size() == 1;
  return {.scheduler = options.scheduler ? options.scheduler : schedulerFor(gpu.timing.issue.policy),
          .l1Policy = options.l1Policy ? options.l1Policy : makeLeastRecentlyUsed,
          .slots = alone ? slotCountsOf(arch::capacityFor(gpu, launches.front().trace.shape))
                         : SlotCounts{gpu.sm.maxWarps, gpu.sm.maxBlocks},
          .observed =
              std::ranges::any_of(launches, [](const DeviceLaunch& one) { return !one.observers.empty(); }),
          .countsByInstruction = options.profileInstructions || !alone,
          .hasClusters = hasClusters(launches)};
}

unsigned threadsFor(const arch::Gpu& gpu, const std::vector<DeviceLaunch>& launches, const Options& options) {
  // A thread takes about as long to set up as this many instructions do to replay.
  constexpr uint64_t kLeastInstructions = 50'000;
  constexpr uint64_t kLeastSms = 2;
  uint64_t instructions = 0, blocks = 0;
  for (const DeviceLaunch& launch : launches) {
    instructions += launch.trace.warpInstructions;
    blocks += launch.trace.shape.grid.count();
  }
  const uint64_t useful =
      std::min(instructions / kLeastInstructions, std::min<uint64_t>(blocks, gpu.chip.sms) / kLeastSms);
  return static_cast<unsigned>(std::max<uint64_t>(1, std::min<uint64_t>(options.jobs, useful)));
}

std::vector<std::vector<uint32_t>> divideSms(const arch::Gpu& gpu, unsigned groups, bool keepGpcsWhole) {
  const std::vector<uint32_t> gpcOfSm = gpu.chip.gpcOfEachSm();
  std::vector<uint32_t> sms(gpu.chip.sms);
  std::iota(sms.begin(), sms.end(), 0);
  std::ranges::stable_sort(sms, {}, [&](uint32_t sm) { return gpcOfSm[sm]; });
  const uint64_t gpcs = gpcOfSm[sms.back()] + 1;
  std::vector<std::vector<uint32_t>> divided(groups);
  for (uint64_t place = 0; place < sms.size(); ++place)
    divided[keepGpcsWhole ? gpcOfSm[sms[place]] * uint64_t{groups} / gpcs : place * groups / sms.size()]
        .push_back(sms[place]);
  return divided;
}

Result resultOfSpan(const arch::Gpu& gpu, const arch::Capacity& capacity, Cycle start, Cycle end) {
  Result result{.capacity = capacity,
                .startCycle = static_cast<uint64_t>(start),
                .elapsedCycles = static_cast<uint64_t>(end - start) + gpu.timing.dispatch.kernelOverhead};
  result.durationNs = static_cast<double>(result.elapsedCycles) * 1000 / gpu.timing.clocks.smMhz;
  result.sms.assign(gpu.chip.sms, {.partitions = std::vector<arch::Residency>(gpu.timing.issue.schedulers)});
  return result;
}

}  // namespace warpsim::sim
