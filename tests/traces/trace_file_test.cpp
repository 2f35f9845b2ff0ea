#include <bit>
#include <map>
#include <queue>
#include <random>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/traces/format/trace_reader.hpp>
#include <warpsim/traces/format/trace_writer.hpp>

#include "support/catch.hpp"
#include "support/unfolded.hpp"

using namespace warpsim;
using namespace warpsim::traces;

namespace {

/// What a warp should unfold to. An instruction's accesses go to its executions in order.
struct PlainWarp {
  UnfoldedWarp executed;
  std::map<uint32_t, std::queue<size_t>> withoutAccess;  // By instruction.

  void execute(uint32_t instruction, uint32_t mask) {
    withoutAccess[instruction].push(executed.size());
    executed.push_back({16 * instruction, "LDG.E", mask});
  }

  void access(uint32_t instruction, uint32_t mask, std::vector<uint64_t> addresses) {
    Executed& next = executed[withoutAccess[instruction].front()];
    withoutAccess[instruction].pop();
    next.accessMask = mask;
    next.addresses = std::move(addresses);
    next.bytes = mask == 0 ? 0 : 8;
  }
};

constexpr uint32_t kProgramSize = 40;

std::shared_ptr<Program> someProgram() {
  auto program = std::make_shared<Program>(Program{.architecture = 90, .files = {"a.cu"}});
  for (uint32_t i = 0; i < kProgramSize; ++i) {
    program->instructions.push_back({16 * i,
                                     "!P0",
                                     "LDG.E",
                                     "R2, [R4.64]",
                                     {2},
                                     {4, 5, kFirstPredicate},
                                     ControlBits{3, true, 1, 7, 5},
                                     SpinRole::None,
                                     0,
                                     i});
  }
  return program;
}

void recordNest(std::mt19937_64 random, int depth, uint64_t base, WarpRecorder& recorder, PlainWarp& plain) {
  for (uint64_t part = 1 + random() % 3; part > 0; --part) {
    if (depth > 0 && random() % 2 == 0) {
      const std::mt19937_64 body(random());
      const uint64_t stride = random() % 4096 - 2048;
      for (uint64_t i = 1 + random() % 9; i > 0; --i)
        recordNest(body, depth - 1, base + i * stride, recorder, plain);
      continue;
    }
    const auto first = static_cast<uint32_t>(random() % (kProgramSize - 4));
    const auto mask =
        std::array<uint32_t, 5>{0, static_cast<uint32_t>(random()), ~0U, ~0U, ~0U}[random() % 5];
    recorder.execute(first, 4, mask);
    for (uint32_t i = 0; i < 4; ++i) plain.execute(first + i, mask);
    std::vector<uint64_t> lanes;
    const bool scattered = random() % 4 == 0;
    for (int lane = 0; lane < std::popcount(mask); ++lane)
      lanes.push_back(scattered ? random() : base + 8 * lanes.size());
    recorder.access(first, Operand::Address, Space::Global, mask, 8, lanes.data());
    plain.access(first, mask, std::move(lanes));
  }
}

Launch recordRandom(TraceWriter& writer, uint64_t seed, uint32_t blocks, int depth,
                    std::vector<UnfoldedWarp>& plain) {
  std::vector<WarpRecorder> warps(2);
  for (uint32_t block = 0; block < blocks; ++block) {
    for (WarpRecorder& warp : warps) {
      const size_t number = plain.size();
      PlainWarp expected;
      recordNest(std::mt19937_64(seed + number % 7), depth, 256 * number, warp, expected);
      plain.push_back(std::move(expected.executed));
    }
    writer.addBlock(warps);
  }
  return writer.finish({.name = "nest",
                        .gpu = "h100",
                        .shape = {.grid = {blocks}, .block = {64}, .registers = 32, .carveout = 8192}},
                       someProgram());
}

}  // namespace

