#include <warpsim/sim/decode/code.hpp>
#include <warpsim/traces/format/capture_folder.hpp>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;

namespace {

/// The cycles of one pass of a lone warp through `path`, in code that was compiled for Hopper.
double cyclesPerRound(const std::vector<Line>& lines, const std::vector<uint32_t>& path,
                      const arch::Gpu& gpu) {
  const auto cycles = [&](uint32_t rounds) {
    traces::Trace trace = kernelOf({.block = {32}}, lines, [&](Script& warp) {
      for (uint32_t step = 0; step < rounds * path.size(); ++step) warp.run(path[step % path.size()]);
    });
    return cyclesOf(gpu, compiledForHopper(trace));
  };
  return static_cast<double>(cycles(200) - cycles(100)) / 100;
}

}  // namespace

TEST_CASE("A stall count stretches and shrinks with its producer's latency") {
  const std::vector<Line> chain = {{"FFMA R0, R1, R2, R3", {.stall = 4}},
                                   {"FFMA R0, R0, R2, R3", {.stall = 4}},
                                   {"FADD R4, R0, R2", {.stall = 1}}};
  for (const int latency : {1, 2, 4, 5, 64}) {
    const arch::Gpu gpu = gpuWith({"sm.register_banks=0", "pipe.fp32.shares_multiplier=false",
                                   "pipe.fp32.latency=" + std::to_string(latency)});
    CHECK(cyclesPerRound(chain, {0, 1, 2}, gpu) == 2 * latency + 1);
  }
  CHECK(cyclesPerRound(chain, {0, 1, 2}, gpuWith({"pipe.integer.latency=64"})) == 9);
}

TEST_CASE("A consumer that was far enough behind waits once the latency has grown") {
  const std::vector<Line> lines = {
      {"DFMA R0, R2, R4, R6", {.stall = 10}}, {"NOP", {.stall = 10}}, {"MOV R8, R0", {.stall = 2}}};
  CHECK(cyclesPerRound(lines, {0, 1, 2}, gpuWith({"pipe.fp64.latency=12"})) == 22);
  CHECK(cyclesPerRound(lines, {0, 1, 2}, gpuWith({"pipe.fp64.latency=100"})) == 102);
}

TEST_CASE("A latency also holds across a taken branch") {
  const arch::Gpu gpu = gpuWith({"pipe.fp32.latency=64", "sm.branch_latency=0"});
  const std::vector<Line> loop = {{"FFMA R0, R0, R2, R3", {.stall = 1}}, {"@P0 BRA 0x0", {.stall = 5}}};
  CHECK(cyclesPerRound(loop, {0, 1}, gpu) == 64);
  const std::vector<Line> skip = {{"FFMA R0, R1, R2, R3", {.stall = 1}},
                                  {"@P0 BRA 0x30", {.stall = 5}},
                                  {"MOV R5, R0", {.stall = 2}},
                                  {"MOV R4, R0", {.stall = 2}}};
  CHECK(cyclesPerRound(skip, {0, 1, 3}, gpu) == 66);
}

TEST_CASE("Real code keeps its stall counts where only a pipe that it does not use has changed") {
  const arch::Gpu usual = gpuWith(), changed = gpuWith({"tensor.int4_rate=1"});
  size_t compared = 0;
  for (const traces::Launch& launch : traces::openCapture("validation/corpus/kinds").launches) {
    const auto program = launch.open().program;
    const sim::Code before = sim::decode(*program, usual, true), after = sim::decode(*program, changed, true);
    CHECK(std::ranges::equal(before.ops, after.ops, {}, &sim::Op::stall, &sim::Op::stall));
    compared += before.ops.size();
  }
  CHECK(compared > 1000);
}

TEST_CASE("A captured kernel's time follows its pipe's latency") {
  const traces::Trace trace = traces::openCapture("validation/corpus/kinds").launches.at(14).open();
  const auto cycles = [&](const char* latency) {
    return cyclesOf(gpuWith({std::string("pipe.fp32.latency=") + latency}), trace);
  };
  CHECK(cycles("64") > 1.2 * static_cast<double>(cycles("4")));
}
