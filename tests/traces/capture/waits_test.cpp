#include <warpsim/traces/capture/walk/cluster_events.hpp>
#include <warpsim/traces/capture/walk/tensor_copy.hpp>
#include <warpsim/traces/sass/sass.hpp>

#include "support/catch.hpp"
#include "traces/capture/fixtures.hpp"

using namespace fixtures;
using namespace warpsim::capture;
using warpsim::traces::Operand;
using warpsim::traces::SpinRole;
using Path = std::vector<Issue>;
using Operands = std::vector<std::vector<uint64_t>>;

namespace {

constexpr const char* kArrive = "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR4], RZ";
constexpr const char* kTry = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R3";
constexpr uint64_t kMbarrier = 0x400;

/// A map as the driver encodes it: 200 rows of 224 words, in boxes of 16 x 32.
std::vector<uint64_t> tensorPayload(uint32_t x, uint32_t y) {
  std::vector<uint64_t> payload(kUniformRegisters + kTensorMapWords);
  payload[5] = kMbarrier;
  payload[6] = x;
  payload[7] = y;
  payload[11] = 0x30000;
  uint64_t* map = &payload[kUniformRegisters];
  map[0] = 0x100000;
  map[2] = 1 << 4 | 2 << 7;
  map[8] = 223;
  map[9] = 199;
  map[13] = 31 << 24;
  map[14] = 15;
  return payload;
}

}  // namespace

TEST_CASE("An mbarrier wait is one attempt, for the signals that came before it") {
  const auto retryLoop = GENERATE(false, true);
  const Sass sass =
      retryLoop ? Sass{"@P1 BRA 4", kTry, "@!P0 BRA 1", "EXIT", kArrive, "EXIT"}
                : Sass{"@P1 BRA 4", kTry, "@!P0 BRA 6", "EXIT", kArrive, "EXIT", kTry, "@!P0 BRA 6", "BRA 3"};
  const uint32_t retry = retryLoop ? 1 : 6;
  Records records;
  records.jump(2, kAll, retry).jump(retry + 1, kAll, retry);
  records.from(0, 1).jump(0, kAll, 4).add(4, Event::Mbarrier, kAll, kMbarrier).exit(5);
  records.from(0, 0).add(retry, Event::Mbarrier, kAll, kMbarrier);
  if (!retryLoop) records.jump(8, kAll, 3);
  const auto launch = build(sass, records.exit(3), {.block = {64}});
  CHECK(pathOf(launch) == Path{{0, kAll}, {1, kAll}, {2, kAll}, {3, kAll}});
  CHECK(operandsOf(launch, 1, Operand::Address) == Operands{{kMbarrier}});
  CHECK(operandsOf(launch, 1, Operand::Value) == Operands{{32}});
  CHECK(launch.info.approximations.empty());
}

TEST_CASE("Waits with a time limit at a kernel's end are folded one by one") {
  const char* look = "@!P0 SYNCS.PHASECHK.TRANS64 P0, [UR4], R3";
  const Sass sass{kTry,
                  "@!P0 BRA 5",
                  kTry,
                  "@!P0 BRA 10",
                  "EXIT",
                  kTry,
                  "@!P0 NANOSLEEP.SYNCS 0x989680",
                  look,
                  "@!P0 BRA 5",
                  "BRA 2",
                  kTry,
                  "@!P0 NANOSLEEP.SYNCS 0x989680",
                  look,
                  "@P0 BRA 4",
                  "BRA 10"};
  Records records;
  records.jump(1, kAll, 5).jump(8, kAll, 5).add(5, Event::Mbarrier, kAll, 8).jump(9, kAll, 2);
  records.jump(3, kAll, 10).add(10, Event::Mbarrier, kAll, 16).jump(13, kAll, 4).exit(4);
  const auto launch = build(sass, records);
  CHECK(pathOf(launch).size() == 5);
  CHECK(operandsOf(launch, 2, Operand::Address) == Operands{{16}});
}

