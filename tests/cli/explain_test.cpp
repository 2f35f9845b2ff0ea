#include <filesystem>
#include <nlohmann/json.hpp>

#include <warpsim/base/process.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"
#include "support/prerequisites.hpp"
#include "support/profiles.hpp"

namespace {

using nlohmann::json;

constexpr const char* kSmallKernel = "{gpu: h100, grid: 40, block: 64, body: [{fp32: 20}]}";

class ExplainSandbox : public Sandbox {
 public:
  json kernels(const std::string& arguments) const {
    const Outcome outcome = shell("warpsim explain --json " + arguments);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return json::parse(outcome.out).at("kernels");
  }
};

double endOfCauses(const json& kernel) {
  double pct = kernel.at("theoretical_occupancy_pct");
  for (const json& cause : kernel.at("causes")) pct += cause.at("points").get<double>();
  return pct;
}

double pointsOf(const json& kernel, const std::string& id) {
  for (const json& cause : kernel.at("causes")) {
    if (cause.at("id") == id) return cause.at("points");
  }
  return 0;
}

}  // namespace

TEST_CASE_METHOD(ExplainSandbox,
                 "explain reads a paste, and answers with the verdict, the causes and advice") {
  write("ncu.txt", sampleProfile("ncu.txt"));
  const Outcome outcome = shell("cat ncu.txt | warpsim explain -");
  REQUIRE(outcome.status == 0);
  CHECK(outcome.out.find("waits for its blocks") < outcome.out.find("block launch rate"));
  CHECK_THAT(outcome.out,
             containsText("inferred") && containsText("256 threads") && !containsText("less time"));

  const json kernel = kernels("ncu.txt").at(0);
  CHECK(kernel.at("blocks_per_sm") == 32);
  CHECK(kernel.at("limits").at("registers") == 128);
  CHECK(kernel.at("measured").at("achieved_occupancy_pct") == 10.25);
  CHECK(kernel.at("causes").at(0).at("basis") == "inferred");
  CHECK(endOfCauses(kernel) == Approx(10.25));
  CHECK_FALSE(kernel.contains("simulated"));
}

TEST_CASE_METHOD(ExplainSandbox, "many launches give a table by time, and --launch gives one in full") {
  const std::string one = sampleProfile("ncu.txt");
  write("many.txt", one + one + replaced(replaced(one, "scale(", "slowest("), "80.99", "900.00") +
                        replaced(one, "10.25", "525"));
  const std::string table = warpsim({"explain", "many.txt"}).out;
  CHECK(table.find("slowest") < table.find("scale"));
  CHECK_THAT(table, containsText("Impossible: 1 of 4"));
  CHECK(kernels("many.txt --launch 2").at(0).at("name") == "slowest(float *, int)");
  CHECK(kernels("many.txt --kernel scale").size() == 3);
}

TEST_CASE_METHOD(ExplainSandbox, "nvprof's two files are joined in either order") {
  write("m.csv", sampleProfile("nvprof_metrics.csv"));
  write("t.txt", sampleProfile("nvprof_trace.txt"));
  for (const char* files : {"m.csv t.txt", "t.txt m.csv"}) {
    const json joined = kernels(files);
    REQUIRE(joined.size() == 2);
    CHECK(joined[0].at("causes").at(0).at("id") == "small_grid");
  }
  CHECK_THAT(warpsim({"explain", "m.csv"}).out, containsText("--print-gpu-trace"));
}

TEST_CASE_METHOD(ExplainSandbox, "advice on registers is what a replay with that many gives") {
  write("k.yaml", R"({gpu: h100, set: {chip.sms: 8, chip.gpcs: 2}, grid: 480, block: 256, registers: 66,
                     body: [{loop: 8, body: [{load: "a[id + i * 1M]", from: acc}, fp32: 2]}]})");
  const json kernel = kernels("k.yaml").at(0);
  CHECK(endOfCauses(kernel) == Approx(kernel.at("simulated").at("achieved_occupancy_pct").get<double>()));
  CHECK(pointsOf(kernel, "unexplained") == 0);
  const json& advice = kernel.at("advice").at(0);
  CHECK(advice.at("registers") == 64);
  CHECK(advice.at("basis") == "simulated");
  const json changed = kernels("k.yaml --set launch.registers=64").at(0).at("simulated");
  CHECK(advice.at("achieved_occupancy_pct") == changed.at("achieved_occupancy_pct"));
  CHECK(
      1 + advice.at("time_change_pct").get<double>() / 100 ==
      Approx(changed.at("duration_ns").get<double>() / kernel["simulated"].at("duration_ns").get<double>()));
  CHECK(advice.at("time_change_pct") < -10);
}

