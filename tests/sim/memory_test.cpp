#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;

namespace {

constexpr uint64_t kArray = uint64_t{1} << 32;
const Line kLoad{"LDG.E R0, [R2.64]", {.writeBarrier = 0, .waitMask = 1}};

sim::MemoryTraffic oneLoad(const arch::Gpu& gpu, uint64_t offset, int64_t laneStride) {
  return sim::replay(gpu, kernelOf({.block = {32}}, {kLoad},
                                   [&](Script& warp) { warp.run(0).global(kArray + offset, laneStride); }))
      .traffic;
}

/// Each warp accesses `lines` lines of its own.
traces::Trace streaming(const Line& line, uint32_t blocks, uint32_t lines) {
  return kernelOf({.grid = {blocks}, .block = {256}}, {line, {"EXIT"}}, [&](Script& warp) {
    for (uint64_t i = 0; i < lines; ++i)
      warp.run(0).global(kArray + 128 * ((warp.block * lines + i) * 8 + warp.warp));
    warp.run(1);
  });
}

}  // namespace

TEST_CASE("lanes are coalesced into sectors by the GPU's rule") {
  const arch::Gpu modern = gpuWith();
  CHECK(oneLoad(modern, 0, 4).l1LoadSectors == 4);
  CHECK(oneLoad(modern, 4, 4).l1LoadSectors == 5);
  CHECK(oneLoad(modern, 0, 0).l1LoadSectors == 1);
  CHECK(oneLoad(modern, 124, -4).l1LoadSectors == 4);
  CHECK(oneLoad(modern, 0, 128).l1LoadSectors == 32);
  CHECK(oneLoad(gpuWith({"l1.coalescing=half_warp"}), 0, 0).l1LoadSectors == 2);
  const arch::Gpu strict = gpuWith({"l1.coalescing=strict_half_warp"});
  CHECK(oneLoad(strict, 0, 4).l1LoadSectors == 4);
  CHECK(oneLoad(strict, 4, 4).l1LoadSectors == 32);
}

TEST_CASE("lanes in one bank take turns, unless they are at one word") {
  const auto conflicts = [](int64_t laneStride, const std::string& banks) {
    const auto trace = kernelOf({.block = {32}}, {{"LDS R0, [R1]"}},
                                [&](Script& warp) { warp.run(0).shared(0, laneStride); });
    return sim::replay(gpuWith({"shared.banks=" + banks}), trace).traffic.sharedConflicts;
  };
  CHECK(conflicts(4, "32") == 0);
  CHECK(conflicts(0, "32") == 0);
  CHECK(conflicts(8, "32") == 1);
  CHECK(conflicts(128, "32") == 31);
  CHECK(conflicts(132, "32") == 0);
  CHECK(conflicts(64, "16") == 30);
}

TEST_CASE("a line that was read hits in L1 at L1's latency") {
  const arch::Gpu gpu = gpuWith({"l1.latency=40"});
  const auto chase = [](uint32_t loads) {
    return kernelOf({.block = {32}}, {kLoad}, [&](Script& warp) {
      for (uint32_t i = 0; i < loads; ++i) warp.run(0).global(kArray);
    });
  };
  CHECK(cyclesOf(gpu, chase(200)) - cyclesOf(gpu, chase(100)) == 100 * 40);
  const sim::MemoryTraffic traffic = sim::replay(gpu, chase(100)).traffic;
  CHECK(traffic.l1LoadHits == 99 * 4);
  CHECK(traffic.dramReadBytes == 128);
}

