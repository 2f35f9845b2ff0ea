#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/sandbox.hpp"
#include "support/accelsim_text.hpp"
#include "support/catch.hpp"

namespace {

using Json = nlohmann::json;

const std::string kSweep =
    "warpsim sweep a.traceg --gpu h100 --axis chip.sms=2,4 --axis sm.max_warps=8:24:8 --json ";

struct Study : Sandbox {
  Study() {
    write("a.traceg", AccelSimText{.blocks = 132, .warps = 4}.copyKernel());
    write("b.traceg",
          AccelSimText{.name = "=<b>\"x\"", .blocks = 3, .warps = 8, .registers = 128}.copyKernel());
  }

  Json json(const std::string& script) const {
    const Outcome outcome = shell(script);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return Json::parse(outcome.out);
  }
};

}  // namespace

TEST_CASE("sweep: each point is the run with its settings, in the order of the axes") {
  const Study study;
  const Json sweep = study.json(kSweep);
  REQUIRE(sweep["points"].size() == 6);
  const Json& point = sweep["points"][4];
  CHECK(point["set"] == Json{{"chip.sms", 4}, {"sm.max_warps", 16}});
  const Json run =
      study.json("warpsim run a.traceg --gpu h100 --set chip.sms=4 --set sm.max_warps=16 --json");
  CHECK(point["kernels"][0]["simulated"] == run["kernels"][0]["simulated"]);
  CHECK(point["speedup"].get<double>() ==
        Approx(sweep["baseline"]["duration_ns"].get<double>() / point["duration_ns"].get<double>()));
  CHECK(point["bound_by"] == "warps_limit");
  CHECK(study.shell("ls -A").out == "a.traceg\nb.traceg\n");
}

TEST_CASE("sweep: a range takes sizes and multiples") {
  const Json points = Study().json(
      "warpsim sweep b.traceg --axis launch.shared=0:48K:24K --axis chip.sms=0.5x:1x:0.25x --json")["points"];
  REQUIRE(points.size() == 9);
  CHECK(points[4]["set"] == Json{{"launch.shared", 24576}, {"chip.sms", "0.75x"}});
}

TEST_CASE("sweep: the results are identical for any number of jobs") {
  const Study study;
  study.write("kernelslist.g", "a.traceg\nb.traceg\na.traceg\n");
  const std::string l2 = GENERATE("cold", "warm", "carried");
  const std::string sweep =
      "warpsim sweep kernelslist.g b.traceg --axis l2.bytes=0.5x,1x --axis chip.sms=2,6 --json --l2 " + l2;
  const Json alone = study.json(sweep + " --jobs 1");
  CHECK(study.json(sweep + " --jobs 2") == alone);
  CHECK(study.json(sweep + " --jobs 7") == alone);
  const Json run = study.json("warpsim run kernelslist.g --set chip.sms=6 --json --l2 " + l2);
  CHECK(alone["points"][3]["kernels"][2]["simulated"] == run["kernels"][2]["simulated"]);
}

TEST_CASE("sweep: GPUs are compared with the first, by the geometric mean over the inputs") {
  const Json sweep = Study().json("warpsim sweep a.traceg b.traceg --gpu h100,v100 --json");
  CHECK(sweep["points"][0]["geomean_speedup"] == 1.0);
  const Json& v100 = sweep["points"][1];
  CHECK(v100["set"]["gpu"] == "v100");
  CHECK(v100["geomean_speedup"].get<double>() ==
        Approx(std::sqrt(v100["inputs"][0]["speedup"].get<double>() *
                         v100["inputs"][1]["speedup"].get<double>())));
}

TEST_CASE("sweep: a point that cannot run is a row with its reason") {
  const Study study;
  const Json sweep = study.json(
      "warpsim sweep b.traceg --axis sm.registers=0.25x,1x --axis sm.max_warps=2,64 --json --csv out.csv");
  CHECK_THAT(sweep["points"][0]["error"].get<std::string>(), containsText("sm.schedulers"));
  CHECK_THAT(sweep["points"][1]["error"].get<std::string>(), containsText("registers"));
  CHECK(sweep["points"][3]["speedup"] == 1.0);
  CHECK(study.shell("wc -l < out.csv").out == "5\n");
}

TEST_CASE("sweep: a damaged trace is a row too, and a failure of the command") {
  const Study study;
  study.write("b.traceg", study.read("b.traceg").substr(0, 1000));
  const Outcome outcome = study.shell("warpsim sweep a.traceg b.traceg --axis chip.sms=2");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.out, containsText("b.traceg:"));
}

