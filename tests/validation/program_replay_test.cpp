#include <warpsim/base/files.hpp>
#include <warpsim/validation/program_replay.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::validation;

namespace {

/// On four SMs, each of which has room for one of these blocks.
ProgramReplay replayOf(const std::string& launches) {
  const TemporaryFolder folder;
  writeFile(folder.path() / "k.yaml",
            "gpu: t4\nset: {chip.sms: 4, chip.gpcs: 1}\ngrid: 2\nblock: 32\nshared: 40K\n"
            "body: [{loop: 500, body: [fp32: 16]}]\nlaunches: " +
                launches);
  const Input input = openInput(folder.path() / "k.yaml");
  return replayProgram(input, scenarioFor(input));
}

double endOf(const ProgramReplay& program, size_t launch) {
  return program.launches.at(launch).startNs + program.launches.at(launch).durationNs;
}

}  // namespace

TEST_CASE("Busy time counts an overlap once, and no gap") {
  const ProgramReplay program{{{50, 10}, {0, 20}, {10, 20}, {12, 3}}};
  CHECK(program.spanNs() == 60);
  CHECK(program.busyNs() == 40);
  CHECK(program.kernelNs() == 53);
}

TEST_CASE("Two streams share a GPU that one launch leaves half idle") {
  const ProgramReplay serial = replayOf("[stream: a, stream: a]");
  const ProgramReplay concurrent = replayOf("[stream: a, stream: b]");
  CHECK(serial.launches.at(1).startNs >= Approx(endOf(serial, 0)));
  CHECK(concurrent.spanNs() == Approx(serial.spanNs() / 2).epsilon(0.1));
  CHECK(concurrent.kernelNs() == Approx(serial.kernelNs()).epsilon(0.1));
}

TEST_CASE("A launch waits for one that stands later in the file") {
  const ProgramReplay program = replayOf("[{after: fill}, {name: fill, stream: b}]");
  CHECK(program.launches.at(1).startNs == 0);
  CHECK(program.launches.at(0).startNs >= Approx(endOf(program, 1)));
}

TEST_CASE("The launch of the lower priority number ends first") {
  const ProgramReplay program = replayOf("[{grid: 16}, {grid: 16, stream: b, priority: -1}]");
  CHECK(endOf(program, 1) < 0.75 * endOf(program, 0));
}

TEST_CASE("A launch runs only on its SMs, which must exist") {
  CHECK(replayOf("[{grid: 8, sms: 2-3}]").spanNs() ==
        Approx(2 * replayOf("[{grid: 8, sms: 0-3}]").spanNs()).epsilon(0.1));
  CHECK_THAT(replayOf("[sms: 2-4]").failure, containsText("k.yaml:7: sms: there is no SM 4"));
}
