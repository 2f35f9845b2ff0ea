#include "cli/sandbox.hpp"
#include "support/catch.hpp"

TEST_CASE("Every command that changes a GPU takes a multiple") {
  const Sandbox sandbox;
  sandbox.write("k.yaml", "{gpu: t4, grid: 400, block: 256, registers: 16, body: [fp32: 8]}\n");
  const std::string command =
      GENERATE("run k.yaml", "explain k.yaml", "occupancy --gpu t4 --block 256 --regs 16",
               "explain --gpu t4 --grid 400 --block 256 --regs 16 --achieved 40");
  CAPTURE(command);
  CHECK_THAT(sandbox.shell("warpsim " + command + " --json --set sm.max_warps=2x").out,
             containsText("\"blocks_per_sm\": 8"));
}

TEST_CASE("On another GPU, run and explain say that a description's settings were left out") {
  const Sandbox sandbox;
  sandbox.write("k.yaml", "{gpu: t4, set: {chip.sms: 4}, grid: 4, block: 32, body: [fp32: 8]}\n");
  const std::string command = GENERATE("run", "explain");
  CHECK_THAT(sandbox.warpsim({command, "k.yaml", "--gpu", "a100"}).out, containsText("was left out"));
  CHECK_THAT(sandbox.warpsim({command, "k.yaml", "--gpu", "t4"}).out, !containsText("was left out"));
}
