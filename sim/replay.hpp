#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/sim/observer.hpp>
#include <warpsim/sim/result.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::sim {

class Scheduler;
class L2Contents;

/// Makes one SM's warp schedulers. schedulerWith<Policy>() in <warpsim/sim/scheduler.hpp> gives one.
using SchedulerFactory = std::function<std::unique_ptr<Scheduler>(const arch::Gpu&)>;

/// An empty L2, to be carried from launch to launch on this GPU.
std::shared_ptr<L2Contents> makeL2Contents(const arch::Gpu& gpu);

struct Options {
  std::vector<Observer*> observers;
  SchedulerFactory scheduler;  ///< Unset: the GPU's sm.policy.
  /// Unset: L2 starts cold. Set: it starts with this, and leaves its contents here.
  std::shared_ptr<L2Contents> l2;
  bool useControlBits = true;  ///< Without them, dependences come from the registers.
  bool profileInstructions = false;
  /// Called now and then with the warp instructions replayed since the last call. It may throw, to stop the
  /// replay.
  std::function<void(uint64_t instructions)> progress;
};

/// Throws an Error if the launch cannot fit, the trace is damaged or the replay cannot advance.
/// To ask about other registers or shared memory, change the shape in a copy of the trace.
Result replay(const arch::Gpu& gpu, const traces::Trace& trace, const Options& options = {});

/// How long a warp runs, and then drains.
struct Lifetime {
  Cycle running = 0;
  Cycle draining = 0;
};

/// The same dispatcher and allocation, for warps of given lifetimes that execute nothing.
Result replayLifetimes(const arch::Gpu& gpu, const Shape& shape,
                       const std::function<Lifetime(uint64_t block, uint32_t warp)>& lifetimeOf,
                       const std::vector<Observer*>& observers = {});

}  // namespace warpsim::sim
