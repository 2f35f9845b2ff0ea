// Unlike things stand side by side only with a word that says so.
#include <nlohmann/json.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

namespace {

using Json = nlohmann::json;

struct Commands : Sandbox {
  Commands() {
    write("small.yaml", "{gpu: h100, set: {chip.sms: 4}, grid: 2000, block: 256, body: [fp32: 100]}");
  }

  Json json(const std::string& command) const {
    const Outcome outcome = shell("C=$REPO/validation/corpus; " + command + " --json");
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return Json::parse(outcome.out);
  }
  std::string notes(const std::string& command) const { return json(command).value("notes", Json()).dump(); }
};

const std::string kRun = "warpsim run $C/kinds --launch 14 ";

}  // namespace

TEST_CASE_METHOD(Commands, "A description's set applies to all the GPUs that its own is compared with") {
  CHECK(json("warpsim sweep small.yaml --gpu h100,h200")["points"][1]["speedup"].get<double>() ==
        Approx(1).margin(0.05));
  CHECK(json("warpsim sweep small.yaml --gpu h200,h100")["points"][1]["speedup"].get<double>() ==
        Approx(1).margin(0.05));
  CHECK_THAT(notes("warpsim run small.yaml --gpu h200"), containsText("was left out"));
}

TEST_CASE_METHOD(Commands, "run says how its replay differs from the run that was counted") {
  CHECK(notes(kRun) == "null");
  CHECK_THAT(notes(kRun + "--l2 warm"), containsText("starts with data in L2"));
  CHECK_THAT(notes(kRun + "--definition ncu_elapsed"), containsText("different quantities"));
  CHECK_THAT(notes(kRun + "--counters $C/kinds/counters-h200.csv"), containsText("on the NVIDIA H200"));
  const Json run = json(kRun + "--l2 warm --no-control-bits");
  CHECK(run["l2"] == "warm");
  CHECK(run["control_bits"] == false);
}

TEST_CASE_METHOD(Commands, "validate says when the counters are another GPU's") {
  const Outcome outcome = shell(
      "C=$REPO/validation/corpus/kinds; warpsim validate $C --launch 14 --counters $C/counters-h200.csv");
  CHECK_THAT(outcome.err, containsText("its counters are from NVIDIA H200, not from h100"));
}

TEST_CASE_METHOD(Commands, "Times on a GPU that was never checked say so") {
  CHECK_THAT(notes(kRun + "--gpu a100"), containsText("Times on a100 were never checked"));
  CHECK_THAT(notes(kRun + "--set sm.max_warps=96"), containsText("no hardware was held against"));
  CHECK_THAT(notes("warpsim sweep $C/kinds --launch 14 --gpu h100,b200"),
             containsText("Times on b200 were never"));
  CHECK(notes("warpsim sweep $C/kinds --launch 14 --gpu h100,h200") == "null");
}

TEST_CASE_METHOD(Commands, "A GPU file that is made with --set has a name of its own") {
  REQUIRE(
      shell("warpsim gpus h100 --set sm.max_warps=2x > wide.yaml; warpsim gpus h100 > same.yaml").status ==
      0);
  CHECK(json(kRun + "--gpu wide.yaml")["gpu"] == "h100 (changed)");
  CHECK(json(kRun + "--gpu same.yaml")["gpu"] == "h100");
}
