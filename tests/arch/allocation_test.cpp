#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include <warpsim/arch/staircase.hpp>

#include "support/catch.hpp"
#include "support/prerequisites.hpp"

using namespace warpsim;
using namespace warpsim::arch;

namespace {

uint32_t blocksOn(const std::string& gpu, const Shape& shape) {
  return capacityFor(loadGpu(gpu), shape).blocksPerSm;
}

using Row = std::map<std::string, std::string>;

/// Only the last column has quoted commas, and it is not used.
std::vector<Row> rowsOf(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::vector<std::string> keys;
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string> cells;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, ',');) cells.push_back(cell);
    if (keys.empty()) {
      keys = cells;
      continue;
    }
    Row& row = rows.emplace_back();
    for (size_t i = 0; i < keys.size() && i < cells.size(); ++i) {
      if (!cells[i].empty()) row[keys[i]] = cells[i];
    }
  }
  return rows;
}

}  // namespace

TEST_CASE("an element-wise kernel in blocks of one warp is bound by the block slots") {
  const Occupancy occupancy = calculateOccupancy(loadGpu("h100"), {.block = {32}, .registers = 16});
  CHECK(occupancy.limits == std::array<uint32_t, 5>{32, 64, 128, 32, 32});
  CHECK(occupancy.binding == std::vector{Limit::Blocks});
  CHECK(occupancy.theoreticalPct == 50);
}

TEST_CASE("1.x allocates registers to a block of an even number of warps") {
  CHECK(blocksOn("sm_13", {.block = {512}, .registers = 16}) == 2);
  CHECK(blocksOn("sm_13", {.block = {512}, .registers = 17}) == 1);
  const Capacity odd = capacityFor(loadGpu("8800gtx"), {.block = {96}, .registers = 16});
  CHECK(odd.blocksPerSm == 4);
  CHECK(odd.blockSlots == 4);
}

TEST_CASE("Fermi's unit doubles at some register counts, and its profiler has a rule of its own") {
  const Gpu gpu = loadGpu("gtx470");
  const Shape shape{.block = {160}, .registers = 21};
  CHECK(calculateOccupancy(gpu, shape).registersPerBlock == 5 * 768);
  CHECK(calculateOccupancy(gpu, shape).theoreticalPct == Approx(83.33).margin(0.01));
  CHECK(printedTheoreticalPct(gpu, shape, gpu.counter) == Approx(72.92).margin(0.01));
}

