// A launch in which a mechanism that the model lacks could matter is marked, and a like launch without it is
// not.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;

namespace {

std::string notesOf(const traces::Trace& trace, const arch::Gpu& gpu = gpuWith()) {
  return fmt::to_string(fmt::join(sim::replay(gpu, trace).notes, " "));
}

std::string notesOfDescribed(const std::string& text, const arch::Gpu& gpu = gpuWith()) {
  return notesOf(described(text), gpu);
}

std::string notesOfLoop(const std::string& sass) {
  return notesOf(kernelOf({.block = {1024}}, {{sass, {.writeBarrier = 0, .waitMask = 1}}},
                          [](Script& warp) { warp.run(0, 100); }));
}

}  // namespace

TEST_CASE("Constant loads by a register are marked") {
  CHECK_THAT(notesOfLoop("LDC R0, c[0x3][R2+0x10]"), containsText("indexes constant memory"));
  CHECK(notesOfLoop("LDC R0, c[0x3][RZ]").empty());
  CHECK(notesOfLoop("LDC R0, c[0x0][0x210]").empty());
}

TEST_CASE("Texture fetches are marked") {
  CHECK_THAT(notesOfLoop("TEX.B.LL R0, R2, R4, R6, 2D"), containsText("texture cache"));
}

TEST_CASE("Loads of what was just stored in bytes are marked") {
  const auto notesWith = [](const std::string& store) {
    const std::vector<Line> lines = {{store + " [R2.64], R0", {.waitMask = 1}},
                                     {"LDG.E R0, [R2.64]", {.writeBarrier = 0}}};
    return notesOf(kernelOf({.block = {32}}, lines, [](Script& warp) {
      for (int i = 0; i < 50; ++i) warp.run(0).global(4096).run(1).global(4096);
    }));
  };
  CHECK_THAT(notesWith("STG.E.U8"), containsText("just stored"));
  CHECK_THAT(notesWith("STG.E.STRONG.SYS"), containsText("just stored"));
  CHECK(notesWith("STG.E").empty());
}

TEST_CASE("Warps that evict each other's rows from L1 are marked") {
  const std::string rows =
      "block: 256, registers: 16, body: [{loop: 32, body: [{load: 'in[id * 32 + i]'}, fp32: 2]}]}";
  const arch::Gpu fermi = gpuWith({}, "gtx480");
  CHECK_THAT(notesOfDescribed("{grid: 90, " + rows, fermi), containsText("evict each other's lines"));
  CHECK(notesOfDescribed("{grid: 90, " + rows).empty());
  CHECK(notesOfDescribed("{grid: 90, block: 256, body: [{load: 'in[random(1M, id, n)]', count: 4}]}", fermi)
            .empty());
}

TEST_CASE("Resident blocks that draw from an atomic counter are marked") {
  const std::string draw =
      "block: 64, body: [{loop: 4, body: [{if: thread == 0, body: [{atomic: 'next[0]'}, int: 1]}]}]}";
  CHECK_THAT(notesOfDescribed("{grid: 132, " + draw), containsText("atomic counter"));
  CHECK(notesOfDescribed("{grid: 10000, " + draw).empty());
}
