// What a replay does when every warp waits for another.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <warpsim/sim/kernel_run.hpp>

namespace warpsim::sim {

/// Lets some of the `blocked` warps go on from `cycle`, as if their signals had come, and counts that in
/// their kernels. Throws an Error that lists the warps if they wait only at block barriers.
void letStuckWarpsGo(std::vector<Warp*> blocked, std::span<const std::unique_ptr<KernelRun>> kernels,
                     Cycle cycle);

}  // namespace warpsim::sim
