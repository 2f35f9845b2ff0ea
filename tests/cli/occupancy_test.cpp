#include <nlohmann/json.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

using nlohmann::json;

namespace {

json kernelsOf(const std::string& script) {
  const Outcome outcome = Sandbox().shell(script + " --json");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return json::parse(outcome.out).at("kernels");
}

const std::string kLogs = "$REPO/tests/fuzz/seeds/resource_usage/";

}  // namespace

TEST_CASE("occupancy gives the limits, the waste, the gain and the staircases") {
  const json kernel =
      kernelsOf("warpsim occupancy --gpu h100 --block 16x16 --regs 42 --smem 4K --grid 990").at(0);
  CHECK(kernel.at("blocks_per_sm") == 5);
  CHECK(kernel.at("theoretical_occupancy_pct") == 62.5);
  CHECK(kernel.at("limits").at("warps") == 8);
  CHECK(kernel.at("binding") == json{"registers"});
  CHECK(kernel.at("waste").at("registers") == 6 * 256);
  CHECK(kernel.at("gains").at(0).at("change") == "2 fewer registers");
  CHECK(kernel.at("waves") == 1.5);
  CHECK(kernel.at("staircases").at("registers").at(0).at("to") == 32);
}

TEST_CASE("ptxas, nvlink and cuobjdump give the same figures of one kernel") {
  const std::string log = GENERATE("ptxas.txt", "nvlink.txt", "cuobjdump.txt");
  CAPTURE(log);
  const json kernels = kernelsOf("sed 's/$/\\r/' " + kLogs + log +
                                 " | warpsim occupancy - --gpu h100 --block 128 --kernel tile");
  REQUIRE(kernels.size() == 1);
  CHECK(kernels[0].at("name") == "void tile<256>(float*)");
  CHECK(kernels[0].at("limits").at("registers") == 32);
  CHECK(kernels[0].at("allocated").at("shared_bytes_per_block") == 2048);
}

TEST_CASE("an old log names its generation, and its shared memory is a sum") {
  const json kernel = kernelsOf("warpsim occupancy " + kLogs + "ptxas_sm13.txt --block 500").at(0);
  CHECK(kernel.at("theoretical_occupancy_pct") == 50);
  CHECK(kernel.at("waste").at("shared_bytes") == 512 - 88);
}

TEST_CASE("occupancy refuses what it cannot answer") {
  const auto [words, status, message] = GENERATE(table<std::string, int, std::string>({
      {"--gpu h100 --block 1024 --regs 80", 1, "65536 registers per block"},
      {"--gpu h100 --block 2048 --regs 8", 1, "1024 threads per block"},
      {"--gpu h100 --block 0 --regs 8", 2, "--block: expected"},
      {"--gpu h100 --block 1x1x128", 2, "at most 64 threads in Z"},
      {"--block 32 --regs 8", 2, "--gpu is needed"},
      {kLogs + "cuobjdump.txt --block 32", 2, "sm_80, sm_90"},
      {"$REPO/CMakeLists.txt --gpu h100 --block 32", 1, "no kernel's registers"},
  }));
  const Outcome outcome = Sandbox().shell("warpsim occupancy " + words);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, containsText(message));
}

TEST_CASE("a carve-out that looks like a percentage gets its bytes") {
  CHECK_THAT(Sandbox().shell("warpsim occupancy --gpu h100 --block 32 --regs 8 --carveout 50").err,
             containsText("for 50% of this GPU's shared memory, give 116736"));
}

TEST_CASE("gpus prints a file that --gpu reads back") {
  CHECK(kernelsOf("warpsim gpus gtx480 --set sm.max_blocks=5 > few.yaml && warpsim occupancy --gpu few.yaml "
                  "--block 32 --regs 8")
            .at(0)
            .at("blocks_per_sm") == 5);
}

TEST_CASE("gpus gives each parameter's value and origin as JSON") {
  const json parameters = json::parse(Sandbox().warpsim({"gpus", "sm_20", "--json"}).out).at("parameters");
  CHECK(parameters.at("sm.shared_carveouts").at("value") == json{16384});
  CHECK(parameters.at("sm.max_warps").at("origin") == "documented");
}

TEST_CASE("gpus says which were checked against hardware") {
  const json document = json::parse(Sandbox().warpsim({"gpus", "--json"}).out);
  std::vector<std::string> checked;
  for (const json& gpu : document.at("gpus")) {
    if (gpu.at("checked_against_hardware") == true) checked.push_back(gpu.at("name"));
  }
  CHECK(checked == std::vector<std::string>{"h100", "h200"});
}
