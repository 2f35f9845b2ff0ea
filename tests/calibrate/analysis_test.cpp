// The analysis on made-up GPUs whose answers are known, above all those that the H100 does not give.
#include <fmt/ranges.h>

#include <algorithm>

#include <warpsim/calibrate/calibration.hpp>

#include "support/catch.hpp"

using namespace warpsim::calibrate;

namespace {

const std::string kDevice = R"({"probe":"device","format":1,"name":"Made-up GPU","architecture":90,"sms":8,)"
                            R"("l2_bytes":4194304,"bus_bits":256,"dram_mhz":1000,"sm_mhz":2000})"
                            "\n";

ProbedValue findingOf(const std::string& key, const std::string& lines) {
  const Calibration calibration = calibrationOf(Measurements(kDevice + lines, "made-up"));
  for (const ProbedValue& finding : calibration.findings.all())
    if (finding.key == key) return finding;
  FAIL("nothing probes " << key);
  return {};
}

std::string valueOf(const std::string& key, const std::string& lines) { return findingOf(key, lines).value; }

struct Block {
  int sm, start, end;
};

std::string timeline(std::string_view probe, const std::vector<Block>& blocks) {
  std::vector<int> sms, starts, ends;
  for (const Block& block : blocks)
    sms.push_back(block.sm), starts.push_back(block.start), ends.push_back(block.end);
  return fmt::format(R"({{"probe":"{}","long_warps":1,"blocks_per_sm":1,"sm":{},"start":{},"end":{}}})"
                     "\n",
                     probe, sms, starts, ends);
}

/// SM 0 runs blocks back to back. SM 1 starts one `delay` after each of their ends, and ends none.
std::vector<Block> neighbours(int delay, int blocksOnSm1) {
  std::vector<Block> blocks;
  for (int i = 0; i < 30; ++i) {
    blocks.push_back({0, i * 10000, i * 10000 + 9700});
    for (int n = 0; n < blocksOnSm1; ++n) blocks.push_back({1, i * 10000 + 9700 + delay, 900000});
  }
  return blocks;
}

std::string walk(std::string_view probe, const std::vector<int>& cycles) {
  return fmt::format(R"({{"probe":"{}","cycles":{}}})"
                     "\n",
                     probe, cycles);
}

std::string race(int oldestEnd, int youngestEnd, int firstEndInBlock = 25) {
  const std::vector<int> ends = {oldestEnd, 50, 50, youngestEnd, 200, 200, 200, 200};
  return fmt::format(R"({{"probe":"policy","chains":1,"meeting":"never","block":128,"end":{}}})"
                     "\n"
                     R"({{"probe":"policy_in_block","chains":1,"meeting":"never","end":[{},100]}})",
                     ends, firstEndInBlock);
}

}  // namespace

TEST_CASE("The refill rule follows from what precedes each start") {
  CHECK(valueOf("dispatch.refill", timeline("release_slots", neighbours(300, 0))) == "sm");
  CHECK(valueOf("dispatch.refill", timeline("release_slots", neighbours(300, 1))) == "tpc");
  CHECK(valueOf("dispatch.refill", timeline("release_slots", neighbours(5000, 2))) == "eager");
}

TEST_CASE("More resident blocks than fit mean that warps free their own slots") {
  const auto both = [](int blocksOnSm1) {
    return timeline("release_slots", neighbours(300, blocksOnSm1)) +
           timeline("release_registers", neighbours(300, blocksOnSm1));
  };
  CHECK(valueOf("dispatch.release", both(0)) == "block");
  CHECK(valueOf("dispatch.release", both(1)) == "warp");

  const ProbedValue mixed =
      findingOf("dispatch.release", timeline("release_slots", neighbours(300, 1)) +
                                        timeline("release_registers", neighbours(300, 0)));
  CHECK(mixed.value.empty());
  CHECK(mixed.note == "slots and registers follow different rules");
}

