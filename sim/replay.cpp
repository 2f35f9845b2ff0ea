#include <warpsim/sim/replay.hpp>

#include <utility>

#include <warpsim/sim/device.hpp>
#include <warpsim/sim/memory/l2_slice.hpp>

namespace warpsim::sim {

std::shared_ptr<L2Contents> makeL2Contents(const arch::Gpu& gpu) {
  return std::make_shared<L2Contents>(gpu.timing.memory);
}

Result replay(const arch::Gpu& gpu, const traces::Trace& trace, const Options& options) {
  Options unobserved = options;
  const std::vector<DeviceLaunch> alone = {
      {.trace = trace, .observers = std::exchange(unobserved.observers, {})}};
  return std::move(replayTogether(gpu, alone, unobserved).front());
}

}  // namespace warpsim::sim