TEST_CASE("what a warp holds and what its block holds are counted apart") {
  const Capacity capacity = capacityFor(
      loadGpu("h100"), {.block = {704}, .registers = 40, .staticShared = 40000, .carveout = 200'000});
  CHECK(capacity.blocksPerSm == 2);
  CHECK(capacity.warpSlots == 48);
  CHECK(capacity.blockSlots == 4);
  CHECK(capacity.carveoutBytes == 196 * 1024);
}

TEST_CASE("a wave holds whole clusters in each GPC") {
  Gpu gpu = loadGpu("sm_90");
  setParameter(gpu, "chip.sms", "20");
  setParameter(gpu, "chip.gpcs", "2");
  CHECK(calculateOccupancy(gpu, {.grid = {64}, .block = {1024}, .cluster = {8}, .registers = 64})
            .blocksPerWave == 16);
}

TEST_CASE("an impossible launch says which limit it breaks") {
  const auto [gpu, shape, limit] = GENERATE(table<std::string, Shape, std::string>({
      {"8800gtx", {.block = {32, 32}}, "block.max_threads"},
      {"h100", {.block = {1 << 30, 1 << 30, 16}}, "block.max_threads"},
      {"h100", {.block = {0}}, "may be 0"},
      {"gtx480", {.registers = 64}, "thread.max_registers"},
      {"h100", {.block = {1024}, .registers = 65}, "block.max_registers"},
      {"gtx980", {.dynamicShared = 49153}, "block.max_shared_bytes"},
      {"h100", {.dynamicShared = 227 * 1024 + 1}, "limit of 232448 per block (sm.shared_bytes)"},
      {"rtx5090", {.barriers = 25}, "sm.barriers"},
      {"a100", {.grid = {2}, .cluster = {2}}, "cluster.max_blocks"},
      {"h100", {.grid = {3}, .cluster = {2}}, "whole number of clusters"},
      {"h100", {.grid = {265}, .block = {1024}, .cooperative = true}, "the chip holds 264"},
  }));
  CHECK_THROWS_WITH(blocksOn(gpu, shape), containsText(limit));
}

TEST_CASE("the smallest gain lifts every limit that binds") {
  const Gpu gpu = loadGpu("h100");
  CHECK(smallestGains(gpu, {.block = {256}, .registers = 42}).at(0).change == "2 fewer registers");
  CHECK(smallestGains(gpu, {.block = {256}, .registers = 41, .staticShared = 40000}).at(0).change ==
        "1 fewer register and 2112 fewer bytes of shared memory");
  CHECK(smallestGains(gpu, {.block = {256}, .staticShared = 9000, .carveout = 32768}).at(0).change ==
        "a carve-out of 65536 bytes");
  CHECK(smallestGains(gpu, {.block = {32}}).at(0).change == "blocks of 64 threads");
  CHECK(smallestGains(gpu, {.block = {256}}).empty());
}

TEST_CASE("staircases and gains agree with the calculator on every GPU") {
  std::mt19937 random(3);
  const auto below = [&](uint32_t bound) { return static_cast<uint32_t>(random() % bound); };
  for (const Gpu& gpu : shippedGpus()) {
    Shape shape{.block = {1 + below(256)}, .registers = 1 + below(32), .dynamicShared = below(8000)};
    if (below(2) == 0) shape.carveout = below(gpu.sm.sharedBytes);
    CAPTURE(gpu.name, shape.block.x, shape.registers, shape.dynamicShared);
    for (const Gain& gain : smallestGains(gpu, shape))
      CHECK(gain.occupancy.warpsPerSm > calculateOccupancy(gpu, shape).warpsPerSm);
    for (const StairAxis axis : {StairAxis::Threads, StairAxis::Registers, StairAxis::SharedBytes}) {
      for (const Stair& stair : staircase(gpu, shape, axis)) {
        Shape at = shape;
        for (const uint32_t value :
             {stair.first, stair.first + below(stair.last - stair.first + 1), stair.last}) {
          *std::array{&at.block.x, &at.registers, &at.dynamicShared}[static_cast<size_t>(axis)] = value;
          REQUIRE(calculateOccupancy(gpu, at).warpsPerSm == stair.warpsPerSm);
        }
      }
    }
  }
}

TEST_CASE("the limits equal those that NVIDIA's tools printed in public reports") {
  const auto reports = externalData("public_reports.csv");
  if (!reports) return;
  const std::filesystem::path& path = *reports;
  std::set<std::string> disagreements;
  int compared = 0;
  for (const Row& row : rowsOf(path)) {
    if (!row.contains("cc") || !row.contains("regs") || !row.contains("block")) continue;
    const auto count = [&](const char* key) {
      return row.contains(key) ? static_cast<uint32_t>(std::stoul(row.at(key))) : 0;
    };
    Gpu gpu = loadGpu(row.at("cc"));
    Shape shape{.block = {count("block")},
                .registers = count("regs"),
                .staticShared = count("smem_static"),
                .dynamicShared = count("smem_dynamic")};
    if (row.contains("smem_config")) shape.carveout = count("smem_config");
    const Occupancy occupancy = calculateOccupancy(gpu, shape);
    const auto compare = [&](const char* key, double ours) {
      if (!row.contains(key)) return;
      ++compared;
      if (std::abs(std::stod(row.at(key)) - ours) > 0.01) disagreements.insert(row.at("id") + " " + key);
    };
    compare("limit_blocks", occupancy.limit(Limit::Blocks));
    compare("limit_warps", occupancy.limit(Limit::Warps));
    compare("limit_regs", occupancy.limit(Limit::Registers));
    compare("limit_smem", occupancy.limit(Limit::SharedMemory));
    compare("theoretical_pct", occupancy.theoreticalPct);
    shape.carveout.reset();
    if (gpu.sm.driverFitsCarveout)
      compare("smem_config", calculateOccupancy(gpu, shape).capacity.carveoutBytes);

    // Older Nsight Compute divides the SM's largest carve-out, and the spreadsheet assumes partitioned
    // caching on 5.2.
    shape.carveout = gpu.sm.sharedBytes;
    if (disagreements.contains(row.at("id") + " limit_smem"))
      CHECK(calculateOccupancy(gpu, shape).limit(Limit::SharedMemory) == count("limit_smem"));
    gpu.sm.partitionedCaching = true;
    if (disagreements.contains(row.at("id") + " limit_regs"))
      CHECK(calculateOccupancy(gpu, shape).limit(Limit::Registers) == count("limit_regs"));
  }
  CHECK(compared == 92);
  CHECK(disagreements ==
        std::set<std::string>{"c08 limit_regs", "c28 limit_smem", "c32 limit_smem", "c36 limit_smem"});
}

TEST_CASE("the carve-out is the one that an H100's driver chose") {
  const Gpu gpu = loadGpu("h100");
  const std::vector<Row> rows = rowsOf("tests/arch/data/h100_carveouts.csv");
  const auto agreeing = std::ranges::count_if(rows, [&](const Row& row) {
    const auto count = [&](const char* key) { return static_cast<uint32_t>(std::stoul(row.at(key))); };
    const Shape shape{.block = {count("threads")},
                      .registers = count("registers"),
                      .dynamicShared = count("dynamic_shared"),
                      .barriers = count("barriers")};
    return capacityFor(gpu, shape).carveoutBytes == count("carveout");
  });
  CHECK(rows.size() == 210);
  CHECK(agreeing >= 208);
}
