// What must not depend on how the engine goes about a replay: on its threads, its windows and its profile.
#include <warpsim/sim/device.hpp>
#include <warpsim/traces/format/capture_folder.hpp>

#include <numeric>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;

namespace {

/// Streams, scattered accesses, atomic operations, barriers, copies, clusters and spins on global memory.
std::vector<traces::Trace> samples() {
  std::vector<traces::Trace> traces;
  const traces::Capture kinds = traces::openCapture("validation/corpus/kinds");
  for (const size_t launch : {1, 2, 11, 13}) traces.push_back(kinds.launches.at(launch).open());
  const traces::Capture hopper = traces::openCapture("validation/corpus/hopper");
  for (const size_t launch : {1, 4, 6, 7}) traces.push_back(hopper.launches.at(launch).open());
  return traces;
}

auto figuresOf(const sim::Result& result) {
  const sim::MemoryTraffic& traffic = result.traffic;
  return std::tuple(result.startCycle, result.elapsedCycles, result.sms, result.stalls, traffic.l1LoadHits,
                    traffic.l2ReadHits, traffic.dramReadBytes, traffic.dramWriteBytes, result.utilisation.l2,
                    result.notes);
}

struct EventHash : sim::Observer {
  void observe(std::span<const sim::Event> events) override {
    for (const sim::Event& event : events)
      hash = hash * 1000003 + static_cast<uint64_t>(event.cycle) + event.block * 7 + event.warp;
  }
  uint64_t hash = 0;
};

}  // namespace

TEST_CASE("A replay gives the same result and the same events on any number of threads") {
  const arch::Gpu gpu = gpuWith();
  for (const traces::Trace& trace : samples()) {
    EventHash alone;
    const sim::Result expected = sim::replay(gpu, trace, {.observers = {&alone}});
    for (const unsigned jobs : {2, 5}) {
      EventHash shared;
      CHECK((figuresOf(sim::replay(gpu, trace, {.observers = {&shared}, .jobs = jobs})) ==
             figuresOf(expected)));
      CHECK(shared.hash == alone.hash);
    }
  }
}

TEST_CASE("A set of launches gives the same results on any number of threads") {
  const std::vector<traces::Trace> traces = samples();
  const std::vector<sim::DeviceLaunch> set = {
      {traces[0]}, {traces[5]}, {.trace = traces[3], .priority = -1}, {.trace = traces[7], .after = {0}}};
  const auto alone = sim::replayTogether(gpuWith(), set),
             shared = sim::replayTogether(gpuWith(), set, {.jobs = 3});
  for (size_t launch = 0; launch < set.size(); ++launch)
    CHECK((figuresOf(alone[launch]) == figuresOf(shared[launch])));
}

TEST_CASE("Halving the window changes a launch's time by less than 2%") {
  const arch::Gpu gpu = gpuWith();
  for (const traces::Trace& trace : samples()) {
    CHECK(sim::replay(gpu, trace, {.window = 96}).durationNs ==
          Approx(sim::replay(gpu, trace).durationNs).epsilon(0.02));
  }
}

TEST_CASE("A profile changes no time, and its instructions add up to the launch's stalls") {
  const arch::Gpu gpu = gpuWith();
  for (const traces::Trace& trace : samples()) {
    const sim::Result profiled = sim::replay(gpu, trace, {.profileInstructions = true});
    CHECK((figuresOf(profiled) == figuresOf(sim::replay(gpu, trace))));
    sim::StallCycles sums{};
    for (const sim::InstructionProfile& instruction : profiled.instructions)
      std::ranges::transform(sums, instruction.stalls, sums.begin(), std::plus());
    CHECK(sums == profiled.stalls);
  }
}

TEST_CASE("A wait is charged to the instruction that it waits for too") {
  const std::vector<Line> lines = {{"LDG.E R0, [R2.64]", {.writeBarrier = 0}},
                                   {"MUFU.EX2 R4, R5", {.writeBarrier = 1}},
                                   {"FADD R6, R0, R4", {.waitMask = 3}}};
  const auto trace =
      kernelOf({.block = {32}}, lines, [](Script& warp) { warp.run(0).global(4096).run(1).run(2); });
  const auto profile = sim::replay(gpuWith(), trace, {.profileInstructions = true}).instructions;
  const uint64_t waited = profile[2].stalls[static_cast<size_t>(sim::Stall::LongScoreboard)];
  CHECK(waited > 400);
  CHECK(profile[0].awaitedCycles == waited);
  CHECK(profile[1].awaitedCycles == 0);
}

TEST_CASE("Each instruction's wait for its pipe is told from its being passed over") {
  const std::vector<Line> lines = {{"MUFU.EX2 R4, R5"}, {"NOP"}};
  const auto trace =
      kernelOf({.block = {1024}}, lines, [](Script& warp) { warp.run(warp.warp < 16 ? 0 : 1, 200); });
  const auto profile = sim::replay(gpuWith(), trace, {.profileInstructions = true}).instructions;
  const auto at = [&](size_t instruction, sim::Stall reason) {
    return profile[instruction].stalls[static_cast<size_t>(reason)];
  };
  CHECK(at(0, sim::Stall::MathPipeThrottle) > 2 * at(0, sim::Stall::NotSelected));
  CHECK(at(1, sim::Stall::MathPipeThrottle) == 0);
  CHECK(at(1, sim::Stall::NotSelected) > 0);
}

TEST_CASE("L2 has the ways, the lines and the partitions that its parameters say") {
  // Every SM reads the same 768 KiB twice, through an L2 of 1 MiB.
  const traces::Trace trace = described(
      "{grid: 4, block: 256, body: [{loop: 2, body: [{loop: 192, body: [{load: 'a[j * 256 + thread]', bytes: "
      "16}, fp32: 1]}]}]}");
  const auto missedShare = [&](std::vector<std::string> settings) {
    settings.insert(settings.begin(), {"chip.sms=4", "chip.gpcs=4", "chip.sms_per_tpc=1", "dram.channels=4",
                                       "l2.bytes=1M", "l1.bytes=0"});
    return static_cast<double>(sim::replay(gpuWith(settings), trace).traffic.dramReadBytes) / (768 << 10);
  };
  CHECK(missedShare({"l2.partitions=1"}) == Approx(1).epsilon(0.01));
  for (const char* line : {"32", "64", "256"})
    CHECK(missedShare({"l2.partitions=1", std::string("l2.line_bytes=") + line}) == Approx(1).epsilon(0.01));
  CHECK(missedShare({"l2.partitions=1", "l2.ways=1"}) > 1.05);
  CHECK(missedShare({"l2.partitions=2", "l2.usable_share=0.5"}) > 1.7);
  CHECK(missedShare({"l2.partitions=4", "l2.usable_share=0.25"}) > 1.7);
  CHECK(missedShare({"l2.partitions=4", "l2.usable_share=1"}) < 1.3);
}
