#include "cli/sandbox.hpp"
#include "support/catch.hpp"

TEST_CASE("The command line names the option for a remedy that the library suggests") {
  const Sandbox sandbox;
  CHECK_THAT(sandbox.shell("warpsim gpus h100 --set counter.definition=none-such 2>&1").out,
             containsText("with `warpsim gpus --definitions`"));
  sandbox.write("k.yaml", "{grid: 1, block: 32, body: [{fp32: 1}]}\n");
  CHECK_THAT(sandbox.shell("warpsim run k.yaml 2>&1").out, containsText("choose a GPU with --gpu"));
  CHECK_THAT(sandbox.shell("warpsim explain --achieved 50 --block 128").out,
             containsText("for the causes, add --gpu, --grid, --duration"));
}
