// What a conversion keeps, what it says that it drops, and that it never takes another's output.
#include <nlohmann/json.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

using nlohmann::json;

namespace {

json runOf(const Sandbox& sandbox, const std::string& input) {
  const Outcome run = sandbox.shell("warpsim run --json " + input);
  INFO(run.err);
  REQUIRE(run.status == 0);
  return json::parse(run.out);
}

}  // namespace

TEST_CASE("convert: of two at once with one output, one is refused and spoils nothing") {
  const auto [first, second, output] =
      GENERATE(table<std::string, std::string, std::string>({{"", "", "o.wst"},
                                                             {"", "", "o"},
                                                             {"--to accelsim", "--to accelsim", "o"},
                                                             {"", "--to accelsim", "o"}}));
  CAPTURE(first, second, output);
  const Sandbox sandbox;
  const std::string kernel = "gpu: h100\ngrid: 2000\nblock: 256\nbody: [load: 'a[random(1M, id)]']\n";
  sandbox.write("a.yaml", kernel);
  sandbox.write("b.yaml", kernel);
  const std::string winners =
      sandbox
          .shell("(warpsim convert a.yaml -o " + output + " " + first + " >&2 && printf a) & " +
                 "(warpsim convert b.yaml -o " + output + " " + second + " >&2 && printf b); wait")
          .out;
  // Conversions to two formats that start in the same instant may refuse each other.
  if (winners.empty() && first != second) {
    CHECK(std::filesystem::is_empty(sandbox.path(output)));
    return;
  }
  REQUIRE(winners.size() == 1);
  CHECK(runOf(sandbox, output).at("kernels").at(0).at("name") == winners);
  CHECK(sandbox.shell("find . -name '*.partial'").out.empty());
}

TEST_CASE("convert: a description's GPU file, settings and definitions travel with the result") {
  const std::string output = GENERATE("o", "o.wst");
  const Sandbox sandbox;
  sandbox.write("in/base.yaml", "inherits: h100\nchip.sms: 16\n");
  sandbox.write("in/small.yaml", "inherits: base.yaml\nsm.max_warps: 32\n");
  sandbox.write("in/mine.yaml", "inherits: ncu\nwarps: [running]\n");
  sandbox.write("in/k.yaml",
                "gpu: small.yaml\nset: {sm.max_blocks: 2, sm.shared_carveouts: [8192, 16384]}\n"
                "definitions: [nvprof, mine.yaml]\ngrid: 200\nblock: 256\nbody: [fp32: 100]\n");
  const auto figuresOf = [&](const std::string& input) {
    json kernel = runOf(sandbox, input).at("kernels").at(0);
    kernel.erase("hash");
    kernel.erase("notes");
    return kernel;
  };
  const json expected = figuresOf("in/k.yaml");
  REQUIRE(expected.at("blocks_per_sm") == 2);
  REQUIRE(sandbox.shell("warpsim convert in/k.yaml -o " + output + " && rm -r in && mkdir far && mv o* far")
              .status == 0);
  CHECK(figuresOf("far/" + output) == expected);
  REQUIRE(sandbox.shell("warpsim convert far/" + output + " -o again.wst").status == 0);
  CHECK(figuresOf("again.wst") == expected);
}

TEST_CASE("convert: what an export drops is said then, and by every run of the text") {
  const Sandbox sandbox;
  const Outcome exported =
      sandbox.shell("warpsim convert $REPO/validation/corpus/hopper --launch 7 --to accelsim -o text");
  REQUIRE(sandbox.shell("warpsim convert text -o back.wst").status == 0);
  const std::string input = GENERATE("text", "back.wst");
  const std::string notes = runOf(sandbox, input).at("kernels").at(0).at("notes").dump();
  for (const char* loss : {"spin wait", "control bits", "names only a generation"}) {
    CHECK_THAT(exported.err, containsText(loss));
    CHECK_THAT(notes, containsText(loss));
    CHECK(notes.find(loss) == notes.rfind(loss));
  }
}