TEST_CASE("L1 hits take a cycle for each word of their fullest bank, or for each four lines") {
  const auto cyclesEach = [](uint64_t offset, int64_t laneStride) {
    const auto cycles = [&](uint32_t loads) {
      return cyclesOf(gpuWith(), kernelOf({.block = {256}}, {{"LDG.E R0, [R2.64]"}}, [&](Script& warp) {
                        for (uint32_t i = 0; i < loads; ++i) warp.run(0).global(kArray + offset, laneStride);
                      }));
    };
    return static_cast<double>(cycles(1000) - cycles(500)) / 500 / 8;
  };
  CHECK(cyclesEach(4, 4) == Approx(1).epsilon(0.02));
  CHECK(cyclesEach(0, 12) == Approx(1).epsilon(0.02));
  CHECK(cyclesEach(0, 8) == Approx(2).epsilon(0.02));
  CHECK(cyclesEach(0, 36) == Approx(3).epsilon(0.02));
  CHECK(cyclesEach(0, 128) == Approx(32).epsilon(0.02));
}

TEST_CASE("streaming reads follow DRAM's clock") {
  const auto trace = streaming({"LDG.E R0, [R2.64]"}, 2048, 16);
  const arch::Gpu slow = gpuWith({"clock.dram_mhz=1000"});
  const sim::Result result = sim::replay(slow, trace);
  CHECK(result.traffic.dramReadBytes == 32 << 20);
  CHECK(result.utilisation.dram == Approx(slow.timing.memory.dramReadEfficiency).epsilon(0.06));
  CHECK(sim::replay(gpuWith({"clock.dram_mhz=500"}), trace).durationNs ==
        Approx(2 * result.durationNs).epsilon(0.06));
  CHECK(sim::replay(gpuWith({"clock.dram_mhz=1000", "clock.sm_mhz=1500"}), trace).durationNs ==
        Approx(result.durationNs).epsilon(0.06));
}

TEST_CASE("L2 can be carried to the next launch, where its own clock sets the pace") {
  const auto trace = streaming(kLoad, 132, 16);
  const auto second = [&](const arch::Gpu& gpu) {
    const sim::Options options{.l2 = sim::makeL2Contents(gpu)};
    CHECK(sim::replay(gpu, trace, options).traffic.l2ReadHits == 0);
    return sim::replay(gpu, trace, options);
  };
  const sim::Result warm = second(gpuWith());
  CHECK(warm.traffic.dramReadBytes == 0);
  CHECK(second(gpuWith({"clock.l2_mhz=800"})).elapsedCycles > warm.elapsedCycles + 3000);
}

TEST_CASE("exited warps drain while the store queue is full") {
  const auto trace = streaming({"STG.E [R2.64], R0"}, 4096, 4);
  const auto drain = [&](const std::vector<std::string>& settings) {
    return stallsOf(sim::replay(gpuWith(settings), trace), sim::Stall::Drain);
  };
  CHECK(drain({}) > 5 * drain({"l1.store_queue_sectors=100000"}));
}

TEST_CASE("a launch lasts until L2 has done its atomic operations, one after another at one address") {
  const arch::Gpu gpu = gpuWith({"l2.atomic_interval=4", "clock.l2_mhz=1980", "clock.sm_mhz=1980"});
  const auto trace = kernelOf({.grid = {132}, .block = {256}}, {{"RED.E.ADD [R2.64], R0"}},
                              [](Script& warp) { warp.run(0).global(kArray, 0); });
  CHECK(static_cast<double>(cyclesOf(gpu, trace)) == Approx(132 * 256 * 4).epsilon(0.02));
}

TEST_CASE("warps leave while L2's queue has room for their atomic operations") {
  const auto trace = kernelOf({.grid = {132 * 24}, .block = {256}}, {{"RED.E.ADD [R2.64], R0"}},
                              [](Script& warp) { warp.run(0).global(kArray, 0); });
  const auto drain = [&](const std::string& places) {
    return stallsOf(sim::replay(gpuWith({"l2.queued_atomics=" + places}), trace), sim::Stall::Drain);
  };
  CHECK(drain("100") > 20 * drain("1000000"));
}

