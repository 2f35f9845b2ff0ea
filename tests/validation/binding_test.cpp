#include <warpsim/traces/description/description.hpp>
#include <warpsim/validation/binding.hpp>
#include <warpsim/validation/replayed.hpp>
#include <warpsim/validation/resources.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::validation;

namespace {

traces::Trace described(const std::string& text) {
  return traces::parseDescription(text, "kernel.yaml").launches.front().open();
}

double speedupFrom(const Resource& resource, const arch::Gpu& gpu, const traces::Trace& trace) {
  Scenario relieved{gpu};
  for (const Setting& setting : resource.relieved()) relieved.set(setting);
  arch::checkGpu(relieved.gpu);
  return sim::replay(gpu, trace).durationNs / sim::replay(relieved.gpu, trace).durationNs;
}

std::string idOf(const arch::Gpu& gpu, const traces::Trace& trace) {
  return bindingOf(gpu, trace.shape, sim::replay(gpu, trace)).id;
}

const std::string kCoalesced =
    "{grid: 2048, block: 256, body: [{loop: 4, body: [{load: 'a[(block * 16 + i * 4 + n) * 256 + thread]', "
    "bytes: 16, count: 4}, fp32: 4]}]}";
/// Each warp waits for one load after another.
const std::string kWaiting =
    "body: [{loop: 8, body: [{load: 'a[block * 1K + i * 32]', from: acc}, int: 1]}]}";

}  // namespace

TEST_CASE("Relieving the resource that is said to bind a launch shortens it") {
  const std::vector<std::pair<std::string, std::string>> kernels = {
      {"dram", "{grid: 1056, block: 256, body: [{load: 'a[random(256M, id, n)]', count: 2}, fp32: 2]}"},
      {"l2", "{grid: 1056, block: 256, body: [{reduce: 'a[random(64K, id, n)]', count: 4}]}"},
      {"load_store",
       "{grid: 264, block: 256, shared: 32K, body: [{load_shared: 's[thread * 32]', count: 64}]}"},
      {"load_store", "{grid: 1, block: 1024, body: [{load: 'a[lane * 32]', count: 64}]}"},
      {"tensor", "{grid: 264, block: 256, body: [{loop: 4, body: [{tensor: 128, chains: 8}]}]}"},
      {"arithmetic", "{grid: 264, block: 256, body: [{loop: 4, body: [{special: 128, chains: 8}]}]}"},
      {"issue", "{grid: 264, block: 512, body: [{loop: 16, body: [{fp32: 128, chains: 8}]}]}"},
      {"launch_rate", "{grid: 50000, block: 32, body: [int: 1]}"},
      {"launch_overhead", "{grid: 8, block: 32, body: [int: 1]}"},
      {"blocks_limit",
       "{grid: 20000, block: 32, registers: 16, body: [{loop: 8, body: [{load: 'a[block * 1K + i * 32]', "
       "from: acc}, int: 1, fence]}]}"},
      {"warps_limit",
       "{grid: 1056, block: 1024, registers: 16, body: [{exit: warp > 0}, {loop: 20, body: [special: 20]}]}"},
      {"occupancy_limits",
       "{grid: 1056, block: 1024, registers: 32, body: [{exit: warp > 0}, {loop: 20, body: [special: 20]}]}"},
      {"registers_limit", "{grid: 4000, block: 128, registers: 255, " + kWaiting},
      {"shared_memory_limit", "{grid: 4000, block: 128, dynamic_shared: 100K, " + kWaiting}};
  const arch::Gpu gpu = arch::loadGpu("h100");
  for (const auto& [id, text] : kernels) {
    INFO(text);
    const traces::Trace trace = described(text);
    CHECK(idOf(gpu, trace) == id);
    CHECK(speedupFrom(*findResource(id), gpu, trace) > 1.2);
  }
}

TEST_CASE("A launch that no resource would shorten is put down to its own shape") {
  const arch::Gpu gpu = arch::loadGpu("h100");
  const traces::Trace trace = described("{grid: 8, block: 32, body: [{loop: 100, body: [special: 40]}]}");
  CHECK(idOf(gpu, trace) == "small_grid");
  CHECK(findResource("small_grid") == nullptr);
}

TEST_CASE("Scattered reads that leave DRAM's bus half empty are bound by DRAM all the same") {
  const Input input = openInput("validation/corpus/bandwidth");
  const arch::Gpu gpu = scenarioFor(input).gpu;
  CHECK(idOf(gpu, input.launchNumbered(6).open()) == "dram");
}

TEST_CASE("Every shipped product streams at most of its DRAM's peak") {
  const traces::Trace trace = described(kCoalesced);
  for (const arch::Gpu& gpu : arch::shippedGpus()) {
    // Compute capability 1.0 does not coalesce loads of 16 bytes in full.
    if (gpu.isGeneration() || gpu.architecture < 20) continue;
    INFO(gpu.name);
    const sim::Result result = sim::replay(gpu, trace);
    CHECK(result.utilisation.dram > 0.8);
    CHECK(bindingOf(gpu, trace.shape, result).id == "dram");
  }
}

TEST_CASE("One partition of L2 loses no room to copies") {
  const traces::Trace trace = described(
      "{grid: 132, block: 256, body: [{loop: 4, body: [{loop: 6, body: [{load: 'a[j * 132 * 256 + id]', "
      "bytes: 16}, fp32: 1]}]}]}");
  const auto dramBytes = [&](const char* partitions) {
    Scenario scenario{arch::loadGpu("h100")};
    for (const Setting& setting :
         {Setting{"l2.bytes", "4M"}, {"l1.bytes", "0"}, {"l2.partitions", partitions}})
      scenario.set(setting);
    return static_cast<double>(sim::replay(scenario.gpu, trace).traffic.dramReadBytes);
  };
  constexpr double kWorkingSet = 6 * 132 * 256 * 16;
  CHECK(dramBytes("1") < 1.2 * kWorkingSet);
  CHECK(dramBytes("2") > 1.5 * kWorkingSet);
}
