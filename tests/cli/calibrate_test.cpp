#include "sandbox.hpp"
#include "support/catch.hpp"

namespace {

const std::string kMeasurements = "calibrate/measurements/h100.jsonl";

}  // namespace

TEST_CASE("calibrate writes a GPU file that other commands read") {
  const Sandbox sandbox;
  const Outcome calibrated =
      sandbox.warpsim({"calibrate", "--from", inRepository(kMeasurements), "-o", "mine.yaml"});
  REQUIRE(calibrated.status == 0);
  CHECK_THAT(calibrated.out, containsText("Wrote mine.yaml"));
  CHECK_THAT(sandbox.warpsim({"gpus", "mine.yaml"}).out, containsText("dispatch.refill: tpc"));
}

TEST_CASE("calibrate lists what it could not measure without counters") {
  const Sandbox sandbox;
  const Outcome outcome =
      sandbox.shell("grep -v '\"launch\"' \"$REPO\"/" + kMeasurements +
                    " > timed.jsonl && warpsim calibrate --from timed.jsonl -o mine.yaml");
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, containsText("dispatch.kernel_overhead"));
  CHECK_THAT(sandbox.read("mine.yaml"), containsText("# dispatch.kernel_overhead is inherited"));
}

TEST_CASE("calibrate replaces no file unasked, and never its own input") {
  const Sandbox sandbox;
  sandbox.write("mine.yaml", "edited");
  CHECK(sandbox.warpsim({"calibrate", "--from", inRepository(kMeasurements), "-o", "mine.yaml"}).status == 1);
  CHECK(sandbox.warpsim({"calibrate", "--from", "mine.yaml", "-o", "./mine.yaml", "--force"}).status == 2);
  sandbox.write("bad.jsonl", "{");
  CHECK(sandbox.warpsim({"calibrate", "--from", "bad.jsonl", "-o", "mine.yaml", "--force"}).status == 1);
  CHECK(sandbox.read("mine.yaml") == "edited");
  CHECK(sandbox.warpsim({"calibrate", "--from", inRepository(kMeasurements), "-o", "mine.yaml", "--force"})
            .status == 0);
  CHECK_THAT(sandbox.read("mine.yaml"), containsText("inherits: h100_spec"));
}
