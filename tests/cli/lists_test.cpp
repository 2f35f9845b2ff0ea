#include <nlohmann/json.hpp>
#include <sstream>

#include <warpsim/cli/commands.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

using namespace warpsim::cli;
using Texts = std::vector<std::string>;
using Numbers = std::vector<uint64_t>;

namespace {

Arguments parse(const Command& command, const std::string& line) {
  std::istringstream stream(line);
  return parseArguments(command, {std::istream_iterator<std::string>(stream), {}});
}

}  // namespace

TEST_CASE("The option --launch takes lists and ranges, before or after INPUT") {
  const std::string line = GENERATE("in --launch 0 2 5-7", "--launch 0 2 5-7 in", "--launch 0,2,5-7 in",
                                    "--launch 0, 2 --launch=5-7 -- in", "--launch 0 2 in --launch 5 6 7");
  CAPTURE(line);
  const Arguments arguments = parse(runCommand(), line);
  CHECK(arguments.counts("launch") == Numbers{0, 2, 5, 6, 7});
  CHECK(arguments.operands == Texts{"in"});
}

TEST_CASE("A list never swallows what the command needs") {
  CHECK(parse(runCommand(), "--launch 0 7").operands == Texts{"7"});
  CHECK(parse(runCommand(), "--definition ncu missing").operands == Texts{"missing"});
  CHECK(parse(gpusCommand(), "--set sm.max_warps=8 h100").operands == Texts{"h100"});
  CHECK(parse(occupancyCommand(), "--block 32 --launch 0 1 -").operands == Texts{"-"});
  CHECK(parse(sweepCommand(), "--gpu h100 h200 tests docs").operands == Texts{"tests", "docs"});
  CHECK(parse(sweepCommand(), "--sbatch=--time=1 a b").operands == Texts{"a", "b"});
  CHECK(parse(captureCommand(), "--metrics a python train.py").operands == Texts{"python", "train.py"});
  CHECK(parse(captureCommand(), "--metrics a b -- python 1").operands == Texts{"python", "1"});
}

TEST_CASE("Settings, axes, GPUs and definitions come in lists too") {
  CHECK(parse(runCommand(), "--set a=1 b=[1,2],c.d=3 in").texts("set") == Texts{"a=1", "b=[1,2]", "c.d=3"});
  CHECK(parse(runCommand(), "--definition a b,c in").texts("definition") == Texts{"a", "b", "c"});
  CHECK(parse(runCommand(), "tests --definition a README.md").texts("definition") == Texts{"a", "README.md"});
  CHECK(parse(sweepCommand(), "in --axis a=1,2 b=1:4:1").texts("axis") == Texts{"a=1,2", "b=1:4:1"});
  CHECK(parse(sweepCommand(), "in --gpu h100 h200").texts("gpu") == Texts{"h100", "h200"});
}

TEST_CASE("A faulty list of numbers is refused") {
  const std::string list =
      GENERATE("3-1", "1-", "1,,2", "1-2-3", "0-18446744073709551615", "0-3000000,0-3000000");
  CAPTURE(list);
  CHECK_THROWS_AS(parse(runCommand(), "in --launch " + list).counts("launch"), UsageError);
}

TEST_CASE("run replays the launches of a list") {
  const Sandbox sandbox;
  sandbox.write("k.yaml", "gpu: h100\ngrid: 1\nblock: 32\nfor: {n: [1, 2, 3, 4, 5]}\nbody: [fp32: n]\n");
  const auto document = nlohmann::json::parse(sandbox.shell("warpsim run k.yaml --launch 0 2-3 --json").out);
  Numbers launches;
  for (const auto& kernel : document.at("kernels")) launches.push_back(kernel.at("launch"));
  CHECK(launches == Numbers{0, 2, 3});
}
