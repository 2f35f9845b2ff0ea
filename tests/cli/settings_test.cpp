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
