#include <warpsim/traces/accelsim/exporter.hpp>

#include <random>

#include <warpsim/base/files.hpp>
#include <warpsim/traces/accelsim/importer.hpp>
#include <warpsim/traces/format/trace_writer.hpp>
#include <warpsim/traces/sass/sass.hpp>

#include "support/catch.hpp"
#include "support/unfolded.hpp"

using namespace warpsim;
using namespace warpsim::traces;

namespace {

Launch launchOf(const std::vector<std::string>& sass, uint32_t blocks,
                const std::function<void(WarpRecorder&)>& record) {
  Program program{.architecture = 90};
  for (const std::string& text : sass) {
    program.instructions.push_back(parseSass(text));
    program.instructions.back().pc = static_cast<uint32_t>(program.instructions.size() - 1) * 16;
  }
  TraceWriter writer;
  for (uint32_t block = 0; block < blocks; ++block) {
    WarpRecorder warp;
    record(warp);
    writer.addBlock({&warp, 1});
  }
  return writer.finish({.name = "two\nlines", .shape = {.grid = {1, blocks}, .block = {32}, .registers = 16}},
                       std::make_shared<const Program>(program));
}

std::string exported(const Launch& launch, const AccelSimExport& options = {}) {
  const TemporaryFolder folder;
  exportAccelSimKernel(launch, folder.path(), options);
  return readFile(folder.path() / accelSimFileName(options.id), 1 << 30);
}

void recordRandomAccess(std::mt19937_64& random, uint32_t instruction, Space space, uint32_t bytes,
                        WarpRecorder& warp) {
  const uint32_t mask = std::array<uint32_t, 5>{UINT32_MAX, 0xff0, 0, 0x80000000,
                                                static_cast<uint32_t>(random())}[random() % 5];
  const uint64_t range = space == Space::Global ? uint64_t{1} << 44 : 1 << 16;
  const uint64_t stride = std::array<uint64_t, 3>{0, bytes, range / 64}[random() % 3];
  const bool scattered = random() % 3 == 0;
  std::array<uint64_t, kWarpSize> addresses{random() % (range / 2)};
  for (uint32_t lane = 1; lane < kWarpSize; ++lane)
    addresses[lane] = scattered ? random() % range : addresses[lane - 1] + stride;
  warp.execute(instruction, 1, mask);
  warp.access(instruction, Operand::Address, space, mask, bytes, addresses.data());
}

}  // namespace

TEST_CASE("Accel-Sim export: random launches read back with the same instructions and addresses") {
  std::mt19937_64 random(GENERATE(range(0, 20)));
  const Launch launch = launchOf(
      {"LDG.E.64 R4, desc[UR4][R2.64]", "STS [R6], R4", "LD.E R8, [R2.64]", "FFMA R8, R8, R4, R5", "EXIT"}, 6,
      [&](WarpRecorder& warp) {
        for (uint64_t round = random() % 20; round > 0; --round) {
          recordRandomAccess(random, 0, Space::Global, 8, warp);
          recordRandomAccess(random, 1, Space::Shared, 4, warp);
          recordRandomAccess(random, 2, static_cast<Space>(random() % 3), 4, warp);
          warp.execute(3, 1, static_cast<uint32_t>(random()));
        }
        warp.execute(4, 1, UINT32_MAX);
      });
  const Trace back = importAccelSimBytes(exported(launch), "k.traceg").open();
  CHECK(back.shape == launch.info.shape);
  CHECK(unfold(back) == unfold(launch.open()));
}

TEST_CASE("Accel-Sim export: an operand is listed by its first general register") {
  const std::string text =
      exported(launchOf({"DFMA R2, R4, R6, R8", "ISETP.GE.AND P0, PT, R1, UR4, PT",
                         "SHFL.BFLY PT, R3, R5, 0x1, 0x1f", "STG.E.128 [R2.64], R4", "DEPBAR.LE SB0, 0x2"},
                        1, [](WarpRecorder& warp) { warp.execute(0, 5, UINT32_MAX); }));
  CHECK_THAT(text, containsText("0000 ffffffff 1 R2 DFMA 3 R4 R6 R8 0 0 \n"));
  CHECK_THAT(text, containsText("0010 ffffffff 0 ISETP.GE.AND 1 R1 0 0 \n"));
  CHECK_THAT(text, containsText("0020 ffffffff 1 R3 SHFL.BFLY 1 R5 0 0 \n"));
  CHECK_THAT(text, containsText(" 0 STG.E.128 2 R2 R4 "));
  CHECK_THAT(text, containsText("DEPBAR.LE 0 0 2 \n"));
}

TEST_CASE("Accel-Sim export: each lane exits once") {
  const std::string text = exported(launchOf({"@P0 EXIT", "@P1 EXIT", "EXIT"}, 1, [](WarpRecorder& warp) {
    warp.execute(0, 2, UINT32_MAX);
    warp.execute(2, 1, 0xffff);
  }));
  CHECK_THAT(text,
             containsText(
                 "0000 00000000 0 EXIT 0 0 0 \n0010 ffff0000 0 EXIT 0 0 0 \n0020 0000ffff 0 EXIT 0 0 0 \n"));
}

TEST_CASE("Accel-Sim export: Hopper's opcodes stay unless an older architecture is asked for") {
  const Launch launch =
      launchOf({"VIADD R1, R1, 0x4", "EXIT"}, 1, [](WarpRecorder& warp) { warp.execute(0, 2, UINT32_MAX); });
  CHECK_THAT(exported(launch), containsText("binary version = 90") && containsText(" VIADD "));
  CHECK_THAT(exported(launch, {.architecture = 80}),
             containsText("binary version = 80") && containsText(" IADD3 "));
}