TEST_CASE("sweep: it resumes from whole results, and from none of other inputs or settings") {
  const Study study;
  const Json whole = study.json(kSweep + "--state state");
  study.shell(
      "cd state && for file in *; do { head -n 3 $file; tail -n 1 $file | head -c 99; } > cut; mv cut $file; "
      "done");
  const Outcome resumed = study.shell(kSweep + "--state state");
  CHECK_THAT(resumed.err, containsText("took 3 results from state, and replayed 4"));
  CHECK(Json::parse(resumed.out) == whole);

  CHECK(study.shell(kSweep + "--state state --set dram.latency_ns=900").err.empty());
  study.write("a.traceg", AccelSimText{.blocks = 132, .warps = 4, .registers = 33}.copyKernel());
  CHECK(study.shell(kSweep + "--state state").err.empty());
}

TEST_CASE("sweep: shards, counted from 0 or from 1, merge into the whole") {
  const Study study;
  const Json whole = study.json(kSweep);
  const int first = GENERATE(0, 1);
  for (int shard = first; shard < first + 3; ++shard) {
    const Json part = study.json(kSweep + fmt::format("--shard {}/3", shard));
    CHECK(part["points"] == Json::array({whole["points"][shard % 3], whole["points"][shard % 3 + 3]}));
  }
  const Outcome merged = study.shell(kSweep);
  CHECK_THAT(merged.err, containsText("and replayed 0"));
  CHECK(Json::parse(merged.out) == whole);
}

TEST_CASE("sweep: the sensitivity view finds the scarce resource") {
  // Enough lines to keep every DRAM channel busy.
  const Study study;
  study.write("long.traceg", AccelSimText{.blocks = 1320, .warps = 4}.copyKernel());
  const Json sweep =
      study.json("warpsim sweep long.traceg --set dram.bytes_per_cycle=1 --sensitivity --json");
  CHECK(sweep["sensitivity"][0]["resource"] == "DRAM bandwidth");
  CHECK(sweep["sensitivity"][0]["doubled_speedup"] > 1.5);
  CHECK(sweep["baseline"]["bound_by"] == "dram");
  for (const Json& point : sweep["points"]) CHECK(point.value("error", "").empty());
}

TEST_CASE("sweep: it says where a what-if cannot be trusted") {
  const Json points = Study().json(
      "warpsim sweep a.traceg --axis chip.sms=132,200 --axis launch.registers=32,24 --json")["points"];
  CHECK_FALSE(points[0].contains("caveats"));
  CHECK_THAT(points[1]["caveats"].dump(), containsText("spill"));
  CHECK_THAT(points[2]["caveats"].dump(), containsText("sized for the 132 SMs"));
}

TEST_CASE("sweep: names stay text in the page and the CSV file") {
  const Study study;
  study.json(
      "mv b.traceg '<i>.traceg' && warpsim sweep '<i>.traceg' --axis chip.sms=2,4 --axis sm.policy=lrr,gto "
      "--html out.html --csv out.csv --json");
  CHECK_THAT(study.read("out.html"),
             containsText("&#60;i&#62;") && !containsText("<i>") && containsText("<svg"));
  CHECK_THAT(study.read("out.csv"), containsText("\"'=<b>\"\"x\"\"\""));
}

TEST_CASE("sweep: a wrong request is refused before any replay") {
  const auto [options, status, message] = GENERATE(table<std::string, int, std::string>({
      {"", 2, "--axis"},
      {"--axis chip.sms", 2, "KEY=V1,V2"},
      {"--axis chip.sms=8:2:2", 2, "does not lead to its stop"},
      {"--axis chip.sms=2:8:0", 2, "does not lead to its stop"},
      {"--axis chip.sms=1:1e15:1", 2, "at most 100000 points"},
      {"--axis chip.sms=2 --axis chip.sms=4", 2, "two axes"},
      {"--axis chip.sms=2 --shard 4/3", 2, "--shard takes I/N"},
      {"--axis chip.sms=2 --set gpu=h200", 2, "use --gpu"},
      {"--axis sm.max_wraps=2x", 1, "sm.max_warps"},
      {"--axis chip.sms=2,many", 1, "many"},
      {"--gpu h100,h999", 1, "h999"},
  }));
  const Outcome outcome = Study().shell("warpsim sweep a.traceg " + options);
  CHECK(outcome.status == status);
  CHECK_THAT(outcome.err, containsText(message));
}
