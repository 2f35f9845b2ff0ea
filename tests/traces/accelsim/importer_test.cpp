#include <warpsim/traces/accelsim/importer.hpp>

#include <zstd.h>

#include <array>
#include <chrono>
#include <random>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/process.hpp>

#include "support/accelsim_text.hpp"
#include "support/catch.hpp"
#include "support/unfolded.hpp"

using namespace warpsim;
using namespace warpsim::traces;
using Addresses = std::vector<uint64_t>;
using Registers = std::vector<Register>;

namespace {

Trace traceOf(const std::string& bytes, const std::string& name = "k.traceg") {
  return importAccelSimBytes(bytes, name).open();
}

std::vector<Executed> warpOf(const std::string& lines, const AccelSimText& kernel = {}) {
  return unfold(traceOf(kernel.with(lines))).at(0);
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

template <class Number = uint32_t>
std::string fields(std::initializer_list<Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(Number)};
}

/// One warp per block, in clusters of two, with a frame for each of `lines`.
std::string tracezOf(const AccelSimText& kernel, const std::vector<std::string>& lines) {
  const std::string dictionary = "ffffffff 1 R4 LDG.E 1 R2 4 1 0x1000 4 0 0 NoVal";
  const auto count = static_cast<uint32_t>(lines.size());
  std::string file =
      kernel.header() + '\0' + fields({static_cast<uint32_t>(dictionary.size()), 1u}) + dictionary;
  std::string index = fields({kernel.blocks});
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  for (uint32_t block = 0; block < kernel.blocks; ++block) {
    index += fields({block, 0u, 0u, block / 2, 0u, 0u, block % 2, 0u, 0u, block % 2, 1u, count, count}) +
             fields<uint64_t>({file.size()});
    file += fields({count, count});
    for (const std::string& line : lines) {
      std::string frame(ZSTD_compressBound(line.size()), '\0');
      frame.resize(ZSTD_compress_usingDict(context.get(), frame.data(), frame.size(), line.data(),
                                           line.size(), dictionary.data(), dictionary.size(), 3));
      file += fields({static_cast<uint32_t>(frame.size())}) + frame;
      index += fields({1u});
    }
  }
  return file + index + fields<uint64_t>({file.size()});
}

}  // namespace

TEST_CASE("Accel-Sim: each address mode gives the active lanes' addresses") {
  const auto warp = warpOf(
      "0000 00000005 1 R4 LDG.E 1 R2 4 0 0x0000000000001000 0x0000000000000500 0 \n"
      "0010 00000070 1 R4 LDG.E.64 1 R2 8 1 0x2000 -8 0 \n"
      "0020 00048020 1 R4 LDG.E 1 R2 4 2 0x3000 80 -24 -7 \n"
      "0030 00000001 1 R4 LDG.E.S8 1 R2 4 2 0x4000 \n"
      "0040 00000000 1 R4 LDG.E 1 R2 4 1 0x0 0 0 \n");
  REQUIRE(warp.size() == 5);
  CHECK(warp[0].addresses == Addresses{0x1000, 0x500});
  CHECK(warp[1].addresses == Addresses{0x2000, 0x1ff8, 0x1ff0});
  CHECK(warp[1].bytes == 8);
  CHECK(warp[2].addresses == Addresses{0x3000, 0x3050, 0x3038});
  CHECK(warp[3].addresses == Addresses{0x4000});
  CHECK(warp[3].bytes == 1);
  CHECK(warp[4].addresses.empty());
}

TEST_CASE("Accel-Sim: every tracer version gives the same work") {
  const auto expected = warpOf("0010 00000003 1 R4 LDG.E 1 R2 4 2 0x100 8 0 \n");
  CHECK(warpOf("0 0 0 0 0010 00000003 1 R4 LDG.E 1 R2 4 1 0x0000000000000100 8 \n", {.version = "1.2"}) ==
        expected);
  CHECK(warpOf("0010 00000003 1 R4 LDG.E 1 R2 4 2 0x100 8 \n", {.version = "3"}) == expected);
  CHECK(warpOf("77 0010 00000003 1 R4 LDG.E 1 R2 4 2 0x100 8 \n", {.version = "4", .lineNumbers = true}) ==
        expected);
  CHECK(warpOf("0010 00000003 1 R4 LDG.E 2 UR4 R2 4 2 0x100 8 0 0 Val 1 0 1 ff 1 0 \n", {.version = "6"}) ==
        expected);
  const Trace numbered = traceOf(AccelSimText{.lineNumbers = true}.with("77 0000 ffffffff 0 EXIT 0 0 0\n"));
  CHECK(numbered.program->instructions.at(0).line == 77);
}

