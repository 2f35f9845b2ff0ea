// What follows from a GPU and its launches before a replay starts.
#pragma once

#include <vector>

#include <warpsim/sim/device.hpp>
#include <warpsim/sim/sm_group.hpp>

namespace warpsim::sim {

/// Throws an Error for a dependence or an SM that does not exist.
void checkLaunches(const arch::Gpu& gpu, const std::vector<DeviceLaunch>& launches);

/// The longest in which nothing that one SM does can reach another, in whole steps where it can be.
Cycle windowOf(const arch::Gpu& gpu, const MemoryMap& map, const Options& options);

/// For a launch that has the SMs to itself.
SlotCounts slotCountsOf(const arch::Capacity& capacity);
SmGroup::Setup smSetupOf(const arch::Gpu& gpu, const std::vector<DeviceLaunch>& launches,
                         const Options& options);

/// No more than the launches have work for.
unsigned threadsFor(const arch::Gpu& gpu, const std::vector<DeviceLaunch>& launches, const Options& options);

/// About as many SMs for each group. One after another, the groups have the SMs in order of their GPCs.
std::vector<std::vector<uint32_t>> divideSms(const arch::Gpu& gpu, unsigned groups, bool keepGpcsWhole);

/// With its times, and with SMs that had no block. The launch's blocks ran from `start` to `end`.
Result resultOfSpan(const arch::Gpu& gpu, const arch::Capacity& capacity, Cycle start, Cycle end);

}  // namespace warpsim::sim
