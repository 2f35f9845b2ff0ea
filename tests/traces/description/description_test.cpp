#include <fmt/format.h>

#include <random>

#include <warpsim/traces/description/description.hpp>
#include <warpsim/traces/format/chunk_codec.hpp>

#include "support/catch.hpp"
#include "support/unfolded.hpp"

using namespace warpsim;
using namespace warpsim::traces;

namespace {

Trace traceOf(const std::string& text) { return parseDescription(text, "k.yaml").launches.at(0).open(); }

/// Through the file codec, which checks every index and loop.
std::vector<UnfoldedWarp> warpsOf(const std::string& text) {
  const Trace trace = traceOf(text);
  std::vector<UnfoldedWarp> warps;
  uint64_t instructions = 0;
  for (size_t i = 0; i < trace.chunkCount; ++i) {
    const auto made = trace.readChunk(i);
    const Chunk chunk =
        decodeChunk(encodeChunk(*made),
                    {made->firstBlock, made->blocks, trace.shape.warpsPerBlock(),
                     static_cast<uint32_t>(trace.program->instructions.size()), countInstructions(*made)});
    for (const WarpTrace& warp : chunk.warps)
      instructions += warps.emplace_back(unfold(*trace.program, chunk, warp)).size();
  }
  REQUIRE(instructions == trace.warpInstructions);
  REQUIRE(warps.size() == trace.shape.grid.count() * trace.shape.warpsPerBlock());
  return warps;
}

UnfoldedWarp only(UnfoldedWarp warp, const std::string& opcode) {
  std::erase_if(warp, [&](const Executed& executed) { return executed.opcode != opcode; });
  return warp;
}

}  // namespace

TEST_CASE("a description's addresses follow its formula") {
  const auto warps = warpsOf(R"(
grid: 3
block: 40
body:
  - loop: 2
    body:
      - loop: 3
        body:
          - load: a[id + 1000 * i - 200 * j + 7 * n]
            count: 2
            bytes: 8
)");
  const uint64_t base = only(warps[0], "LDG.E.64")[0].addresses[0];
  const UnfoldedWarp last = only(warps[5], "LDG.E.64");
  REQUIRE(last.size() == 12);
  CHECK(last[11].mask == 0xff);
  CHECK(last[11].addresses.back() - base == 8 * (119 + 1000 - 400 + 7));
}

TEST_CASE("a formula means what it means in C") {
  const auto [formula, expected] =
      GENERATE(table<std::string, uint64_t>({{"lane - 3 - 2", 26},
                                             {"lane / 2 * 2 % 7", 2},
                                             {"lane >> 1 + 1", 7},
                                             {"lane << 2 >> 1", 62},
                                             {"1 << lane % 4", 8},
                                             {"lane ^ 5 & 6 | 64", 91},
                                             {"0 == lane < 5", 1},
                                             {"lane & 2 && 4 | 0", 1},
                                             {"lane > 1 << 5 || -lane >= 0", 0}}));
  CAPTURE(formula);
  const auto warp = warpsOf("grid: 1\nblock: 32\nbody:\n- load: a[0]\n- load: a[" + formula + "]\n").at(0);
  CHECK(warp[1].addresses.back() - warp[0].addresses.back() == 4 * expected);
}

TEST_CASE("a lane that exits in a loop stays out, and the others go on") {
  const auto warp =
      warpsOf("grid: 1\nblock: 3\nbody:\n- loop: 3 + 2 * lane\n  body: [exit: i == 1 && lane < 2, fp32: 1]\n")
          .at(0);
  std::vector<uint32_t> masks;
  for (const Executed& executed : only(warp, "FFMA")) masks.push_back(executed.mask);
  CHECK(masks == std::vector<uint32_t>{7, 4, 4, 4, 4, 4, 4});
}

TEST_CASE("a grid that would take days to count is refused") {
  CHECK_THROWS_WITH(traceOf("grid: [2e9, 500]\nblock: 32\nbody: [exit: block % 2]"),
                    containsText("whose paths depend on the block"));
}

TEST_CASE("lengths vary by lane, warp and block") {
  const auto warps = warpsOf(R"(
grid: 2
block: 96
body:
  - exit: thread >= 48
  - loop: 10 * block + lane % 2 + 1
    body: [fp32: 1]
  - if: lane < 4
    body: [special: 1]
    else: [fp64: 1]
)");
  CHECK(warps[2].size() == 1);
  CHECK(only(warps[0], "FFMA").size() == 2);
  CHECK(only(warps[4], "FFMA").size() == 12);
  CHECK(only(warps[4], "FFMA").back().mask == 0xaaaa);
  CHECK(only(warps[4], "MUFU.RSQ").at(0).mask == 0xf);
  CHECK(only(warps[4], "DFMA").at(0).mask == 0xfff0);
  CHECK(warps[4].back().opcode == "EXIT");
}

