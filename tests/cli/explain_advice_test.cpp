// What explain promises, and the marks that must stand beside it.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/sandbox.hpp"
#include "support/catch.hpp"

namespace {

using nlohmann::json;

class AdviceSandbox : public Sandbox {
 public:
  json kernelsOf(const std::string& command) const {
    const Outcome outcome = shell("warpsim " + command + " --json");
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return json::parse(outcome.out).at("kernels");
  }

  /// On one line, so that a phrase is found wherever it was wrapped.
  std::string textOf(const std::string& arguments) const {
    return shell("warpsim explain " + arguments + " | tr -s ' \\n' ' '").out;
  }
};

/// A wave is 32 blocks.
std::string wavesKernel(const std::string& grids, const std::string& trips = "16") {
  return fmt::format(R"({{gpu: h100, set: {{chip.sms: 4, chip.gpcs: 1}}, for: {{g: {}}}, grid: g, block: 256,
    body: [{{loop: "{}", body: [{{load: "a[id + i * 1M]", from: acc}}, fp32: 2]}}]}})",
                     grids, trips);
}

}  // namespace

TEST_CASE_METHOD(AdviceSandbox, "the gain of a grid of whole waves is what a replay of that grid gives") {
  write("k.yaml", wavesKernel("[64, 65, 80]"));
  const json kernels = kernelsOf("explain k.yaml");
  const json& advice = kernels.at(1).at("advice").at(0);
  CHECK(advice.at("basis") == "simulated");
  CHECK(advice.at("grid").at(0) == 64);
  const auto nsOf = [&](size_t launch) {
    return kernels[launch].at("simulated").at("duration_ns").get<double>();
  };
  CHECK(advice.at("time_change_pct").get<double>() == Approx(100 * (nsOf(0) / nsOf(1) - 1)));
  CHECK_THAT(advice.at("caveat"), containsText("1 block beyond") && containsText("not scored"));
  // Leaving out a fifth of the blocks would be another problem.
  CHECK(kernels.at(2).at("advice").at(0).at("id") == "grid");
  CHECK_FALSE(kernels[2]["advice"][0].contains("time_change_pct"));
}

TEST_CASE_METHOD(AdviceSandbox, "no gain is promised for leaving out the one block that has most to do") {
  write("k.yaml", wavesKernel("[65]", "16 + 8 * (block == 64)"));
  CHECK_THAT(textOf("k.yaml"), containsText("tail") && !containsText("less time"));
}

TEST_CASE_METHOD(AdviceSandbox, "figures can be typed in place of a file") {
  CHECK_THAT(textOf("--theoretical 100 --achieved 70%"), containsText("The 30 points are lost") &&
                                                             containsText("add --gpu, --grid") &&
                                                             !containsText("the file"));
  CHECK(kernelsOf("explain --gpu h100 --block 256 --regs 64 --achieved 48")
            .at(0)
            .at("theoretical_occupancy_pct") == 50);
  const json whole = kernelsOf(
                         "explain --gpu h100 --grid 264 --block 256 --regs 32 --achieved 25 --duration 0.5ms "
                         "--memory-throughput 20 --compute-throughput 10")
                         .at(0);
  CHECK(whole.at("causes").at(0).at("id") == "small_grid");
  CHECK(whole.at("measured").at("duration_ns") == 5e5);
  CHECK(whole.at("verdict").at("occupancy_matters") == "yes");
  CHECK_THAT(textOf("--gpu h100 --grid 99 --block 256 --theoretical 33"),
             containsText("cannot give a theoretical 33.0%"));
  CHECK_THAT(textOf("--gpu h100 --block 4096 --regs 32"), containsText("cannot run on h100"));
  CHECK(kernelsOf("explain --achieved 525").at(0).at("findings").at(0).at("id") == "summed_ratios");
}

TEST_CASE_METHOD(AdviceSandbox, "typed figures that could be misread are refused") {
  const std::vector<std::pair<const char*, const char*>> refusals = {
      {"--achieved 0.7", "give 70"},
      {"--achieved high", "a percentage"},
      {"--theoretical 120", "0 to 100"},
      {"--duration 42", "with its unit"},
      {"k.txt --achieved 70", "without a file"},
      {"", "missing INPUT"}};
  for (const auto& [arguments, message] : refusals) {
    const Outcome outcome = shell(std::string("warpsim explain ") + arguments);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, containsText(message));
  }
}

TEST_CASE_METHOD(AdviceSandbox, "of many traces, the pictured ones still get their control flow") {
  write("k.yaml",
        R"({gpu: h100, for: {a: [1, 2, 3, 4], b: [1, 2, 3, 4]}, grid: a, block: 32, body: [fp32: b]})");
  REQUIRE(warpsim({"explain", "k.yaml", "--dot", "k.dot"}).status == 0);
  CHECK(shell("grep -c 'where its warps wait' k.dot").out == "12\n");
}

TEST_CASE_METHOD(AdviceSandbox, "a launch's marks reach the table, the text, the JSON and the page") {
  write("k.yaml", R"({gpu: gtx480, for: {n: [1, 2, 3, 4]}, grid: 8, block: 32, body: [tensor: n]})");
  const std::string note = kernelsOf("explain k.yaml").at(0).at("notes").at(0);
  CHECK_THAT(textOf("k.yaml --html k.html"), containsText("*3 k") && containsText("Approximate: " + note));
  const std::string page = read("k.html");
  CHECK(page.find(note.substr(0, 20)) < page.find("From all slots"));
}

TEST_CASE_METHOD(AdviceSandbox, "explain names what binds a launch as run does") {
  const json streaming = kernelsOf("explain $REPO/validation/corpus/bandwidth --launch 6").at(0);
  CHECK(streaming.at("bound_by") == "dram");
  CHECK(streaming.at("verdict").at("occupancy_matters") == "no");
  write("k.yaml", wavesKernel("[2, 33, 320]", "64"));
  const json explained = kernelsOf("explain k.yaml");
  const json run = kernelsOf("run k.yaml");
  for (size_t i = 0; i < 3; ++i) CHECK(explained.at(i).at("bound_by") == run.at(i).at("bound_by"));
}

TEST_CASE_METHOD(AdviceSandbox, "times on a GPU that was never checked are marked, and an H100's are not") {
  write("k.yaml", "{grid: 8, block: 32, body: [fp32: 4]}");
  CHECK_THAT(textOf("k.yaml --gpu t4 --html k.html"),
             containsText("Caution: Times on t4 were never checked"));
  CHECK_THAT(read("k.html"), containsText("never checked"));
  CHECK(kernelsOf("explain k.yaml --gpu t4").at(0).at("findings").at(0).at("id") == "unchecked_gpu");
  CHECK_THAT(textOf("k.yaml --gpu h100"), containsText("Launch 0") && !containsText("never checked"));
}
