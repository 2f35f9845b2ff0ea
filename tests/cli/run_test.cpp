#include <nlohmann/json.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

namespace {

using nlohmann::json;

constexpr const char* kTwoKernels = R"(
gpu: h100
launches:
  - {name: produce, grid: 600, block: 256, registers: 32, body: [store: "a[id]"]}
  - {name: "=consume<\"\e[2J\">", grid: 600, block: 256, registers: 64, body: [load: "a[id]", fp32: 20]}
)";

class RunSandbox : public Sandbox {
 public:
  RunSandbox() { write("two.yaml", kTwoKernels); }

  json run(const std::string& arguments) const {
    const Outcome outcome = shell("warpsim run --json " + arguments);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return json::parse(outcome.out);
  }
  json simulated(const std::string& arguments, size_t launch) const {
    return run(arguments).at("kernels").at(launch).at("simulated");
  }
};

}  // namespace

TEST_CASE_METHOD(RunSandbox, "run prints the fixed JSON keys, and totals that add up") {
  const json output = run("two.yaml");
  CHECK(output.at("schema") == 1);
  CHECK(output.at("gpu") == "h100");
  const json& kernel = output.at("kernels").at(1);
  CHECK(kernel.at("blocks_per_sm") == 4);
  CHECK(kernel.at("theoretical_occupancy_pct") == 50.0);
  CHECK(kernel.at("limits").at("registers") == 4);
  CHECK_FALSE(kernel.contains("measured"));
  const json& total = output.at("totals").at("simulated");
  for (const char* key : {"active_warps", "active_cycles", "elapsed_cycles", "warp_instructions"}) {
    CHECK(total.at(key) == output["kernels"][0]["simulated"].at(key).get<uint64_t>() +
                               kernel["simulated"].at(key).get<uint64_t>());
  }
  CHECK(total.at("achieved_occupancy_pct").get<double>() ==
        Approx(100 * total["active_warps"].get<double>() / total["active_cycles"].get<double>() / 64));
}

TEST_CASE_METHOD(RunSandbox, "run's results depend neither on --jobs nor on the other launches selected") {
  const json all = run("two.yaml --jobs 1");
  CHECK(run("two.yaml --jobs 7") == all);
  CHECK(run("two.yaml --launch 1").at("kernels") == json::array({all["kernels"][1]}));
  CHECK(run("two.yaml --kernel '^pro'").at("kernels") == json::array({all["kernels"][0]}));
}

TEST_CASE_METHOD(RunSandbox, "L2 can start cold, warm, or as the launch before left it") {
  CHECK(simulated("two.yaml", 1).at("l2_hit_pct") < 60);
  CHECK(simulated("two.yaml --l2 warm --launch 1", 0).at("l2_hit_pct") > 90);
  CHECK(simulated("two.yaml --l2 carried", 1).at("l2_hit_pct") > 90);
  CHECK(simulated("two.yaml --l2 carried --launch 1", 0) == simulated("two.yaml", 1));
}

TEST_CASE_METHOD(RunSandbox, "The options --gpu, --set and --definition change the answer") {
  CHECK(run("two.yaml --gpu k40c").at("gpu") == "k40c");
  CHECK(run("two.yaml --set sm.max_warps=16")["kernels"][0].at("blocks_per_sm") == 2);
  CHECK(run("two.yaml --set launch.shared=100K")["kernels"][0].at("blocks_per_sm") == 2);
  CHECK(simulated("two.yaml --set chip.sms=16", 1).at("elapsed_cycles") >
        simulated("two.yaml", 1).at("elapsed_cycles"));
  const json output = run("two.yaml --definition nvprof --definition ncu");
  CHECK(output.at("definition") == "nvprof");
  CHECK(output["kernels"][0].at("definitions").size() == 3);
}

TEST_CASE_METHOD(RunSandbox, "A launch that cannot fit fails alone") {
  const Outcome outcome = shell("warpsim run two.yaml --json --set sm.registers=8192");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, containsText("launch 1: ") && containsText("registers"));
  const json kernels = json::parse(outcome.out).at("kernels");
  CHECK(kernels.at(0).contains("simulated"));
  CHECK(kernels.at(1).contains("error"));
}

TEST_CASE_METHOD(RunSandbox, "run says what is wrong with its input") {
  write("notes.txt", "hello");
  write("traces.tar.xz", "");
  write("UPPER.YAML", "gird: 1");
  write("cut.wst", "WSTRACE\n\x01");
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"missing", 1, "missing: no such file"},
      {".", 1, "no capture"},
      {"notes.txt", 1, "warpsim explain"},
      {"traces.tar.xz", 1, "unpack it"},
      {"UPPER.YAML", 1, "did you mean 'grid'"},
      {"cut.wst", 1, "truncated"},
      {"two.yaml --gpu h1000", 1, "h100"},
      {"two.yaml --set sm.max_warp=8", 1, "sm.max_warps"},
      {"two.yaml --launch 2", 1, "0 to 1"},
      {"two.yaml --kernel nothing", 1, "no launch matches"},
      {"two.yaml --counters notes.txt", 1, "notes.txt"},
      {"two.yaml --kernel '('", 2, "regular expression"},
      {"two.yaml --set chip.sms", 2, "KEY=VALUE"},
  };
  for (const auto& [arguments, status, message] : cases) {
    const Outcome outcome = shell("warpsim run " + arguments);
    INFO(arguments);
    CHECK(outcome.status == status);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, containsText(message));
  }
}

TEST_CASE_METHOD(RunSandbox, "A kernel's name cannot drive the terminal") {
  const Outcome outcome = warpsim({"run", "two.yaml"});
  CHECK_THAT(outcome.out, containsText(R"(=consume<"\x1b[2J">)") && !containsText("\x1b"));
  CHECK(outcome.err.empty());
}