TEST_CASE("random loop nests and addresses unfold as they were recorded") {
  for (uint64_t seed = 0; seed < 140; seed += 7) {
    TraceWriter writer;
    std::vector<UnfoldedWarp> plain;
    const Launch launch = recordRandom(writer, seed, seed == 0 ? 3000 : 4, seed == 0 ? 1 : 4, plain);
    INFO("seed " << seed);
    CHECK((unfold(launch.open()) == plain));
    CHECK((*launch.open().program == *someProgram()));
  }
}

TEST_CASE("a trace file of format 1 still opens whole") {
  TraceWriter writer;
  std::vector<UnfoldedWarp> plain;
  const Launch fresh = recordRandom(writer, 5, 4, 3, plain);
  const Launch stored = openTraceFile("tests/traces/data/format-1.wst");
  CHECK(stored.info.name == "nest");
  CHECK((stored.info.shape == fresh.info.shape));
  CHECK((*stored.open().program == *someProgram()));
  CHECK((unfold(stored.open()) == plain));
}

TEST_CASE("a regular kernel takes under a tenth of a byte per warp instruction") {
  const TemporaryFolder folder;
  TraceWriter writer(folder.path() / "regular.wst");
  std::vector<WarpRecorder> warps(8);
  for (uint64_t block = 0; block < 4000; ++block) {
    for (uint64_t warp = 0; warp < warps.size(); ++warp) {
      warps[warp].execute(0, 16, ~0U);
      for (uint32_t array = 0; array < 3; ++array) {
        warps[warp].stridedAccess(8 + array, Operand::Address, Space::Global, ~0U, 4,
                                  (uint64_t{array} << 30) + 1024 * block + 128 * warp, 4);
      }
    }
    writer.addBlock(warps);
  }
  const Trace trace = writer.finish({.shape = {.grid = {4000}, .block = {256}}}, someProgram()).open();
  CHECK(trace.warpInstructions == 4000 * 8 * 16);
  CHECK(trace.chunkCount > 1);
  CHECK(std::filesystem::file_size(folder.path() / "regular.wst") < trace.warpInstructions / 10);
}

TEST_CASE("any cut and any changed byte of a trace file is reported with the file's name") {
  const std::string whole = readFile("tests/traces/data/format-1.wst", 1 << 20);
  for (size_t at = 0; at < whole.size(); ++at) {
    INFO("byte " << at);
    CHECK_THROWS_WITH(openTraceBytes(whole.substr(0, at), "cut.wst"), containsText("cut.wst: truncated"));
    std::string changed = whole;
    changed[at] ^= 0x10;
    CHECK_THROWS_WITH(unfold(openTraceBytes(changed, "changed.wst").open()), containsText("changed.wst: "));
  }
}

TEST_CASE("launches share a program beside them, and one can be saved to stand alone") {
  const TemporaryFolder folder;
  std::vector<UnfoldedWarp> plain;
  for (const char* name : {"0.wst", "1.wst"}) {
    TraceWriter writer(folder.path() / name, ProgramPlace::Beside);
    plain.clear();
    recordRandom(writer, 3, 3, 2, plain);
  }
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path() / "programs"), {}) == 1);
  saveTrace(openTraceFile(folder.path() / "1.wst"), folder.path() / "alone.wst", ProgramPlace::Embedded);
  std::filesystem::remove_all(folder.path() / "programs");
  CHECK((unfold(openTraceFile(folder.path() / "alone.wst").open()) == plain));
  CHECK_THROWS_WITH(openTraceFile(folder.path() / "1.wst").open(), containsText("is missing"));
}

TEST_CASE("a trace that is not finished leaves no file") {
  const TemporaryFolder folder;
  {
    TraceWriter writer(folder.path() / "short.wst");
    std::vector<WarpRecorder> warps(1);
    writer.addBlock(warps);
    CHECK_THROWS_WITH(writer.finish({.shape = {.grid = {2}, .block = {32}}}, someProgram()),
                      containsText("of a grid of 2"));
  }
  CHECK(std::filesystem::is_empty(folder.path()));
}