TEST_CASE("folding loops and copying blocks change nothing") {
  std::mt19937 random(7);
  const auto pick = [&](std::vector<std::string> choices) { return choices[random() % choices.size()]; };
  for (int trial = 0; trial < 60; ++trial) {
    const std::string counts[] = {pick({"1", "3", "warp + 1", "lane % 3"}),
                                  pick({"2", "0", "i + 1", "block % 2 + 1"}), pick({"1", "4"})};
    const std::string index =
        pick({"id", "thread * 2", "random(99, id, j)", "lane * i", "7"}) + " + " +
        pick({"i * 64 + j * 8 + k", "i % 2", "k * block", "n * lane", "block * block - j"});
    // `hidden` is zero, and depends on all that would allow a short cut.
    const auto text = [&](const std::string& hidden) {
      return fmt::format(
          "grid: 5\nblock: 40\nbody:\n- loop: {}\n  body:\n  - loop: {}\n    body:\n    - loop: {}\n      "
          "body:\n"
          "      - if: 1 + {}\n        body:\n        - store: a[{} + {}]\n          count: 2\n",
          counts[0], counts[1], counts[2], hidden, index, hidden);
    };
    INFO(text("0"));
    CHECK((warpsOf(text("0")) == warpsOf(text("min(0, i + j + k + id + 0 * lane)"))));
  }
}

TEST_CASE("registers carry a description's dependences") {
  const Trace trace = traceOf(R"(
grid: 1
block: 32
body:
  - load: a[id]
    count: 2
  - fp32: 2
  - {int: 2, independent: true, to: other}
  - load: b[id]
    from: acc
  - store: c[id]
)");
  const auto& code = trace.program->instructions;
  const auto reads = [&](size_t reader, size_t writer) {
    return std::ranges::count(code[reader].sources, code[writer].destinations.at(0)) == 1;
  };
  CHECK((reads(2, 0) && !reads(2, 1) && reads(3, 1) && reads(3, 2)));
  CHECK((!reads(4, 3) && !reads(5, 4)));
  CHECK((reads(6, 3) && reads(7, 6)));
  CHECK(code[6].line == 9);
}

TEST_CASE("a trillion warp instructions cost no more to describe than a thousand") {
  const Trace trace =
      traceOf("grid: 1e6\nblock: 32\nbody:\n- loop: 250000\n  body:\n  - load: a[id + i * 32]\n");
  CHECK(trace.warpInstructions == 1'000'001'000'000);
  CHECK(trace.readChunk(trace.chunkCount - 1)->steps.size() == 3);
}

TEST_CASE("a file names its GPU, and its launches share the keys at the top") {
  const Description description = parseDescription(
      "\xEF\xBB\xBFgpu: mine.yaml\r\nset: {chip.sms: 2}\r\ndefinitions: [ncu]\r\nblock: 64\r\nbody: "
      "[barrier]\r\nlaunches:\r\n"
      "- {name: a, grid: [2, 3]}\r\n- {name: b, grid: 640 / threads, for: {x: [1, 4]}, dynamic_shared: 48K / "
      "x}\r\n",
      "in/k.yaml");
  CHECK(description.gpu == "in/mine.yaml");
  CHECK(description.settings.at(0).place == "in/k.yaml:2: chip.sms");
  CHECK(description.definitions.at(0) == "ncu");
  REQUIRE(description.launches.size() == 3);
  CHECK(description.launches[2].info.name == "b x=4");
  CHECK(description.launches[2].info.shape ==
        Shape{.grid = {10}, .block = {64}, .registers = 32, .dynamicShared = 12288, .barriers = 1});
}

TEST_CASE("a faulty description gets file, line and key") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"- lod: a[id]", "k.yaml:4: lod: unknown step 'lod'; did you mean 'load'?"},
      {"- load: a", "k.yaml:4: load: expected an array and an index"},
      {"- load: a[thred]", "unknown name 'thred'; did you mean 'thread'?"},
      {"- load: a[id]\n  byte: 4", "k.yaml:5: byte: unknown key; did you mean 'bytes'?"},
      {"- load: a[id]\n  bytes: 3", "k.yaml:5: bytes: a lane moves"},
      {"- fp32: warp", "k.yaml:4: fp32: this must be the same for all threads"},
      {"- fp32: 1\n  from: x", "k.yaml:5: from: no step writes to 'x'"},
      {"- loop: 2", "the key 'body' is missing"},
      {"- {loop: 4 / warp, body: []}", "k.yaml:4: loop: a divisor must be positive"},
      {"- {loop: 1e10, body: []}", "more than the limit"},
      {"- {loop: 4e9, body: [{loop: 4e9, body: []}]}", "warp instructions in one launch"},
      {"- {loop: 1e9, body: [load: 'a[random(9, id, i)]']}", "irregular iterations and addresses"},
      {"- load: a[id]\n  fp32: 3", "k.yaml:5: fp32: this is a step of its own"},
      {"- loop: 2\n  body:\n- fp32: 3", "k.yaml:5: body: it has no steps"},
      {"  fp32: 3", "each starting with '- '"},
      {"- load:a[id]", "write a space after the ':'"},
      {"- {if: lane, body: []}\n- else: []", "k.yaml:5: else: this belongs to its 'if'"},
      {"- load: a[i0 * n]\n  count: 2\nconstants: {n: 64, i0: 1}", "give the constant n another name"},
      {"- exit: 1 >> 40 + lane", "a shift is by 0 to 63 bits, and this one is by 64"},
      {"- exit: lane\u00A0> 1", "no-break space"},
      {"- op: LDG", "op takes arithmetic only"},
      {"- exit: (1", "expected ')'"},
  }));
  CHECK_THROWS_WITH(traceOf("grid: 1\nblock: 32\nbody:\n" + body), containsText(message));
}