TEST_CASE("Where lanes wait for different mbarriers, the count is that of the mbarrier recorded") {
  const Sass sass{kArrive, kTry, "@!P0 BRA 1", "EXIT"};
  Records records;
  records.add(0, Event::Mbarrier, kAll, 16)
      .add(1, Event::Mbarrier, 1, 8)
      .jump(2, ~1u, 1)
      .add(1, Event::Mbarrier, ~1u, 16)
      .exit(3);
  const auto launch = build(sass, records);
  CHECK(operandsOf(launch, 1, Operand::Address) == Operands{{16}});
  CHECK(operandsOf(launch, 1, Operand::Value) == Operands{{32}});
}

TEST_CASE("A slow warp does not wait for a quick one's arrival in the next phase") {
  const Sass sass{kArrive, kTry, "@!P0 BRA 1", "@P1 BRA 0", "EXIT"};
  Records records;
  const auto event = [&](uint32_t warp, uint32_t at) -> Records& {
    return records.from(0, warp).add(at, Event::Mbarrier, kAll, kMbarrier);
  };
  event(0, 0), event(1, 0), event(0, 1).jump(3, kAll, 0), event(0, 0);
  event(1, 1).jump(3, kAll, 0), event(1, 0), event(1, 1).exit(4), event(0, 1).exit(4);
  CHECK(operandsOf(build(sass, records, {.block = {64}}), 1, Operand::Value, 1) == Operands{{64}, {128}});
}

TEST_CASE("Lanes that signal come before the lanes of their own warp that wait for them") {
  const Sass sass{"@P1 BRA 4", kTry, "@!P0 BRA 1", "EXIT", kArrive, "EXIT"};
  Records records;
  records.jump(2, ~1u, 1)
      .jump(0, 1, 4)
      .add(4, Event::Mbarrier, 1, kMbarrier)
      .exit(5, 1)
      .add(1, Event::Mbarrier, ~1u, kMbarrier)
      .exit(3, ~1u);
  CHECK(pathOf(build(sass, records)).at(1) == Issue{4, 1});
}

TEST_CASE("Blocks come cluster by cluster") {
  const warpsim::Shape shape{.grid = {2, 4}, .cluster = {1, 2}};
  CHECK(BlockPlace::of(2, shape).cluster == 0);
  CHECK(BlockPlace::of(2, shape).rank == 1);
  CHECK(BlockPlace::of(5, shape).cluster == 3);
}

TEST_CASE("A multicast signals the mbarrier of each block that receives it") {
  const Sass sass{"@UP0 UTMALDG.2D.MULTICAST [UR4], [UR8], UR11", kTry, "@!P0 BRA 1", "EXIT"};
  Records records;
  records.listed(0, Event::Tensor, 1, tensorPayload(0, 0), Form::Raw)
      .add(1, Event::Mbarrier, 1, kMbarrier)
      .exit(3, 1);
  records.from(1).add(1, Event::Mbarrier, 1, 1 << 24 | kMbarrier).exit(3, 1);
  const auto launch = build(sass, records, {.grid = {2}, .cluster = {2}});
  CHECK(operandsOf(launch, 0, Operand::Shared) == Operands{{kMbarrier, 2 << 24 | kMbarrier}});
  CHECK(operandsOf(launch, 0, Operand::Value) == Operands{{2048}});
  CHECK(operandsOf(launch, 0, Operand::Value, 1) == Operands{{0}});
  CHECK(operandsOf(launch, 1, Operand::Address, 1) == Operands{{kMbarrier}});
  CHECK(operandsOf(launch, 1, Operand::Value, 1) == Operands{{1}});
  CHECK(launch.info.tensors.loadedBytes == 2048);
  CHECK(launch.info.tensors.footprintBytes == 200 * 224 * 4);
}

