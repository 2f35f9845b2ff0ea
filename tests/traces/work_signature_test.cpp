#include <warpsim/traces/format/trace_writer.hpp>
#include <warpsim/traces/sass/sass.hpp>
#include <warpsim/traces/work_signature.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::traces;

namespace {

constexpr const char* kWait = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R0";
constexpr const char* kAtomic = "ATOMG.E.ADD.STRONG.GPU PT, R0, [R6.64], R1";

/// Each of ten warps reads `rounds` lines of two arrays, and then runs `last` a thousand times.
struct Product {
  const char* last = "NOP";
  uint64_t first = 1 << 20;
  uint64_t second = 2 << 20;
  uint32_t rounds = 4;
  uint64_t lineStride = 128;
  int64_t laneStride = 4;
  uint32_t extra = 0;  ///< More runs of `last`, in `slowBlocks` blocks from `firstSlowBlock` on.
  uint32_t firstSlowBlock = 0;
  uint32_t slowBlocks = 1;
  uint32_t dynamicShared = 0;
};

WorkSignature signatureOf(const Product& work) {
  constexpr uint32_t kBlocks = 10;
  auto program = std::make_shared<Program>();
  for (const char* text : {"LDG.E R0, [R2.64]", "LDG.E R1, [R4.64]", work.last, "NANOSLEEP.SYNCS 0x989680"})
    program->instructions.push_back(parseSass(text));
  TraceWriter writer;
  std::vector<WarpRecorder> block(1);
  WarpRecorder& warp = block.front();
  for (uint32_t number = 0; number < kBlocks; ++number) {
    for (uint32_t round = 0; round < work.rounds; ++round) {
      const uint64_t offset = (number * work.rounds + round) * work.lineStride;
      warp.execute(0, 2, ~0U);
      warp.stridedAccess(0, Operand::Address, Space::Global, ~0U, 4, work.first + offset, work.laneStride);
      warp.stridedAccess(1, Operand::Address, Space::Global, ~0U, 4, work.second + offset, 4);
    }
    for (uint32_t left = 1000 + (number - work.firstSlowBlock < work.slowBlocks ? work.extra : 0); left > 0;
         --left) {
      warp.execute(2, 1, ~0U);
      if (work.last != kWait) continue;
      warp.value(2, left);
      warp.value(3, 0);
    }
    writer.addBlock(block);
  }
  const Shape shape{.grid = {kBlocks}, .block = {32}, .dynamicShared = work.dynamicShared};
  return WorkSignature(writer.finish({.shape = shape}, program));
}

bool same(const Product& one, const Product& other = {}) {
  return signatureOf(one).matches(signatureOf(other));
}

}  // namespace

TEST_CASE("Work is the same wherever its buffers lie") {
  CHECK(same({.first = 9 << 20, .second = 5 << 20}));
  CHECK(same({.second = (1 << 20) + 40 * 128}));  // One ends where the other begins.
}

TEST_CASE("Work differs with any warp's path, with the layout of its accesses, and with its resources") {
  CHECK_FALSE(same({.rounds = 5}));
  CHECK_FALSE(same({.extra = 1}));
  CHECK_FALSE(same({.lineStride = 256}));
  CHECK_FALSE(same({.laneStride = 8}));
  CHECK_FALSE(same({.first = (1 << 20) + 4}));
  CHECK_FALSE(same({.dynamicShared = 512}));
}

TEST_CASE("Work on one buffer, read twice, differs from work on two") {
  CHECK_FALSE(same({.second = 1 << 20}));
  CHECK(same({.second = 1 << 20}, {.first = 7 << 20, .second = 7 << 20}));
  CHECK_FALSE(same({.second = 1 << 20}, {.second = (1 << 20) + 128}));
}

TEST_CASE("Work may move to another block only in a kernel with atomic operations") {
  CHECK_FALSE(same({.extra = 500}, {.extra = 500, .firstSlowBlock = 9}));
  CHECK(same({.last = kAtomic, .extra = 500}, {.last = kAtomic, .extra = 500, .firstSlowBlock = 9}));
  CHECK_FALSE(same({.last = kAtomic, .extra = 500}, {.last = kAtomic, .extra = 501}));
}

TEST_CASE("Work that waits may take a few more attempts, but makes the same accesses") {
  const Product waiting{.last = kWait};
  CHECK(same({.last = kWait, .extra = 40}, waiting));
  CHECK_FALSE(same({.last = kWait, .extra = 80}, waiting));
  CHECK_FALSE(same({.last = kWait, .extra = 20, .slowBlocks = 10}, waiting));
  CHECK_FALSE(same({.last = kWait, .rounds = 5}, waiting));
}