TEST_CASE("SMs that share clusters form a GPC, and a lone TPC joins the one whose share of blocks it has") {
  const auto chip = [](int blocksOfLoneSm) {
    return fmt::format(
        R"({{"probe":"clusters","size":3,"sm":[0,2,4, 1,3,5, 1,3,7]}})"
        "\n"
        R"({{"probe":"preference","block":32,"blocks_of_sm":[400,300,400,300,400,300,{},300]}})",
        blocksOfLoneSm);
  };
  CHECK(valueOf("chip.gpcs", chip(400)) == "2");
  CHECK(valueOf("chip.gpc_of_sm", chip(400)) == "[0, 1, 0, 1, 0, 1, 0, 1]");
  CHECK(valueOf("chip.gpc_of_sm", chip(305)) == "[0, 1, 0, 1, 0, 1, 1, 1]");
  CHECK(valueOf("chip.gpcs", R"({"probe":"clusters","size":2,"sm":[0,8]})").empty());
}

TEST_CASE("The policy is told by which blocks end first") {
  CHECK(valueOf("sm.policy", race(25, 100)) == "gto");
  CHECK(valueOf("sm.policy", race(25, 100, 95)) == "oldest_block");
  CHECK(valueOf("sm.policy", race(100, 25)) == "gty");
  CHECK(valueOf("sm.policy", race(98, 100)) == "lrr");
  CHECK(valueOf("sm.policy", race(75, 100)).empty());
}

TEST_CASE("Latencies are differences between levels, each in its own clock") {
  const std::string common = R"({"probe":"spin","grid":1,"launch":0})"
                             "\n"
                             R"({"probe":"counters","launch":0,"lts__cycles_elapsed.avg.per_second":1e9})"
                             "\n" +
                             walk("walk_l1", {50, 50, 900}) + walk("walk_l2_again", {240, 260});

  const std::string halves = common + walk("walk_atomic", {300, 310, 500, 510});
  CHECK(valueOf("l2.latency", halves) == "100");
  CHECK(valueOf("l2.partitions", halves) == "2");
  CHECK(valueOf("l2.far_latency", halves) == "100");

  const std::string whole = common + walk("walk_atomic", {300, 310, 320, 330});
  CHECK(valueOf("l2.partitions", whole) == "1");

  CHECK(valueOf("l2.partitions", common + walk("walk_atomic", {200, 300, 400, 500, 600})).empty());
}

TEST_CASE("The tail of DRAM's latencies gives the refresh, and the latency is without it") {
  constexpr int kLatency = 600, kRefresh = 400, kInterval = 4000;
  std::vector<int> times;
  for (int phase = 0; phase < kInterval; ++phase) times.push_back(kLatency + std::max(0, kRefresh - phase));
  const std::string walks =
      walk("walk_l2_again", {200}) + walk("walk_atomic", {300}) + walk("walk_dram", times);
  CHECK(std::stod(valueOf("dram.refresh_ns", walks)) == Approx(kRefresh / 2).epsilon(0.1));
  CHECK(std::stod(valueOf("dram.refresh_interval_ns", walks)) == Approx(kInterval / 2).epsilon(0.15));
  CHECK(std::stod(valueOf("dram.latency_ns", walks)) == Approx(200).epsilon(0.01));
}

TEST_CASE("Barrier times that lie on no line give no answer") {
  const auto barriers = [](int second) {
    std::string lines;
    for (const auto& [warps, cycles] : {std::pair{1, 22}, {8, second}, {32, 84}})
      lines += fmt::format(R"({{"probe":"synchronization","kind":"barrier","warps":{},"cycles":{}}})"
                           "\n",
                           warps, cycles);
    return lines;
  };
  CHECK(valueOf("sm.barrier_latency", barriers(36)) == "20");
  CHECK(valueOf("sm.barrier_per_warp", barriers(36)) == "2");
  CHECK(findingOf("sm.barrier_latency", barriers(300)).note == "the samples lie on no line");
}

TEST_CASE("A value outside its parameter's range keeps the documented one, and the file says so") {
  const Calibration calibration = calibrationOf(Measurements(
      kDevice + R"({"probe":"pipe","op":"FFMA","interval":0.1,"one_warp":1,"latency":5})", "made-up"));
  CHECK(calibration.inherits == "sm_90");
  CHECK(calibration.findings.gpu().timing.pipes[warpsim::arch::Pipe::Fp32].interval == 1);
  CHECK(calibration.findings.gpu().timing.pipes[warpsim::arch::Pipe::Fp32].latency == 5);
  CHECK_THAT(calibrationFileText(calibration), containsText("# pipe.fp32.interval is inherited"));
}