TEST_CASE("A tensor's tiles follow each other without overlap") {
  const auto addressOf = [](uint32_t x, uint32_t y) {
    return decodeTensorCopy(warpsim::traces::parseSass("UTMALDG.2D [UR4], [UR8]"), tensorPayload(x, y))
               .address -
           0x100000;
  };
  CHECK(addressOf(32, 0) == 2048);
  CHECK(addressOf(0, 16) == 7 * 2048);
  CHECK(addressOf(-1, -1) == 0);
}

TEST_CASE("An im2col copy's size comes from its map's pixels, whatever its corners") {
  // From cuTensorMapEncodeIm2col: 37 pixels of 64 halves, with corners of -1.
  std::vector<uint64_t> payload(kUniformRegisters);
  payload.insert(payload.end(), {0, 0, 0x6331, 0x20, 0x1c0, 0x1a40, 0, 0, 0xff, 0xd, 0xe, 2, 0, 0x3f000000,
                                 0xffffffff, 0x24});
  const warpsim::traces::Instruction copy{.opcode = "UTMALDG.4D.IM2COL", .operands = "[UR8], [UR4], UR6"};
  CHECK(decodeTensorCopy(copy, payload).copy.bytes == 37 * 64 * 2);
}

TEST_CASE("A spin wait is one poll, for the signals that it needed") {
  const bool counter = GENERATE(false, true);
  const Sass sass{"@P1 BRA 5",
                  "LDG.E.STRONG.GPU R0, [R2.64]",
                  "ISETP.EQ.AND P0, PT, R0, RZ, PT",
                  "@P0 BRA 1",
                  "EXIT",
                  counter ? "REDG.E.ADD.STRONG.GPU [R2.64], R0" : "STG.E.STRONG.GPU [R2.64], R0",
                  "EXIT"};
  Records records;
  records.from(2).add(1, Event::Global, 1, 512).jump(3, 1, 1).add(1, Event::Global, 1, 512).jump(3, 1, 1);
  for (const uint64_t block : {0, 1})
    records.from(block).jump(0, 1, 5).add(5, Event::Global, 1, 512).exit(6, 1);
  const auto launch = build(sass, records.from(2).add(1, Event::Global, 1, 512).exit(4, 1), {.grid = {3}});
  CHECK(pathOf(launch, 2).size() == 5);
  CHECK(operandsOf(launch, 1, Operand::Value, 2) == Operands{{counter ? 2u : 1u}});
  CHECK(launch.open().program->instructions[1].spin == SpinRole::Await);
  CHECK(launch.open().program->instructions[5].spin == SpinRole::Signal);
}

TEST_CASE("Loops that only look like spin waits are kept") {
  const char* load = "LDG.E.STRONG.GPU R0, [R2.64]";
  CHECK_FALSE(
      analyse({load, "IADD3 R4, R4, 1, RZ", "ISETP.LT.AND P0, PT, R4, 9, PT", "@P0 BRA 0", "EXIT"}).polls);
  CHECK_FALSE(analyse({load, "MOV R2, R0", "ISETP.NE.AND P0, PT, R0, RZ, PT", "@P0 BRA 0", "EXIT"}).polls);
  CHECK_FALSE(analyse({load, "STS [R1], R0", "ISETP.NE.AND P0, PT, R0, RZ, PT", "@P0 BRA 0", "EXIT"}).polls);
}

TEST_CASE("A divergent warp arrives once at a barrier, and not at one that is predicated off") {
  const Sass sass{"@P0 BRA 2", "NOP", "BAR.SYNC 0x0", "@P1 BAR.SYNC 0x1", "BAR.ARV R7, 0x40", "EXIT"};
  const auto launch = build(sass, Records()
                                      .jump(0, 1, 2)
                                      .add(2, Event::Barrier, 1)
                                      .add(2, Event::Barrier, ~1u)
                                      .add(4, Event::Register, kAll, 3)
                                      .exit(5));
  CHECK(pathOf(launch) == Path{{0, kAll}, {1, ~1u}, {2, kAll}, {3, 0}, {4, kAll}, {5, kAll}});
  CHECK(operandsOf(launch, 4, Operand::Value) == Operands{{3 + 16 * 64}});
}
