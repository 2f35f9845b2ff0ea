#include <warpsim/traces/format/capture_folder.hpp>
#include <warpsim/traces/format/trace_reader.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

using namespace warpsim;

TEST_CASE("A copy of a capture keeps its numbers, repeats, device, notes and the mark of an interruption") {
  const Sandbox box;
  const Outcome outcome = box.shell(R"(
    cp -r "$REPO/tests/traces/data/capture-2" cut
    sed -i 's/{"complete":true}/{"note":"a launch was left out"}/' cut/capture.jsonl
    warpsim convert cut --launch 3 --launch 6 -o copy && warpsim convert cut --launch 6 -o one.wst &&
      warpsim run copy --launch 6)");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, containsText("Launch 6: churn") && containsText("interrupted") &&
                              containsText("a launch was left out"));
  const traces::Launch first = traces::openCapture(box.path("copy")).launches.at(0);
  CHECK(first.number == 3);
  CHECK(first.repeats == std::vector<uint64_t>{5});
  CHECK(first.info.device.value().sms == 132);
  CHECK(traces::openTraceFile(box.path("one.wst")).info.device == first.info.device);
}