TEST_CASE("Accel-Sim: version 6 has bulk copies, wgmma flags and markers") {
  const auto warp = warpOf(
      "0000 ffffffff 0 REPLAY_START 0 0 0 0 NoVal\n"
      "0000 ffffffff 1 R24 HGMMA.64x64x16.F32 2 UR4 R24 1 0 0 0 NoVal\n"
      "0010 00000001 0 UTMALDG.2D 1 UR8 4 0x400 1 0x3 2048 0 4 0x9000 3 128 128 0 0 NoVal\n"
      "0020 00000001 0 UBLKCP.S.G 1 UR8 4 0x400 0 64 0 3 2 0xa000 0xa020 0 0 NoVal\n"
      "0020 ffffffff 0 REPLAY_END 0 0 0 0 NoVal\n",
      {.version = "6"});
  REQUIRE(warp.size() == 3);
  CHECK(warp[0].addresses.empty());
  CHECK(warp[1].addresses == Addresses{0x9000});
  CHECK(warp[2].addresses == Addresses{0xa000});
}

TEST_CASE("Accel-Sim: a generic access goes where its address lies") {
  const auto warp = warpOf(
      "0000 00000001 1 R4 LD.E 1 R2 4 2 0x7f0001000040 0\n0000 00000001 1 R4 LD.E 1 R2 4 2 0x7f0000fffc00 0\n"
      "0000 00000001 1 R4 LD.E 1 R2 4 2 0x7f0002000000 0\n0010 00000001 1 R4 LDS 1 R2 4 2 0x40 0\n");
  CHECK(warp[0].space == Space::Shared);
  CHECK(warp[0].addresses == Addresses{0x40});
  CHECK(warp[1].space == Space::Local);
  CHECK(warp[2].space == Space::Global);
  CHECK(warp[3].space == Space::Shared);
}

TEST_CASE("Accel-Sim: register lists are completed") {
  const Trace trace = traceOf(AccelSimText{}.with(
      "0000 ffffffff 0 SHFL.IDX 3 R7 R5 R255 0 0\n0010 00000001 1 R8 LDG.E.64 1 R2 8 2 0x100 0\n"));
  const auto& instructions = trace.program->instructions;
  CHECK(instructions.at(0).destinations == Registers{7});
  CHECK(instructions.at(0).sources == Registers{5});
  CHECK(instructions.at(1).destinations == Registers{8, 9});
}

TEST_CASE("Accel-Sim: a called function's instructions stay apart from the kernel's at the same PC") {
  const auto warp = warpOf(
      "0000 ffffffff 0 CALL.ABS 0 0 0\n0000 ffffffff 0 RET 0 0 0\n0000 ffffffff 0 CALL.ABS 0 0 0\n"
      "0000 ffffffff 0 RET 0 0 0\n0010 ffffffff 0 EXIT 0 0 0\n");
  std::string opcodes;
  for (const Executed& executed : warp) opcodes += executed.opcode + ' ';
  CHECK(opcodes == "CALL.ABS RET CALL.ABS RET EXIT ");
}

TEST_CASE("Accel-Sim: functions that share PCs are told apart in any order") {
  const std::array<std::string, 3> opcodes = {"FADD", "FADD.SAT", "FMUL"};
  std::mt19937 random(1);
  std::string lines;
  std::vector<Executed> expected;
  for (int line = 0; line < 500; ++line) {
    expected.push_back({static_cast<uint32_t>(16 * (random() % 3)), opcodes[random() % 3], UINT32_MAX});
    lines += fmt::format("{:04x} ffffffff 0 {} 0 0 0\n", expected.back().pc, expected.back().opcode);
  }
  CHECK((warpOf(lines) == expected));
}

TEST_CASE("Accel-Sim: packing and line ends change nothing") {
  const std::string text = AccelSimText{.blocks = 300, .warps = 4}.copyKernel();  // Several pieces long.
  const auto expected = unfold(traceOf(text));
  REQUIRE(expected.size() == 1200);
  CHECK(unfold(traceOf("\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"))) == expected);
  CHECK(unfold(traceOf(replaced(text, " \n", "\n").append("#"))) == expected);
  const std::string packed = runProgram({"xz", "-1"}, text).output;
  CHECK(unfold(traceOf(packed, "k.traceg.xz")) == expected);
  CHECK(unfold(traceOf(packed, "K.TRACEG.XZ")) == expected);
  CHECK_THROWS_WITH(traceOf(packed.substr(0, packed.size() - 20), "k.traceg.xz"), containsText("cut short"));
  CHECK_THROWS_WITH(traceOf(packed), containsText("must end in .xz"));
}

