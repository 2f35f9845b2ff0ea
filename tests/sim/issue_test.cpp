#include <cmath>
#include <map>

#include <warpsim/sim/scheduler.hpp>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;

namespace {

/// The cycles that one more run of `lines` by every warp adds, without the cost of a loop.
double cyclesPerRound(const std::vector<Line>& lines, uint32_t warps, std::vector<std::string> settings = {},
                      const sim::Options& options = {}) {
  settings.emplace_back("sm.branch_latency=0");
  const arch::Gpu gpu = gpuWith(settings);
  const auto cycles = [&](uint32_t rounds) {
    const auto trace = kernelOf({.block = {32 * warps}}, lines, [&](Script& warp) {
      for (uint32_t step = 0; step < rounds * lines.size(); ++step) warp.run(step % lines.size());
    });
    return cyclesOf(gpu, trace, options);
  };
  return static_cast<double>(cycles(2000) - cycles(1000)) / 1000;
}

double cyclesEach(const Line& line, uint32_t warps, const std::vector<std::string>& settings = {},
                  const sim::Options& options = {}) {
  return cyclesPerRound({line}, warps, settings, options);
}

struct Exits : sim::Observer {
  void observe(std::span<const sim::Event> events) override {
    for (const sim::Event& event : events) {
      if (event.kind == sim::EventKind::WarpExited)
        cycles[{event.block, event.warp}] = static_cast<double>(event.cycle);
    }
  }
  std::map<std::pair<uint64_t, int>, double> cycles;
};

/// When the warps of two blocks of two, which all want every cycle of one scheduler, end: as shares of the
/// whole time.
std::vector<double> raceUnder(const std::string& policy, sim::Options options = {}) {
  Exits exits;
  options.observers = {&exits};
  const arch::Gpu gpu = gpuWith({"chip.sms=1", "chip.gpcs=1", "sm.schedulers=1", "sm.branch_latency=0",
                                 "sm.active_set=2", "sm.policy=" + policy});
  const auto trace =
      kernelOf({.grid = {2}, .block = {64}}, {{"FADD R0, R1, R2", {.yield = policy == "oldest_block"}}},
               [](Script& warp) { warp.run(0, 10000); });
  const auto total = static_cast<double>(cyclesOf(gpu, trace, options));
  std::vector<double> shares;
  for (const auto& [warp, cycle] : exits.cycles) shares.push_back(std::round(4 * cycle / total) / 4);
  return shares;
}

struct Youngest {
  static uint32_t choose(const sim::Eligible& eligible, sim::LastIssue) { return eligible.youngest(); }
};

struct Nobody {
  static uint32_t choose(const sim::Eligible&, sim::LastIssue) { return 9; }
};

}  // namespace

TEST_CASE("a stall count holds back its warp, and other warps fill the gap") {
  const Line dependent{"FFMA R0, R0, R1, 1", {.stall = 4}};
  CHECK(cyclesEach(dependent, 1) == 4);
  CHECK(cyclesEach(dependent, 16) == 4);
  CHECK(cyclesEach(dependent, 32) == Approx(8).margin(0.1));
}

TEST_CASE("a pipe's interval bounds all of a scheduler's warps together") {
  CHECK(cyclesEach({"MUFU.RSQ R0, R1"}, 16, {"pipe.special.interval=10"}) == Approx(40).margin(0.1));
}

TEST_CASE("a dependence barrier waits for the result") {
  CHECK(cyclesEach({"MUFU.RSQ R0, R0", {.writeBarrier = 2, .waitMask = 4}}, 1, {"pipe.special.latency=21"}) ==
        21);
}

TEST_CASE("without control bits, registers carry the dependences") {
  const sim::Options options{.useControlBits = false};
  CHECK(cyclesEach({"DFMA R0, R0, R2, R4"}, 1, {"pipe.fp64.latency=11"}, options) == 11);
  CHECK(cyclesEach({"FFMA R0, R1, R2, 1", {.stall = 9}}, 1, {}, options) == 1);
}

