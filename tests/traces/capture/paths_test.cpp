#include <fmt/format.h>

#include <array>
#include <deque>
#include <random>

#include <warpsim/traces/capture/walk/warp_event.hpp>

#include "support/catch.hpp"
#include "traces/capture/fixtures.hpp"

using namespace fixtures;
using warpsim::forEachBit;
using warpsim::traces::Operand;
using Path = std::vector<Issue>;
using Operands = std::vector<std::vector<uint64_t>>;

TEST_CASE("A loop without a memory access runs until its last lane leaves, and the lanes meet again") {
  const Sass sass{"BSSY B0, 4", "IADD3 R0, R0, 1, RZ", "@P0 BRA 1", "BSYNC B0", "EXIT"};
  const auto launch = build(sass, Records().jump(2, 0xff, 1).jump(2, 0x1, 1).exit(4));
  CHECK(pathOf(launch) == Path{{0, kAll},
                               {1, kAll},
                               {2, kAll},
                               {1, 0xff},
                               {2, 0xff},
                               {1, 1},
                               {2, 1},
                               {3, 1},
                               {3, 0xfe},
                               {3, ~0xffu},
                               {4, kAll}});
  CHECK(launch.info.approximations.empty());
}

TEST_CASE("Lanes that break out of an inner region meet the others at the outer one") {
  const Sass sass{"BSSY B0, 7", "BSSY B1, 5", "@P0 BREAK B1", "@P0 BRA 6",
                  "BSYNC B1",   "NOP",        "BSYNC B0",     "EXIT"};
  CHECK(pathOf(build(sass, Records().jump(3, 1, 6).exit(7))) ==
        Path{{0, kAll}, {1, kAll}, {2, kAll}, {3, kAll}, {4, ~1u}, {6, 1}, {5, ~1u}, {6, ~1u}, {7, kAll}});
}

TEST_CASE("Lanes that meet at a WARPSYNC issue it once more together") {
  CHECK(pathOf(build({"@P0 BRA 2", "NOP", "WARPSYNC.ALL", "EXIT"}, Records().jump(0, 1, 2).exit(3))) ==
        Path{{0, kAll}, {1, ~1u}, {2, ~1u}, {2, 1}, {2, kAll}, {3, kAll}});
}

TEST_CASE("An indirect call splits the warp by target, and each side returns") {
  const Sass sass{"BSSY B0, 3", "CALL.REL.NOINC R6 `(k)", "BSYNC B0",
                  "EXIT",       "RET.REL.NODEC R20 `(k)", "RET.REL.NODEC R20 `(k)"};
  Records records;
  records.listed(1, Event::Jump, 0b111, {64, 80, 64})
      .add(4, Event::Return, 0b101)
      .add(5, Event::Return, 0b010)
      .exit(3, 7);
  CHECK(pathOf(build(sass, records, {.block = {3}})) ==
        Path{{0, 7}, {1, 5}, {1, 2}, {5, 2}, {2, 2}, {4, 5}, {2, 5}, {3, 7}});
}

TEST_CASE("A branch with a modifier is reported by its stub") {
  const Sass sass{"@P0 BRA.U 2", "NOP", "EXIT"};
  CHECK(pathOf(build(sass, Records().jump(3, kAll, 2).exit(2))) == Path{{0, kAll}, {2, kAll}});
  CHECK(pathOf(build(sass, Records().exit(2))).size() == 3);
}

TEST_CASE("A uniform indirect branch goes where its probed register says") {
  CHECK(pathOf(build({"NOP", "BRXU UR4 -0x20", "EXIT", "EXIT"},
                     Records().add(1, Event::Register, kAll, 0x30).exit(3)))
            .back() == Issue{3, kAll});
}

TEST_CASE("An access that is predicated off still issues, with no lanes") {
  const Sass sass{"@P1 LDG.E R0, [R2.64]", "@P0 BRA 0", "EXIT"};
  const auto launch = build(sass, Records().jump(1, kAll, 0).add(0, Event::Global, 0b1010, 4096, -8).exit(2));
  CHECK(operandsOf(launch, 0, Operand::Address) == Operands{{}, {4096, 4088}});
}

