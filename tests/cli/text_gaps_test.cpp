#include "cli/sandbox.hpp"
#include "support/accelsim_text.hpp"
#include "support/catch.hpp"

TEST_CASE("Every command that replays a text says which blocks it lacks, also after a conversion") {
  const Sandbox sandbox;
  std::string text = AccelSimText{.blocks = 9}.copyKernel();
  const size_t first = text.find("#BEGIN_TB");
  sandbox.write("k.traceg", text.erase(first, text.rfind("#BEGIN_TB") - first));
  const std::string script =
      GENERATE("warpsim run k.traceg", "warpsim run k.traceg --l2 warm --json",
               "warpsim explain k.traceg --json", "warpsim sweep k.traceg --axis chip.sms=1,2 --json",
               "warpsim convert k.traceg -o k.wst && warpsim run k.wst");
  CAPTURE(script);
  CHECK_THAT(sandbox.shell(script).out, containsText("no instructions for 8 of its 9 blocks"));
}
