#include <nlohmann/json.hpp>

#include <warpsim/traces/accelsim/importer.hpp>
#include <warpsim/traces/format/capture_folder.hpp>

#include "cli/sandbox.hpp"
#include "support/accelsim_text.hpp"
#include "support/catch.hpp"
#include "support/prerequisites.hpp"
#include "support/unfolded.hpp"

namespace {

void writeTwoLaunches(const Sandbox& sandbox) {
  sandbox.write("text/kernel-1.traceg", AccelSimText{.blocks = 40, .warps = 2}.copyKernel());
  sandbox.write("text/kernel-2.traceg", AccelSimText{.name = "other", .blocks = 7}.copyKernel());
  sandbox.write("text/kernelslist.g", "kernel-1.traceg\nkernel-2.traceg\n");
}

nlohmann::json simulatedOf(const Sandbox& sandbox, const std::string& input) {
  const Outcome run = sandbox.warpsim({"run", input, "--json"});
  INFO(run.err);
  REQUIRE(run.status == 0);
  nlohmann::json figures;
  const auto document = nlohmann::json::parse(run.out);
  for (const auto& kernel : document.at("kernels")) figures.push_back(kernel.at("simulated"));
  return figures;
}

/// Without the masks, which an export narrows to the lanes whose guard holds.
std::vector<std::vector<Executed>> workOf(const warpsim::traces::Trace& trace) {
  auto warps = unfold(trace);
  for (auto& warp : warps) {
    for (Executed& executed : warp) executed.mask = 0;
  }
  return warps;
}

}  // namespace

TEST_CASE("convert: a trace replays the same in every form") {
  const Sandbox sandbox;
  writeTwoLaunches(sandbox);
  REQUIRE(sandbox
              .shell("warpsim convert text/kernelslist.g -o packed && warpsim convert packed -o back --to "
                     "accelsim && "
                     "warpsim convert back --launch 1 -o one.wst")
              .status == 0);
  const auto expected = simulatedOf(sandbox, "text");
  REQUIRE(expected.size() == 2);
  CHECK(simulatedOf(sandbox, "packed") == expected);
  CHECK(simulatedOf(sandbox, "back/kernelslist.g") == expected);
  CHECK(simulatedOf(sandbox, "one.wst").at(0) == expected[1]);
}

TEST_CASE("convert: nothing is overwritten") {
  const Sandbox sandbox;
  writeTwoLaunches(sandbox);
  CHECK_THAT(sandbox.warpsim({"convert", "text", "-o", "text", "--to", "accelsim"}).err,
             containsText("is not empty"));
  sandbox.write("old.wst", "mine");
  CHECK_THAT(sandbox.warpsim({"convert", "text", "--launch", "0", "-o", "old.wst"}).err,
             containsText("exists"));
  CHECK(sandbox.read("old.wst") == "mine");
}

TEST_CASE("convert: a trace file takes one launch") {
  const Sandbox sandbox;
  writeTwoLaunches(sandbox);
  CHECK_THAT(sandbox.warpsim({"convert", "text", "-o", "two.wst"}).err, containsText("holds one launch"));
}

TEST_CASE("convert: a damaged input leaves nothing") {
  const Sandbox sandbox;
  writeTwoLaunches(sandbox);
  sandbox.write("text/kernel-2.traceg", sandbox.read("text/kernel-2.traceg").substr(0, 900));
  const Outcome cut = sandbox.warpsim({"convert", "text", "-o", "packed"});
  CHECK(cut.status == 1);
  CHECK_THAT(cut.err, containsText("kernel-2.traceg:"));
  CHECK_FALSE(std::filesystem::exists(sandbox.path("packed")));
}