TEST_CASE("Packed offsets may be negative, and shared addresses lose their block's rank") {
  std::vector<uint64_t> words(12), expected;
  words[0] = 0x1000400;
  for (uint64_t lane = 0; lane < 32; ++lane) {
    const int64_t offset = lane % 2 == 0 ? lane * lane : -lane;
    words[1 + lane / 3] |= static_cast<uint64_t>(offset & 0x1fffff) << lane % 3 * 21;
    expected.push_back(0x400 + offset);
  }
  const auto launch =
      build({"LDS R0, [R1]", "EXIT"},
            Records().listed(0, Event::Shared, kAll, words, warpsim::capture::Form::Packed).exit(1));
  CHECK(operandsOf(launch, 0, Operand::Address) == Operands{expected});
}

TEST_CASE("An access to another block's shared memory names that block") {
  Records records;
  records.add(0, Event::Remote, 3, 0x400, 1 << 24)
      .exit(1, 3)
      .from(1)
      .add(0, Event::Remote, 3, 0x400, 1 << 24)
      .exit(1, 3);
  const auto launch =
      build({"LD.E R0, [R2.64]", "EXIT"}, records, {.grid = {2}, .block = {2}, .cluster = {2}});
  CHECK(operandsOf(launch, 0, Operand::Address, 0) == Operands{{0x400, 0x2000400}});
  CHECK(operandsOf(launch, 0, Operand::Address, 1) == Operands{{0x1000400, 0x400}});
}

TEST_CASE("What cannot be settled is said") {
  SECTION("a jump that was not seen") {
    const auto launch = build({"JMXU UR4", "EXIT", "STG.E [R2.64], R0", "EXIT"},
                              Records().add(2, Event::Global, kAll).exit(3));
    CHECK(pathOf(launch) == Path{{0, kAll}, {2, kAll}, {3, kAll}});
    CHECK_THAT(launch.info.approximations.at(0), containsText("could not be settled"));
  }
  SECTION("a call of the driver's code") {
    CHECK_THAT(build({"CALL.ABS.NOINC R2", "EXIT"}, Records().exit(1)).info.approximations.at(0),
               containsText("printf"));
  }
  SECTION("a loop on the clock") {
    const Sass sass{"CS2R R2, SR_CLOCKLO", "ISETP.LT.AND P0, PT, R2, R4, PT", "@P0 BRA 0", "EXIT"};
    CHECK_THAT(analyse(sass).approximations.at(0), containsText("clock"));
  }
  SECTION("a sleep for a time in a register") {
    CHECK_THAT(analyse({"NANOSLEEP R0", "EXIT"}).approximations.at(0), containsText("sleep"));
    CHECK(analyse({"NANOSLEEP 0x64", "EXIT"}).approximations.empty());
  }
  SECTION("a tensor copy without a probe") {
    CHECK_THAT(analyse({"UTMALDG.2D [UR4], [UR70]", "EXIT"}).approximations.at(0), containsText("tensor"));
  }
  SECTION("a block without records") {
    CHECK_THROWS_WITH(build({"EXIT"}, Records().exit(0), {.grid = {2}, .block = {32}}),
                      containsText("no record"));
  }
}

TEST_CASE("Blocks are written in order, whatever order they end in, and long ones lose nothing") {
  const Sass sass{"LDG.E R0, [R2.64]", "@P0 BRA 0", "EXIT"};
  const auto rounds = [](uint64_t block) { return block == 0 ? 40000 : 1 + block % 3; };
  Records records;
  for (uint64_t block = 5000; block-- > 0;) {
    records.from(block);
    for (uint64_t round = 0; round < rounds(block); ++round) {
      records.add(0, Event::Global, 1, 100 * block + round);
      if (round + 1 < rounds(block)) records.jump(1, 1, 0);
    }
    records.exit(2, 1);
  }
  const auto launch = build(sass, records, {.grid = {50, 100}});
  for (const uint64_t block : {0, 1, 2048, 4999}) {
    const Operands addresses = operandsOf(launch, 0, Operand::Address, block);
    REQUIRE(addresses.size() == rounds(block));
    CHECK(addresses.back().at(0) == 100 * block + rounds(block) - 1);
  }
}

