#include <map>
#include <set>

#include <warpsim/base/hash.hpp>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;

namespace {

struct Places : sim::Observer {
  void observe(std::span<const sim::Event> events) override {
    for (const sim::Event& event : events) {
      if (event.kind == sim::EventKind::BlockStarted) smOfBlock[event.block] = event.sm;
    }
  }
  std::map<uint64_t, uint32_t> smOfBlock;
};

sim::Lifetime brief(uint64_t /*block*/, uint32_t /*warp*/) { return {10, 2}; }

/// Of 704-thread blocks in which two warps leave early, and the others at a time that may differ by block.
double warpsPerSm(const std::vector<std::string>& settings, bool uneven = true) {
  const sim::Result result = sim::replayLifetimes(
      gpuWith(settings), {.grid = {7920}, .block = {704}}, [&](uint64_t block, uint32_t warp) {
        return sim::Lifetime{
            warp >= 20 ? 2000 : 10000 + static_cast<sim::Cycle>(uneven ? scramble(block) % 60000 : 0), 2};
      });
  uint64_t warps = 0;
  uint64_t cycles = 0;
  for (const arch::SmResidency& sm : result.sms) {
    for (const uint64_t some : sm.whole.warpCycles) warps += some;
    for (const uint64_t some : sm.whole.cyclesByStates) cycles += some;
  }
  return static_cast<double>(warps) / static_cast<double>(cycles);
}

}  // namespace

TEST_CASE("the first wave is spread over all SMs before any gets a second block") {
  for (const arch::SmResidency& sm :
       sim::replayLifetimes(gpuWith(), {.grid = {264}, .block = {64}}, brief).sms)
    CHECK(sm.blocks == 2);
}

TEST_CASE("brief blocks are bound by the chip's launch rate") {
  const arch::Gpu gpu = gpuWith({"dispatch.blocks_per_cycle=0.5"});
  const auto cycles = [&](uint32_t blocks) {
    return static_cast<double>(
        sim::replayLifetimes(gpu, {.grid = {blocks}, .block = {32}}, brief).elapsedCycles);
  };
  CHECK(cycles(40000) - cycles(20000) == Approx(40000).epsilon(0.02));
}

TEST_CASE("ends that queue up free one block's room each, so no second wave starts at once") {
  const arch::Gpu gpu = gpuWith();
  const sim::Result result =
      sim::replayLifetimes(gpu, {.grid = {4224}, .block = {128}}, [](uint64_t, uint32_t) {
        return sim::Lifetime{300, 2};
      });
  double active = 0;
  for (const arch::SmResidency& sm : result.sms) {
    for (const uint64_t some : sm.whole.cyclesByStates) active += static_cast<double>(some) / gpu.chip.sms;
  }
  // The SMs stay active for as long as the ends of the first wave take. An H100's do for 3,300 cycles.
  CHECK(active == Approx(3300).epsilon(0.1));
}

TEST_CASE("slots that warps free early are refilled when a block ends on the TPC") {
  constexpr double kCalculatorsCeiling = 44;
  CHECK(warpsPerSm({"dispatch.release=block"}) < kCalculatorsCeiling);
  CHECK(warpsPerSm({}, false) < kCalculatorsCeiling);
  CHECK(warpsPerSm({}) > kCalculatorsCeiling);
  CHECK(warpsPerSm({}) > warpsPerSm({"dispatch.refill=sm"}));
  CHECK(warpsPerSm({"dispatch.refill=eager"}) > warpsPerSm({}));
}

TEST_CASE("a cluster's blocks share a GPC") {
  const arch::Gpu gpu = gpuWith();
  Places places;
  sim::replayLifetimes(gpu, {.grid = {4000}, .block = {1024}, .cluster = {8}}, brief, {&places});
  REQUIRE(places.smOfBlock.size() == 4000);
  const std::vector<uint32_t> gpcOfSm = gpu.chip.gpcOfEachSm();
  std::set<std::pair<uint64_t, uint32_t>> clusterAndGpc;
  for (const auto& [block, sm] : places.smOfBlock) clusterAndGpc.emplace(block / 8, gpcOfSm[sm]);
  CHECK(clusterAndGpc.size() == 500);
}

TEST_CASE("a launch that cannot fit says why") {
  CHECK_THROWS_WITH(sim::replayLifetimes(gpuWith(), {.block = {1024}, .registers = 128}, brief),
                    containsText("registers"));
}
