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
class CachePolicy;
class DispatchPolicy;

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
  /// The other seams: memory/cache_policy.hpp and dispatch/dispatch_policy.hpp. Unset, each is the shipped
  /// one.
  std::function<std::unique_ptr<CachePolicy>(const arch::Gpu&)> l1Policy, l2Policy;
  std::function<std::unique_ptr<DispatchPolicy>(const arch::Gpu&)> dispatchPolicy;
  /// Threads for this replay; the result is the same for any number. With more than one, the trace's
  /// `readChunk` is called from several at once.
  unsigned jobs = 1;
  /// The most cycles for which SMs run without the memory system; 0 is as many as the GPU's latencies allow.
  /// It is for tests of the engine, and a smaller one is only slower.
  Cycle window = 0;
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