TEST_CASE_METHOD(ExplainSandbox, "each step of a counter's definition is a cause") {
  write("k.yaml",
        R"({gpu: gtx480, grid: 600, block: 768, registers: 10, body: [{store: "a[id]", bytes: 16}]})");
  const json gated = kernels("k.yaml --set counter.definition=visual_profiler").at(0);
  CHECK(gated.at("causes").at(0).at("id") == "counter_gating");
  CHECK(gated.at("findings").at(0).at("severity") == "impossible");
  const json clamped =
      kernels("k.yaml --set counter.definition=visual_profiler --set counter.clamp=theoretical").at(0);
  CHECK(pointsOf(clamped, "clamp") == Approx(100 - endOfCauses(gated)));
  CHECK(endOfCauses(clamped) == Approx(100));
}

TEST_CASE_METHOD(ExplainSandbox, "a kernel's name stays text in every view") {
  const std::string name = "=k<\"</script><b>\x1b[2J\">";
  write("ncu.txt", replaced(sampleProfile("ncu.txt"), "scale(float *, int)", name));
  const Outcome outcome =
      warpsim({"explain", "ncu.txt", "--html", "a.html", "--dot", "a.dot", "--timeline", "a.json"});
  REQUIRE(outcome.status == 0);
  CHECK_THAT(outcome.out, !containsText("\x1b"));
  CHECK(kernels("ncu.txt").at(0).at("name") == name);
  CHECK_THAT(read("a.html"), !containsText("</script>") && containsText("/script"));
  CHECK(json::accept(read("a.json")));
}

TEST_CASE_METHOD(ExplainSandbox, "a report that ncu cannot open is refused with the reason") {
  write("r.ncu-rep", std::string("NVR\0", 4));
  const Outcome noNcu = shell("PATH=$(dirname $(command -v warpsim)) warpsim explain r.ncu-rep");
  CHECK(noNcu.status == 1);
  CHECK_THAT(noNcu.err, containsText("ncu is not on PATH") || containsText("ncu could not import"));
}

TEST_CASE_METHOD(ExplainSandbox, "a picture overwrites neither an input nor another picture") {
  write("ncu.txt", sampleProfile("ncu.txt"));
  write("k.yaml", kSmallKernel);
  CHECK(warpsim({"explain", "ncu.txt", "--html", "./ncu.txt"}).status == 2);
  CHECK(warpsim({"explain", "k.yaml", "--counters", "ncu.txt", "--dot", "ncu.txt"}).status == 2);
  CHECK(read("ncu.txt") == sampleProfile("ncu.txt"));
  CHECK(warpsim({"explain", "ncu.txt", "--html", "out", "--dot", "./out"}).status == 2);
}

TEST_CASE_METHOD(ExplainSandbox, "a picture that cannot be written is refused before the work") {
  write("k.yaml", kSmallKernel);
  const Outcome outcome = warpsim({"explain", "k.yaml", "--html", "absent/a.html"});
  CHECK_THAT(outcome.err, containsText("absent/a.html"));
  CHECK(outcome.out.empty());
}

TEST_CASE_METHOD(ExplainSandbox, "pictures from the first replay are those that a second one gives") {
  write("k.yaml", kSmallKernel);
  write("counters.csv", sampleProfile("nvprof_metrics.csv"));  // No model, so nothing of it is drawn.
  REQUIRE(warpsim({"explain", "k.yaml", "--timeline", "first.json"}).status == 0);
  REQUIRE(warpsim({"explain", "k.yaml", "counters.csv", "--timeline", "second.json"}).status == 0);
  CHECK_THAT(read("first.json"), containsText("block 39"));
  CHECK(read("first.json") == read("second.json"));
}

TEST_CASE_METHOD(ExplainSandbox, "early release is set against a replay without it") {
  const json kernel = kernels("$REPO/validation/corpus/causes --launch 26").at(0);
  const json& aside = kernel.at("asides").back();
  CHECK(aside.at("id") == "early_release_gain_points");
  CHECK(aside.at("value") > 10);
  CHECK_THAT(aside.at("text"), containsText("points lower") && containsText("% longer"));
}

TEST_CASE_METHOD(ExplainSandbox, "a report and its exports agree") {
  const auto packed = externalData("h100/stores.ncu-rep.xz");
  if (!packed || !hasProgram("ncu")) return;
  REQUIRE(shell("xz -dc '" + packed->string() +
                "' > r.ncu-rep && ncu -i r.ncu-rep > text && ncu -i r.ncu-rep --csv > details && "
                "ncu -i r.ncu-rep --csv --page raw > raw")
              .status == 0);
  const json report = kernels("r.ncu-rep");
  for (const char* form : {"text", "details", "raw"}) {
    const json exported = kernels(form);
    REQUIRE(exported.size() == report.size());
    for (size_t i = 0; i < report.size(); ++i) {
      const json& largest = report[i].at("causes").at(0);
      CHECK(exported[i].at("causes").at(0).at("id") == largest.at("id"));
      CHECK(pointsOf(exported[i], largest.at("id")) ==
            Approx(largest.at("points").get<double>()).margin(0.5));
    }
  }
}
