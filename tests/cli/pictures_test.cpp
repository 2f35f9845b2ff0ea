#include <unistd.h>

#include <map>
#include <nlohmann/json.hpp>

#include <warpsim/base/process.hpp>
#include <warpsim/explain/launch_groups.hpp>
#include <warpsim/report/explain/pictures.hpp>
#include <warpsim/sim/replay.hpp>
#include <warpsim/traces/sass/sass.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"
#include "support/prerequisites.hpp"

using namespace warpsim;
using namespace warpsim::explain;
using namespace warpsim::validation;

namespace {

const std::string kHostile = R"(="a"<img src=x>&lt;\N')";

void addLoop(Explanation& explanation) {
  traces::Program program{.files = {kHostile}};
  for (const char* text : {"MOV R0, 0x1", "LDG.E R2, [R4]", "FADD R3, R2, R3", "@P0 BRA 0x10", "EXIT"}) {
    const bool looped = !program.instructions.empty() && program.instructions.size() < 4;
    program.instructions.push_back(traces::parseSass(text));
    program.instructions.back().pc = static_cast<uint32_t>(16 * explanation.instructions.size());
    program.instructions.back().line = 7;
    explanation.instructions.push_back({.executed = looped ? 100U : 10U, .stalls = {10}});
  }
  explanation.instructions[2].stalls[static_cast<size_t>(sim::Stall::LongScoreboard)] = 950;
  explanation.program = std::make_shared<traces::Program>(program);
}

Explanation sample(uint32_t blocks) {
  const auto gpu = std::make_shared<const arch::Gpu>(arch::loadGpu("h100"));
  const Shape shape{.grid = {blocks}, .block = {256}, .registers = 40};
  Explanation explanation{
      .name = kHostile, .source = kHostile, .gpu = gpu, .shape = shape, .durationNs = 1000};
  explanation.limits = {{"warps", 8, false}, {"registers", 6, true}};
  explanation.theoreticalPct = 75;
  explanation.achievedPct = 50;
  explanation.causes = {{CauseId::WarpImbalance, -24, Basis::Simulated, kHostile},
                        {CauseId::Unexplained, -1}};
  explanation.watch = [=](const std::vector<sim::Observer*>& observers) {
    sim::replayLifetimes(
        *gpu, shape,
        [](uint64_t, uint32_t warp) {
          return sim::Lifetime{500 + 300 * warp, 40};
        },
        observers);
  };
  addLoop(explanation);
  return explanation;
}

std::string pageOf(const std::vector<Explanation>& explanations) {
  report::Recordings recordings({.page = true});
  recordings.complete(explanations, 2);
  return report::explanationPage(explanations, recordings);
}

std::string shownByChromium(const std::string& page) {
  const Sandbox sandbox;
  sandbox.write("page.html", page);
  return sandbox
      .shell(std::string(
                 "timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
                 "--disable-background-networking --disable-component-update --user-data-dir=profile "
                 "--dump-dom page.html") +
             (geteuid() == 0 ? " --no-sandbox" : ""))
      .out;
}

}  // namespace

TEST_CASE("A browser finds every picture on the page, and a hostile name as text") {
  const std::string page = pageOf({sample(2000), Explanation{.name = "nothing known"}});
  CHECK_THAT(page, !containsText("<img") && !containsText("<script") && !containsText("http:") &&
                       !containsText("https:"));
  if (!hasProgram("chromium")) return;
  const std::string shown = shownByChromium(page);
  CHECK_THAT(shown, containsText(R"(<h2>Launch 0: ="a"&lt;img src=x&gt;&amp;lt;\N'</h2>)"));
  for (const std::string title :
       {"From all slots to the counter", "Warps over time", "Every SM over time", "Registers per thread"}) {
    CHECK_THAT(shown, containsText("<h3>" + title + "</h3><svg"));
  }
}

TEST_CASE("Graphviz draws the causes and the loop, and a hostile name as text") {
  const std::string dot = report::explanationDot({sample(1)});
  CHECK_THAT(dot, containsText(R"("1.theoretical" -> "1.warp_imbalance")"));
  CHECK_THAT(dot, containsText(R"("2.1" -> "2.1")"));
  CHECK_THAT(dot, containsText("96.0% 0020 FADD (long_scoreboard)"));
  if (!hasProgram("dot")) return;
  CHECK_THAT(report::explanationSvg({sample(1)}),
             containsText(R"(=&quot;a&quot;&lt;img src=x&gt;&amp;lt;\N&#39;<)"));
}

TEST_CASE("A timeline's spans follow one another on each track") {
  const std::vector<Explanation> launches = {sample(1500), sample(10)};
  report::Recordings recordings({.perfetto = true});
  recordings.complete(launches, 2);
  const auto trace = nlohmann::json::parse(report::explanationTimeline(launches, recordings));
  std::map<uint32_t, std::map<double, double>> spans;
  size_t blocks = 0;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") != "X") continue;
    spans[event.at("tid")][event.at("ts")] = event.at("dur");
    blocks += event.at("name").get<std::string>().starts_with("block ") ? 1 : 0;
  }
  CHECK(blocks == 1510);
  for (const auto& [track, durations] : spans) {
    double free = 0;
    for (const auto& [start, duration] : durations)
      REQUIRE(std::exchange(free, start + duration) <= start + 1e-6);
  }
}

TEST_CASE("A page stays small for a large launch, and for many") {
  CHECK(pageOf({sample(100'000)}).size() < 600'000);
  std::vector<Explanation> many(10'000, sample(1));
  for (size_t i = 0; i < many.size(); ++i) many[i].name += std::to_string(i);
  CHECK(pageOf(many).size() < 1'000'000);
}

TEST_CASE("Of many launches, a typical one of each kernel and shape is pictured") {
  std::vector<Explanation> many(100, sample(1));
  many[77].durationNs = 2000;
  many[5] = sample(2);
  many[5].durationNs = 10;
  CHECK(picturedLaunches(many) == std::vector<size_t>{0, 5});
}

TEST_CASE("The page's table marks a figure that was not measured, and names each row's input") {
  std::vector<Explanation> launches = {sample(1), sample(1)};
  launches[1].achievedBasis = Basis::Inferred;
  launches[0].source = "runs/second.csv";
  launches[1].source = "runs/second.json";
  CHECK_THAT(pageOf(launches), containsText(">~50.0%<") && containsText(">second.json<"));
}

TEST_CASE("The page does not tell to try what saves no time") {
  Explanation launch = sample(1);
  launch.advice = {{.change = "use fewer registers", .timeChangePct = 0.2, .checked = true}};
  CHECK_THAT(pageOf({launch}), containsText("Not worth it") && !containsText("What to try"));
}
