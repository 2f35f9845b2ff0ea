// Several launches on one device.
#include <warpsim/sim/device.hpp>

#include <set>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;
using sim::DeviceLaunch;

namespace {

const arch::Gpu& small() {
  static const arch::Gpu gpu = gpuWith({"chip.sms=4", "chip.gpcs=2"});
  return gpu;
}

/// Its warps mostly wait, so blocks side by side hardly slow each other.
traces::Trace waiting(const std::string& shape) {
  return described("{" + shape + ", body: [{loop: 50, body: [special: 4]}]}");
}

uint64_t endOf(const sim::Result& result) {
  return result.startCycle + result.elapsedCycles - small().timing.dispatch.kernelOverhead;
}

struct Starts : sim::Observer {
  void observe(std::span<const sim::Event> events) override {
    for (const sim::Event& event : events) {
      kernels.insert(event.kernel);
      if (event.kind != sim::EventKind::BlockStarted) continue;
      sms.insert(event.sm);
      cycles.push_back(event.cycle);
    }
  }
  std::set<uint32_t> sms, kernels;
  std::vector<sim::Cycle> cycles;
};

/// When the second launch's first block starts, over the first launch's end.
double overlapOf(const std::string& first, const std::string& second) {
  Starts starts;
  const auto results =
      sim::replayTogether(small(), {{waiting(first)}, {.trace = waiting(second), .observers = {&starts}}});
  return static_cast<double>(starts.cycles.front()) / static_cast<double>(endOf(results[0]));
}

}  // namespace

TEST_CASE("Blocks of different kernels share an SM as long as every resource lasts") {
  CHECK(overlapOf("grid: 4, block: 64", "grid: 4, block: 64") < 0.1);
  CHECK(overlapOf("grid: 8, block: 1024, registers: 16", "grid: 4, block: 32, registers: 16") > 0.3);
  CHECK(overlapOf("grid: 4, block: 256, registers: 200", "grid: 4, block: 256, registers: 32") < 0.1);
  CHECK(overlapOf("grid: 4, block: 256, registers: 200", "grid: 4, block: 256, registers: 64") > 0.8);
  CHECK(overlapOf("grid: 128, block: 32", "grid: 4, block: 32") > 0.3);
  const std::string most = "grid: 4, block: 64, dynamic_shared: 150K, carveout: 228K";
  CHECK(overlapOf(most, "grid: 4, block: 64, dynamic_shared: 64K") < 0.1);
  CHECK(overlapOf(most, "grid: 4, block: 64, dynamic_shared: 100K") > 0.8);
}

TEST_CASE("A kernel that needs a larger carve-out waits for the SM to be empty") {
  CHECK(overlapOf("grid: 4, block: 64, carveout: 8K", "grid: 4, block: 64, dynamic_shared: 32K") > 0.8);
}

TEST_CASE("A launch follows those that it depends on, after the fixed cost of a launch") {
  const traces::Trace trace = waiting("grid: 4, block: 64");
  const auto results = sim::replayTogether(small(), {{trace}, {trace}, {.trace = trace, .after = {0, 1}}});
  CHECK(results[0].startCycle == 0);
  CHECK(results[1].startCycle == 0);
  CHECK(results[2].startCycle == std::max(results[0].elapsedCycles, results[1].elapsedCycles));
  for (const sim::Result& result : results) CHECK(result.warpInstructions == trace.warpInstructions);
}

TEST_CASE("The higher priority's blocks go first") {
  const traces::Trace trace = waiting("grid: 24, block: 1024");
  const auto ends = [&](int priority) {
    const auto results = sim::replayTogether(small(), {{trace}, {.trace = trace, .priority = priority}});
    return std::pair(endOf(results[0]), endOf(results[1]));
  };
  CHECK(3 * ends(0).first < 2 * ends(0).second);
  CHECK(3 * ends(-1).second < 2 * ends(-1).first);
}

TEST_CASE("Launches on SMs of their own run side by side, and their events name them") {
  const traces::Trace trace = waiting("grid: 16, block: 1024");
  Starts first, second;
  const auto results =
      sim::replayTogether(small(), {{.trace = trace, .sms = {0, 1}, .observers = {&first}},
                                    {.trace = trace, .sms = {2, 3}, .observers = {&second}}});
  CHECK(first.sms == std::set<uint32_t>{0, 1});
  CHECK(second.sms == std::set<uint32_t>{2, 3});
  CHECK(second.kernels == std::set<uint32_t>{1});
  CHECK(results[1].sms[0].blocks == 0);
  CHECK(static_cast<double>(endOf(results[1])) == Approx(endOf(results[0])).epsilon(0.02));
}

TEST_CASE("Data and code stay warm for the next launch, but parameters do not") {
  const traces::Trace reading = described("{grid: 8, block: 256, body: [{load: 'a[id]'}, fp32: 400]}");
  const auto results = sim::replayTogether(small(), {{reading}, {.trace = reading, .after = {0}}});
  CHECK(results[0].traffic.dramReadBytes == 8 * 256 * 4);
  CHECK(results[1].traffic.dramReadBytes == 0);
  CHECK(results[1].traffic.l1LoadHits == 0);
  CHECK(2 * stallsOf(results[1], sim::Stall::NoInstruction) <
        stallsOf(results[0], sim::Stall::NoInstruction));

  const auto missesOf = [](const std::string& bank) {
    const traces::Trace trace = kernelOf({.grid = {4}, .block = {32}}, {{"MOV R0, c[" + bank + "][0x10]"}},
                                         [](Script& warp) { warp.run(0); });
    return stallsOf(sim::replayTogether(small(), {{trace}, {.trace = trace, .after = {0}}})[1],
                    sim::Stall::ConstantMiss);
  };
  CHECK(missesOf("0x3") == 0);
  CHECK(missesOf("0x0") > 0);
}

TEST_CASE("A set that makes no sense is refused") {
  const traces::Trace trace = waiting("grid: 4, block: 64");
  CHECK_THROWS_WITH(sim::replayTogether(small(), {{.trace = trace, .after = {0}}}),
                    containsText("does not come before"));
  CHECK_THROWS_WITH(sim::replayTogether(small(), {{.trace = trace, .sms = {4}}}),
                    containsText("has SMs 0 to 3"));
  CHECK_THROWS_WITH(
      sim::replayTogether(small(), {{.trace = waiting("grid: 8, block: 1024, cluster: 4"), .sms = {0}}}),
      containsText("fits in no GPC"));
}