TEST_CASE("sources in one register bank slow a stream of multiply-adds") {
  const auto cycles = [](const std::string& sass) {
    const auto trace = kernelOf({.block = {32}}, std::vector<Line>(40, {sass}), [](Script& warp) {
      for (uint32_t i = 0; i < 4000; ++i) warp.run(i % 40);
    });
    return static_cast<double>(cyclesOf(gpuWith({"sm.register_banks=2"}), trace));
  };
  const double spread = cycles("FFMA R0, R2, R3, 1");
  CHECK(cycles("FFMA R0, R2, R4, 1") > 1.6 * spread);
  CHECK(cycles("FFMA R0, R2.reuse, R4, 1") == Approx(spread).epsilon(0.05));
}

TEST_CASE("both registers of a reused double are free") {
  const auto cycles = [](const std::string& sass) {
    return cyclesPerRound(std::vector<Line>(40, {sass}), 1);
  };
  CHECK(cycles("DFMA R0, R2, R4, R6") == Approx(120).epsilon(0.02));
  CHECK(cycles("DFMA R0, R2.reuse, R4, R6") == Approx(80).epsilon(0.02));
}

TEST_CASE("the second of two FP32 instructions in a row holds up an integer multiplication") {
  const Line add{"FADD R0, R1, 1"};
  const Line multiply{"IMAD R2, R3, 0x3, RZ"};
  CHECK(cyclesPerRound({add, multiply}, 1) == 2);
  CHECK(cyclesPerRound({add, add, multiply}, 1) == 4);
  CHECK(cyclesPerRound({add, add, multiply}, 1, {"pipe.fp32.shares_multiplier=false"}) == 3);
}

TEST_CASE("FP32 lanes that are no more than the multiplier's are all shared with it") {
  CHECK(cyclesPerRound({{"FADD R0, R1, 1"}, {"IMAD R2, R3, 0x3, RZ"}}, 1, {"pipe.fp32.interval=2"}) == 4);
}

TEST_CASE("a constant load and a read of a special register overlap") {
  const Line constant{"LDC R0, c[0x0][0x210]"};
  const Line special{"S2R R1, SR_TID.X"};
  CHECK(cyclesEach(constant, 1) == 8);
  CHECK(cyclesEach(special, 1) == 8);
  CHECK(cyclesPerRound({constant, special}, 1) == 8);
}

TEST_CASE("a return takes longer than a branch") {
  CHECK(cyclesEach({"RET.REL.NODEC R2 0x0", {.stall = 5}}, 1, {"sm.return_latency=30"}) == 35);
}

TEST_CASE("cold code streams at the lines in flight per miss") {
  const auto cycles = [](uint32_t lines) {
    const auto trace = kernelOf({.block = {32}}, std::vector<Line>(8 * lines, {"NOP"}), [&](Script& warp) {
      for (uint32_t i = 0; i < 8 * lines; ++i) warp.run(i);
    });
    return cyclesOf(gpuWith({"fetch.prefetch_lines=3", "fetch.miss_latency=60"}), trace);
  };
  CHECK(cycles(120) - cycles(60) == 60 / 3 * 60);
}

TEST_CASE("each policy favours the warps that it is named for") {
  CHECK(raceUnder("gto") == std::vector{0.25, 0.5, 0.75, 1.0});
  CHECK(raceUnder("lrr") == std::vector{1.0, 1.0, 1.0, 1.0});
  CHECK(raceUnder("oldest_block") == std::vector{0.5, 0.5, 1.0, 1.0});
  CHECK(raceUnder("two_level") == std::vector{0.5, 0.5, 1.0, 1.0});
  const auto youngestFirst = raceUnder("gty");
  CHECK(youngestFirst[3] < youngestFirst[2]);
}

TEST_CASE("a policy from outside is used, and a wrong choice is refused") {
  CHECK(raceUnder("gto", {.scheduler = sim::schedulerWith<Youngest>()}) == std::vector{1.0, 0.75, 0.5, 0.25});
  CHECK_THROWS_WITH(raceUnder("gto", {.scheduler = sim::schedulerWith<Nobody>()}),
                    containsText("no warp is eligible"));
}

TEST_CASE("instructions that a GPU lacks are named") {
  const auto trace = kernelOf({.block = {32}}, {{"HMMA.16816.F32 R0, R4, R8, R0"}, {"FROB R1"}},
                              [](Script& warp) { warp.run(0).run(1); });
  const auto notes = sim::replay(gpuWith({}, "gtx680"), trace).notes;
  REQUIRE(notes.size() == 2);
  CHECK_THAT(notes[0], containsText("FROB"));
  CHECK_THAT(notes[1], containsText("gtx680 lacks HMMA"));
}
