#include <warpsim/validation/caveats.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::validation;

TEST_CASE("A capture from a card that is not shipped replays as that card") {
  Input input = openInput("validation/corpus/puzzles");
  input.gpu = input.countersGpu = "NVIDIA H20";
  input.device = traces::DeviceAttributes{90, 78, 1980, 2619, 6144, 60 << 20};
  input.conditions = {.smMhz = 1830};
  for (const std::optional<std::string>& choice : {std::optional<std::string>(), {"sm_90"}, {"NVIDIA H20"}}) {
    const Scenario scenario = scenarioFor(input, choice);
    CHECK(scenario.asMeasured);
    CHECK(scenario.gpu.name == "NVIDIA H20");
    CHECK(scenario.gpu.chip.sms == 78);
    CHECK(scenario.gpu.timing.clocks.smMhz == 1830);
    CHECK(scenario.gpu.timing.memory.l2Bytes == 60 << 20);
    CHECK(scenario.gpu.timing.memory.dramBytesPerCycle == 1536);
    CHECK_THAT(evidenceCaveat(scenario).value(), containsText("NVIDIA H20 were never checked"));
  }
  CHECK(scenarioFor(input, "h100").gpu.chip.sms == 132);
  CHECK_FALSE(scenarioFor(input, "h100").asMeasured);
}

TEST_CASE("Counters at a locked clock are not compared with another GPU in silence") {
  Input input = openInput("validation/corpus/puzzles");
  CHECK_FALSE(clockCaveat(input, scenarioFor(input, "h200")));
  input.conditions.smMhz = 1095;
  CHECK_FALSE(clockCaveat(input, scenarioFor(input)));
  CHECK_THAT(clockCaveat(input, scenarioFor(input, "h200")).value(), containsText("counted at 1095 MHz"));
}
