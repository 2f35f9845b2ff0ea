#include <nlohmann/json.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

namespace {

class TwoStreams : public Sandbox {
 public:
  TwoStreams() {
    const std::string launch = "gpu: t4\ngrid: 4\nblock: 64\nbody: [fp32: 64]\n";
    write("plain.yaml", launch + "launches: [name: a, name: b]\n");
    write("k.yaml", launch + "launches: [name: a, {name: b, stream: 1, sms: 8-11}]\n");
  }
};

}  // namespace

TEST_CASE_METHOD(TwoStreams,
                 "run gives the joint replay beside each launch's own, and says that it is unscored") {
  const auto json = nlohmann::json::parse(shell("warpsim run k.yaml --json").out);
  const auto plain = nlohmann::json::parse(shell("warpsim run plain.yaml --json").out);
  const auto& program = json.at("program").at("simulated");
  const auto& second = json.at("kernels").at(1).at("in_program").at("simulated");
  CHECK(second.at("start_ns") < json.at("kernels").at(0).at("in_program").at("simulated").at("duration_ns"));
  CHECK(second.at("duration_ns") <= program.at("span_ns"));
  CHECK(program.at("busy_ns") < program.at("kernel_ns"));
  CHECK_THAT(json.at("program").at("notes").dump(), containsText("not been scored"));
  CHECK(json.at("totals") == plain.at("totals"));
  CHECK_FALSE(plain.contains("program"));
  CHECK_THAT(shell("warpsim run k.yaml").out, containsText("Together: ") && containsText("not been scored"));
}

TEST_CASE_METHOD(TwoStreams,
                 "run fails on a mask that the GPU cannot serve, and still gives the launches alone") {
  const Outcome outcome = shell("warpsim run k.yaml --set chip.sms=10");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, containsText("k.yaml:5: sms: there is no SM 11"));
  CHECK_THAT(outcome.out, containsText("Launch 1: b"));
}

TEST_CASE_METHOD(TwoStreams, "Whatever cannot carry the order of launches says so") {
  const std::string command =
      GENERATE("convert -o copy", "sweep --axis chip.sms=20,40", "explain", "run --launch 1");
  CAPTURE(command);
  const std::string out = shell("warpsim " + command + " k.yaml 2>&1").out;
  CHECK_THAT(out, containsText("`sms` are left out of") && !containsText("Together"));
  CHECK_THAT(shell("rm -rf copy; warpsim " + command + " plain.yaml 2>&1").out, !containsText("left out of"));
}