TEST_CASE("additions in floating point wait only for those on their sector") {
  const auto cycles = [](const std::string& opcode, uint64_t sectors) {
    const auto trace =
        kernelOf({.grid = {2000}, .block = {256}}, {{opcode + " [R2.64], R0"}},
                 [&](Script& warp) { warp.run(0).global(kArray + warp.warp % sectors * 32, 0, 1); });
    return static_cast<double>(cyclesOf(gpuWith(), trace));
  };
  CHECK(cycles("RED.E.ADD.F32", 1) > 2 * cycles("RED.E.ADD", 1));
  CHECK(cycles("RED.E.ADD.F32", 4) == Approx(cycles("RED.E.ADD", 4)).epsilon(0.05));
}

TEST_CASE("a load that follows atomic operations waits behind them") {
  const auto trace = kernelOf({.grid = {4096}, .block = {256}},
                              {kLoad, {"RED.E.ADD.F32 [R2.64], R0", {.waitMask = 1}}}, [](Script& warp) {
                                warp.run(0).global(kArray + 128 * (warp.block * 8 + warp.warp));
                                warp.run(1).global(2 * kArray, 0, 1);
                              });
  const sim::Result result = sim::replay(gpuWith({"l2.queued_atomics=1000000"}), trace);
  CHECK(stallsOf(result, sim::Stall::LongScoreboard) > 10'000 * 4096 * 8);
}

TEST_CASE("stores to the fields of a structure reach L2 once, unless they are strong or far apart") {
  const auto sectors = [](const std::string& opcode, const std::string& lines) {
    const auto trace = kernelOf({.block = {32}}, {{opcode + " [R2.64], R0"}}, [](Script& warp) {
      for (uint64_t field = 0; field < 3; ++field) warp.run(0).global(kArray + 4 * field, 12);
    });
    return sim::replay(gpuWith({"l1.combined_lines=" + lines}), trace).traffic.l2WriteSectors;
  };
  CHECK(sectors("STG.E", "12") == 12);
  CHECK(sectors("STG.E", "11") == 36);
  CHECK(sectors("STG.E", "0") == 36);
  CHECK(sectors("STG.E.STRONG.GPU", "12") == 36);
}

TEST_CASE("a store of less than a whole line takes the SM's port for a mask as well") {
  const auto cyclesPerLine = [](int64_t laneStride, uint32_t lines) {
    const auto cycles = [&](uint64_t stores) {
      return static_cast<double>(sim::replay(gpuWith(), kernelOf({.block = {32}}, {{"STG.E [R2.64], R0"}},
                                                                 [&](Script& warp) {
                                                                   for (uint64_t i = 0; i < stores; ++i)
                                                                     warp.run(0).global(kArray + 4096 * i,
                                                                                        laneStride);
                                                                 }))
                                     .elapsedCycles);
    };
    return (cycles(600) - cycles(200)) / 400 / lines;
  };
  CHECK(cyclesPerLine(32, 8) == Approx(5).epsilon(0.02));
  CHECK(cyclesPerLine(64, 16) == Approx(3).epsilon(0.02));
  CHECK(cyclesPerLine(128, 32) == Approx(2).epsilon(0.02));
}

TEST_CASE("lines that hit in L1 take few places from the misses in flight") {
  // Each lane walks along a line of its own, so seven loads of eight hit.
  const auto cycles = [](const std::string& pending) {
    const auto trace = kernelOf({.block = {256}}, {{"LDG.E R0, [R2.64]"}}, [](Script& warp) {
      for (uint64_t i = 0; i < 256; ++i)
        warp.run(0).global(kArray + (uint64_t{warp.warp} << 20) + 4 * i, 1024);
    });
    return static_cast<double>(sim::replay(gpuWith({"l1.pending_lines=" + pending}), trace).elapsedCycles);
  };
  CHECK(cycles("771") < 1.1 * cycles("1900"));
}

TEST_CASE("on Fermi, greedy-then-oldest keeps a warp's lines in L1, and round-robin does not") {
  const traces::Trace rows = described(
      "{grid: 180, block: 256, registers: 16, body: [{loop: 32, body: [{load: 'in[id * 32 + i]'}, fp32: "
      "2]}]}");
  const auto under = [&](const std::string& policy) {
    return sim::replay(gpuWith({"sm.policy=" + policy}, "gtx480"), rows);
  };
  const sim::Result greedy = under("gto"), inTurn = under("lrr");
  CHECK(greedy.traffic.l1LoadHits > 10 * inTurn.traffic.l1LoadHits);
  CHECK(inTurn.durationNs > 1.5 * greedy.durationNs);
}

TEST_CASE("a spill without a recorded address goes to its offset in local memory") {
  const std::vector<Line> lines = {{"STL.64 [R1+0x8], R2"}, {"LDL R0, [R1+0xc]"}, {"LDL R0, [R1]"}};
  const auto trace = kernelOf({.block = {32}}, lines, [](Script& warp) { warp.run(0).run(1).run(2); });
  const sim::MemoryTraffic traffic = sim::replay(gpuWith(), trace).traffic;
  CHECK(traffic.l2WriteSectors == 8);
  CHECK(traffic.l1LoadSectors == 8);
  CHECK(traffic.l1LoadHits == 4);
}

TEST_CASE("writes take turns with reads at L2's slices") {
  const arch::Gpu gpu = gpuWith({"l2.slices=2", "l2.partitions=1"});
  const Line store{"STG.E [R2.64], R0"};
  const auto cycles = [&](bool stores) {
    const auto trace = kernelOf({.grid = {1000}, .block = {256}}, {kLoad, store, kLoad}, [&](Script& warp) {
      const uint64_t line = kArray + 128 * (warp.block * 8 + warp.warp);
      if (stores) warp.run(1).global(2 * line);
      warp.run(0).global(line).run(2).global(line);
    });
    return static_cast<double>(cyclesOf(gpu, trace));
  };
  CHECK(cycles(true) > 1.7 * cycles(false));
}

TEST_CASE("a warp does not get the operands that the one before it in its slot left unused") {
  const auto trace = kernelOf({.grid = {2}, .block = {32}}, {kLoad}, [](Script& warp) {
    warp.run(0);
    if (warp.block == 0) warp.global(kArray).global(kArray + 128);
  });
  const arch::Gpu oneSlot = gpuWith({"chip.sms=1", "chip.gpcs=1", "sm.max_warps=1", "sm.schedulers=1"});
  CHECK(sim::replay(oneSlot, trace).traffic.l1LoadSectors == 4);
}

TEST_CASE("sectors that are written in part are completed from DRAM once L2 holds too many") {
  const auto readBytes = [](uint32_t blocks) {
    const auto trace = kernelOf({.grid = {blocks}, .block = {32}}, {{"STG.E [R2.64], R0"}},
                                [](Script& warp) { warp.run(0).global(kArray + 4096 * warp.block, 128); });
    return static_cast<double>(sim::replay(gpuWith(), trace).traffic.dramReadBytes);
  };
  CHECK(readBytes(1024) == 0);
  CHECK(readBytes(4096) == Approx((4096 * 32 - 45'000) * 32).epsilon(0.02));
}

TEST_CASE("random reads of a small table take about as long as bringing it in") {
  constexpr uint64_t kLines = 1 << 15;
  const auto trace = kernelOf({.grid = {1056}, .block = {256}}, {kLoad, {"EXIT"}}, [](Script& warp) {
    const uint64_t first = (warp.block * 8 + warp.warp) * 7919 % (kLines / 32);
    warp.run(0).global(kArray + 128 * first, 128 * (kLines / 32));
    warp.run(1);
  });
  const sim::Result result = sim::replay(gpuWith(), trace);
  CHECK(result.traffic.dramReadBytes == kLines * 64);
  CHECK(cyclesOf(gpuWith(), trace) < 10'000);
}