TEST_CASE("Accel-Sim: a .tracez file holds what its text would") {
  const AccelSimText kernel{.blocks = 4, .version = "6"};
  const std::vector<std::string> lines = {"0000 ffffffff 1 R4 LDG.E 1 R2 4 1 0x1000 4 0 0 NoVal ",
                                          "0010 ffffffff 0 EXIT 0 0 0 0 NoVal "};
  const std::string file = tracezOf(kernel, lines);
  const Trace trace = traceOf(file, "k.tracez");
  CHECK(unfold(trace) == unfold(traceOf(kernel.with(lines[0] + '\n' + lines[1] + '\n'))));
  CHECK(trace.shape.cluster == Dim3{2, 1, 1});
  for (size_t size = 0; size < file.size(); size += 7)
    CHECK_THROWS_AS(traceOf(file.substr(0, size), "k.tracez"), Error);
}

TEST_CASE("Accel-Sim: a block that recorded nothing is empty, and a cut is refused wherever it falls") {
  const std::string text = AccelSimText{.blocks = 3}.copyKernel();
  const size_t first = text.find("#BEGIN_TB");
  const Trace trace = traceOf(text.substr(0, first) + text.substr(text.find("#BEGIN_TB", first + 1)));
  CHECK(trace.warpInstructions == 10);
  CHECK(unfold(trace).size() == 3);
  for (size_t size = 0; size < text.rfind("#END_TB") + 7; ++size)
    CHECK_THROWS_AS(traceOf(text.substr(0, size)), Error);
}

TEST_CASE("Accel-Sim: a fault is named with its file and line") {
  const std::string text = AccelSimText{}.copyKernel();
  const auto [from, to, message] = GENERATE(table<std::string, std::string, std::string>({
      {"0x10000000 4", "0x1000000g 4", "k.traceg:22: expected an address, found '0x1000000g'"},
      {"4 1 0x10000000", "4 7 0x10000000", "k.traceg:22: expected an address mode"},
      {"4 1 0x10000000", "4 2 0x10000000", "k.traceg:22: the line ends where a lane's address difference"},
      {"insts = 5", "insts = 6", "ends after 5 of the 6 instructions"},
      {"\n", "\r", "k.traceg:1: lines must end in LF or CRLF"},
      {"warp = 0", "warp = 1", "one of the block's warps"},
      {"-nregs = 32\n", "", "has no \"-nregs\""},
      {"(1,1,1)", "(0,1,1)", "k.traceg:3: the size (0,1,1)"},
      {"tracer version = 5", "tracer version = 8", "tracer version 8 is unknown"},
      {"#BEGIN_TB", "0 0 0 0 0000 ffffffff 0 EXIT 0 0 0", "post-traces-processing"},
  }));
  CHECK_THROWS_WITH(traceOf(replaced(text, from, to)), containsText(message));
}

TEST_CASE("Accel-Sim: a list names its launches in order") {
  const TemporaryFolder folder;
  writeFile(folder.path() / "kernel-3-ctx_0x1.traceg", AccelSimText{.name = "second"}.copyKernel());
  writeFile(folder.path() / "kernel-1.traceg.xz",
            runProgram({"xz", "-1"}, AccelSimText{}.copyKernel()).output);
  writeFile(folder.path() / "kernelslist.g",
            "MemcpyHtoD,0x10,4\r\n\r\nkernel-1.traceg\r\n./kernel-3-ctx_0x1.traceg");
  const std::vector<Launch> launches = openAccelSim(folder.path());
  REQUIRE(launches.size() == 2);
  CHECK(launches[0].info.name == "copy(float*)");
  CHECK(launches[0].info.gpu == "sm_90");
  CHECK(launches[1].info.name == "second");
  CHECK(launches[0].hash != launches[1].hash);
  CHECK(launches[0].open().warpInstructions == 5);

  writeFile(folder.path() / "kernelslist.g", "kernel-9.traceg\n");
  CHECK_THROWS_WITH(openAccelSim(folder.path()),
                    containsText("kernelslist.g:1: 'kernel-9.traceg' is listed"));
}

TEST_CASE("Accel-Sim: the files of a large input are known by their time of writing, not read whole") {
  const TemporaryFolder folder;
  const std::filesystem::path kernel = folder.path() / "kernel-1.traceg";
  writeFile(kernel, AccelSimText{}.copyKernel() + std::string(1 << 20, '\n'));
  const int launches = GENERATE(2, 65);
  std::string list;
  for (int launch = 0; launch < launches; ++launch) list += "kernel-1.traceg\n";
  writeFile(folder.path() / "kernelslist.g", list);
  const uint64_t before = openAccelSim(folder.path()).at(0).hash;
  std::filesystem::last_write_time(kernel, std::filesystem::last_write_time(kernel) - std::chrono::hours(1));
  CHECK((openAccelSim(folder.path()).at(0).hash != before) == (launches == 65));
}