namespace {

/// Nested conditions and loops, run by each lane on its own with choices made at random.
class RandomKernel {
 public:
  explicit RandomKernel(uint32_t seed) : random_(seed) {
    statements(0);
    sass.push_back("EXIT");
    for (uint32_t lane = 0; lane < 32; ++lane) runLane(lane);
  }

  RandomKernel& reseeded() {
    random_.seed(random_());
    return *this;
  }

  /// Lanes with the same next event are grouped at random, as hooks might leave them.
  Records shuffledRecords() {
    Records records;
    for (uint32_t alive = kAll; alive != 0;) {
      const uint32_t leader = random_() % 32;
      if (events_[leader].empty()) continue;
      const LaneEvent first = events_[leader].front();
      std::vector<uint64_t> values;
      uint32_t mask = 0;
      forEachBit(alive & (random_() | random_() | 1u << leader), [&](uint32_t lane) {
        if (events_[lane].front().instruction != first.instruction) return;
        mask |= 1u << lane;
        values.push_back(events_[lane].front().value);
        events_[lane].pop_front();
        if (events_[lane].empty()) alive &= ~(1u << lane);
      });
      records.listed(first.instruction, first.event, mask, values);
    }
    return records;
  }

  Sass sass;
  std::array<std::vector<uint32_t>, 32> paths;

 private:
  struct LaneEvent {
    uint32_t instruction;
    Event event;
    uint64_t value;
  };

  void statements(int depth) {
    for (int left = 1 + random_() % 3; left > 0; --left) {
      const uint32_t kind = random_() % (depth < 3 ? 7 : 3);
      if (kind < 3) {
        sass.push_back(std::array{"NOP", "@P1 LDG.E R0, [R2.64]", "@P2 EXIT"}[kind]);
        continue;
      }
      sass.push_back(fmt::format("BSSY B{}, 0", depth));
      const size_t top = sass.size();
      sass.push_back("NOP");
      statements(depth + 1);
      if (kind == 3) sass.push_back(fmt::format("@P0 BRA {}", top));
      if (kind == 4) sass.push_back(fmt::format("BRA {}", top));
      if (kind != 3) sass[top] = fmt::format("@P0 BRA {}", sass.size());
      sass.push_back(fmt::format("BSYNC B{}", depth));
    }
  }

  void runLane(uint32_t lane) {
    for (uint32_t next = 0;;) {
      const uint32_t index = next++;
      paths[lane].push_back(index);
      const std::string& line = sass[index];
      if (line.starts_with('@') && random_() % (line.ends_with("EXIT") ? 16 : 2) != 0) continue;
      if (line.ends_with("EXIT")) return events_[lane].push_back({index, Event::Exit, 0});
      if (line.find("LDG") != std::string::npos) events_[lane].push_back({index, Event::Global, lane});
      if (line.find("BRA") == std::string::npos) continue;
      next = std::stoul(line.substr(line.rfind(' ')));
      events_[lane].push_back({index, Event::Jump, 16 * next});
    }
  }

  std::mt19937 random_;
  std::array<std::deque<LaneEvent>, 32> events_;
};

}  // namespace

TEST_CASE("Each lane's path comes back exactly, and the warp's does not depend on how hooks grouped lanes") {
  for (uint32_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    RandomKernel kernel(seed), twin(seed);
    const auto launch = build(kernel.sass, kernel.shuffledRecords());
    REQUIRE(launch.info.approximations.empty());
    std::array<std::vector<uint32_t>, 32> paths;
    for (const Issue& issue : pathOf(launch)) {
      forEachBit(issue.mask, [&](uint32_t lane) { paths[lane].push_back(issue.instruction); });
    }
    REQUIRE(paths == kernel.paths);
    REQUIRE(pathOf(build(twin.sass, twin.reseeded().shuffledRecords())) == pathOf(launch));
  }
}
