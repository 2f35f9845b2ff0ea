#include <warpsim/sim/stuck_warps.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include <warpsim/base/error.hpp>
#include <warpsim/sim/sm/sm.hpp>

namespace warpsim::sim {
namespace {

std::string describe(const std::vector<Warp*>& blocked) {
  constexpr size_t kMostListed = 8;
  if (blocked.empty()) return " blocks are left, but none is given to an SM";
  std::string text;
  for (const Warp* warp : std::span(blocked).first(std::min(blocked.size(), kMostListed))) {
    const traces::Instruction& instruction =
        warp->kernel->run.trace.program->instructions[warp->blockedAt->index];
    text += fmt::format("\n  block {}, warp {} waits for other warps at 0x{:x}: {} {}", warp->block->number,
                        warp->index, instruction.pc, instruction.opcode, instruction.operands);
  }
  if (blocked.size() > kMostListed) text += fmt::format("\n  and {} more", blocked.size() - kMostListed);
  return text;
}

}  // namespace

void letStuckWarpsGo(std::vector<Warp*> blocked, std::span<const std::unique_ptr<KernelRun>> kernels,
                     Cycle cycle) {
  std::ranges::sort(blocked, {}, [](const Warp* warp) {
    return std::tuple(warp->kernel->run.index, warp->block->number, warp->index);
  });
  // One warp of each stuck cluster goes on: one cluster at a time, they would take as many times as long.
  const Cluster* freed = nullptr;
  for (Warp* warp : blocked) {
    Cluster* cluster = warp->block->cluster.get();
    if (cluster == nullptr || cluster == freed || !cluster->signals.letGo(*warp, cycle)) continue;
    freed = cluster;
    ++kernels[warp->kernel->run.index]->waitsLetGo;
  }
  if (freed != nullptr) return;
  for (Warp* warp : blocked) {
    KernelRun& run = *kernels[warp->kernel->run.index];
    if (!run.globalSignals.letGo(*warp, cycle)) continue;
    ++run.waitsLetGo;
    return;
  }
  fail("the replay cannot advance at cycle {}:{}", cycle, describe(blocked));
}

}  // namespace warpsim::sim