TEST_CASE("convert: public Accel-Sim traces replay with their known instruction counts") {
  const auto [name, expected] = GENERATE(table<std::string, uint64_t>({{"vecadd-turing-v1.2", 46941},
                                                                       {"bfs-rodinia", 159509},
                                                                       {"vecadd-100-romnn", 344},
                                                                       {"matmul-32-romnn", 4416},
                                                                       {"vecadd-mgpusim", 26601},
                                                                       {"h100-btree", 43664},
                                                                       {"h100-atax-v6", 60}}));
  const auto archive = externalData("accelsim/" + name + ".tar.xz");
  if (!archive) return;
  const Sandbox sandbox;
  REQUIRE(
      sandbox
          .shell("tar xf '" + archive->string() + "' && warpsim convert " + name + " -o back --to accelsim")
          .status == 0);
  const auto launches = simulatedOf(sandbox, name + "/kernelslist.g");
  uint64_t instructions = 0;
  for (const auto& launch : launches) instructions += launch.at("warp_instructions").get<uint64_t>();
  CHECK(instructions == expected);
  // An export is of version 5, which has no uniform registers.
  if (!name.ends_with("v6")) CHECK(simulatedOf(sandbox, "back") == launches);
}

TEST_CASE("convert: a capture that is exported and read back has the same instructions and sectors") {
  const Sandbox sandbox;
  const std::string launch = GENERATE("2", "6", "10", "13", "23");
  const std::string capture = inRepository("validation/corpus/kinds");
  REQUIRE(
      sandbox.warpsim({"convert", capture, "--launch", launch, "-o", "text", "--to", "accelsim"}).status ==
      0);
  const warpsim::traces::Trace original =
      warpsim::traces::openCapture(capture).launches.at(std::stoul(launch)).open();
  const warpsim::traces::Trace back = warpsim::traces::openAccelSim(sandbox.path("text")).at(0).open();
  CHECK(back.shape.grid == original.shape.grid);
  CHECK((workOf(back) == workOf(original)));
}

TEST_CASE("convert: a description is exported as code that Accel-Sim 1.x reads") {
  const Sandbox sandbox;
  sandbox.write("k.yaml", "gpu: h100\ngrid: 2\nblock: 64\nbody:\n- load: a[id]\n- fp32: 3\n");
  CHECK_THAT(sandbox.warpsim({"convert", "k.yaml", "-o", "described", "--to", "accelsim"}).err,
             !containsText("--sass"));
  CHECK_THAT(sandbox.read("described/kernel-1.traceg"), containsText("binary version = 80"));
  CHECK(simulatedOf(sandbox, "described")[0]["warp_instructions"] ==
        simulatedOf(sandbox, "k.yaml")[0]["warp_instructions"]);
}

TEST_CASE("convert: Hopper's code is exported with a warning") {
  const Sandbox sandbox;
  writeTwoLaunches(sandbox);
  CHECK_THAT(sandbox.warpsim({"convert", "text", "-o", "back", "--to", "accelsim"}).err,
             containsText("--sass 80"));
}

TEST_CASE("convert: a full disk leaves nothing") {
  const Sandbox sandbox;
  const std::string output = GENERATE("out", "out --to accelsim", "out.wst");
  sandbox.write("k.yaml", "grid: 64\nblock: 64\nbody:\n- load: a[random(1M, id)]\n");
  const Outcome outcome = sandbox.shell("(ulimit -f 2; warpsim convert k.yaml -o " + output + "); ls -A");
  CHECK_THAT(outcome.err, containsText("cannot write"));
  CHECK(outcome.out == "k.yaml\n");
}

TEST_CASE("convert: a signal leaves the finished launches, as an interrupted capture") {
  const Sandbox sandbox;
  sandbox.write("k.yaml",
                "gpu: h100\nblock: 32\nbody:\n- load: a[random(9, id)]\nlaunches: [grid: 1, grid: 2e9]\n");
  sandbox.shell(
      "warpsim convert k.yaml -o out --jobs 1 & "
      "for try in {1..600}; do grep -qs '\"launch\"' out/capture.jsonl && break; sleep 0.05; done; kill $!; "
      "wait");
  const warpsim::traces::Capture capture = warpsim::traces::openCapture(sandbox.path("out"));
  CHECK_FALSE(capture.complete);
  REQUIRE(capture.launches.size() == 1);
  CHECK(capture.launches[0].open().warpInstructions == 2);
  CHECK(sandbox.shell("find out -name '*.partial'").out.empty());
}
