// What the commands leave after Ctrl-C, a full disk or a closed pipe.
#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

namespace {

constexpr const char* kKernels = R"(
gpu: h100
launches:
  - {name: brief, grid: 1, block: 32, body: [fp32: 1]}
  - {name: endless, grid: 1000000, block: 1024, body: [{loop: 100000, body: [fp32: 8]}]}
)";

constexpr const char* kCounters =
    R"csv("ID","Kernel Name","Block Size","Grid Size","sm__warps_active.avg.pct_of_peak_sustained_active"
"","","","","%"
"0","brief","(32, 1, 1)","(1, 1, 1)","1.5"
)csv";

const std::string kValidate = "warpsim validate k.yaml --counters c.csv ";
const std::string kSweep = "warpsim sweep k.yaml --axis chip.sms=2 ";

struct Study : Sandbox {
  Study() {
    write("k.yaml", kKernels);
    write("c.csv", kCounters);
  }

  /// Ctrl-C after a second of the command's own CPU time, which is in the second launch whatever the load.
  Outcome interrupted(const std::string& command) const {
    return shell(fmt::format(R"sh(env --default-signal=INT {} --jobs 1 &
        while ticks=$(cut -d ' ' -f 14 /proc/$!/stat) && ((ticks < $(getconf CLK_TCK))); do sleep 0.05; done
        kill -INT $!; wait $!)sh",
                             command));
  }
  std::string newFiles() const { return shell("ls -A | grep -vx -e k.yaml -e c.csv").out; }
};

}  // namespace

TEST_CASE("An interruption or a full disk leaves no half-written file") {
  const Sandbox sandbox;
  sandbox.write("long.yaml",
                "{grid: 100000, block: 1024, body: [{loop: 50, body: [load: 'a[random(1000000, id, i)]']}]}");
  sandbox.shell("mkdir out");
  const std::string convert = "warpsim convert long.yaml -o out/long.wst";
  const Outcome stopped = sandbox.shell(
      convert +
      " & until ls -A out | grep -q partial || ! kill -0 $!; do sleep 0.01; done; kill $!; wait $!");
  CHECK(stopped.status == 128 + SIGTERM);
  const Outcome full = sandbox.shell("ulimit -f 8; " + convert);
  CHECK(full.status == 1);
  CHECK_THAT(full.err, containsText("long.wst: cannot write"));
  CHECK(sandbox.shell("ls -A out").out.empty());
}

TEST_CASE_METHOD(Study, "After Ctrl-C, run and validate print the finished launches and no sum") {
  const Outcome outcome =
      interrupted(GENERATE(std::string("warpsim run k.yaml"), kValidate + "--csv out.csv") + " --json");
  CHECK(outcome.status == 128 + SIGINT);
  CHECK_THAT(outcome.err, containsText("interrupted after 1 of 2 launches"));
  const auto json = nlohmann::json::parse(outcome.out);
  CHECK(json.at("interrupted") == true);
  REQUIRE(json.at("kernels").size() == 1);
  CHECK(json["kernels"][0].at("simulated").at("warp_instructions") > 0);
  CHECK_FALSE((json.contains("totals") || json.contains("summary")));
  CHECK(newFiles().empty());
}

TEST_CASE_METHOD(Study, "After Ctrl-C, a sweep keeps its finished results and says where") {
  const Outcome outcome = interrupted(kSweep + "--csv out.csv --state state");
  CHECK(outcome.status == 128 + SIGINT);
  CHECK_THAT(outcome.err, containsText("resumes the sweep from state"));
  CHECK(newFiles() == "state\n");
  CHECK_THAT(shell(kSweep + "--launch 0 --state state").err,
             containsText("took 2 results from state, and replayed 0"));
}

TEST_CASE_METHOD(Study, "A sweep that is interrupted before its first result leaves nothing") {
  CHECK(interrupted(kSweep + "--launch 1").status == 128 + SIGINT);
  CHECK(newFiles().empty());
}

TEST_CASE_METHOD(Study, "A page that the disk cannot hold spoils neither the old one nor the other results") {
  write("out.html", "old");
  const Outcome outcome = shell("set -o pipefail; (ulimit -f 2; exec " + GENERATE(kValidate, kSweep) +
                                "--launch 0 --html out.html --csv out.csv) | cat");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, containsText("out.html: cannot write"));
  CHECK_THAT(outcome.out, containsText("theoretical"));
  CHECK_THAT(read("out.csv"), containsText("brief"));
  CHECK(read("out.html") == "old");
  CHECK_THAT(newFiles(), !containsText("partial"));
}

TEST_CASE_METHOD(Study, "Standard output that cannot be written is a failure that spoils no file") {
  CHECK(shell("warpsim run k.yaml --launch 0 > /dev/full").status == 1);
  CHECK(shell(GENERATE(kValidate, kSweep) + "--launch 0 --csv out.csv > /dev/full").status == 1);
  CHECK_THAT(read("out.csv"), containsText("brief"));
}

TEST_CASE_METHOD(Study, "A sweep that fills the disk goes on from the results that fitted") {
  const std::string sweep = "warpsim sweep k.yaml --launch 0 --axis chip.sms=1:20:1 --jobs 1";
  const std::string whole = shell(sweep).out;
  const Outcome full = shell("ulimit -f 2; " + sweep);
  CHECK(full.status == 1);
  CHECK(full.out.empty());
  const Outcome resumed = shell(sweep);
  CHECK_THAT(resumed.err, containsText("took "));
  CHECK(resumed.out == whole);
  CHECK(newFiles().empty());
}

TEST_CASE_METHOD(Study,
                 "An output that would destroy something, or cannot be written, is refused before the work") {
  write("run1/capture.jsonl", "");
  const auto [options, message] = GENERATE(table<std::string, std::string>({
      {"--csv ./k.yaml", "overwrite the input k.yaml"},
      {"--csv run1/counters.csv", "part of a capture"},
      {"--csv out --html ./out", "the same file"},
      {"--html nowhere/out", "No such file"},
      {"--csv -", "/dev/stdout"},
  }));
  const Outcome outcome = shell("timeout 60 " + GENERATE(kValidate, kSweep) + options);
  CHECK(outcome.status != 0);
  CHECK_THAT(outcome.err, containsText(message));
  CHECK(newFiles() == "run1\n");
}
