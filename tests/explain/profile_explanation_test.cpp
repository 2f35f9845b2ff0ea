#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include <warpsim/explain/explain.hpp>
#include <warpsim/traces/sass/sass.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

#include "explain/made_up_launches.hpp"
#include "support/catch.hpp"
#include "support/profiles.hpp"

using namespace warpsim;
using namespace warpsim::explain;
using namespace warpsim::validation;
using namespace warpsim::validation::metric;

namespace {

Explanation explainedText(const std::string& text, const ProfileOptions& options = {}) {
  return explainProfile(parseProfile(text, "file"), options).back();
}

double pointsOf(const Explanation& explanation, CauseId id) {
  const auto cause = std::ranges::find(explanation.causes, id, &Cause::id);
  return cause == explanation.causes.end() ? 0 : cause->points;
}

}  // namespace

TEST_CASE(
    "one-warp blocks are put down to the launch rate, and 256 threads are advised with no promised gain") {
  const Explanation explanation = explainedText(sampleProfile("ncu.txt"));
  CHECK(explanation.gpu->name == "h100");
  CHECK(explanation.verdict.matters == Matters::Yes);
  CHECK(explanation.causes.at(0).id == CauseId::LaunchRate);
  CHECK(explanation.causes[0].points == Approx(-37).margin(3));
  CHECK_FALSE(explanation.undecided);
  const Advice& advice = explanation.advice.at(0);
  CHECK(advice.shape.block.x == 256);
  CHECK_FALSE(advice.checked);
  CHECK_FALSE(advice.timeChangePct);
  CHECK_FALSE(advice.achievedPct);
  for (const char* form : {"ncu_details.csv", "ncu_raw.csv"}) {
    CHECK(explainedText(sampleProfile(form)).causes.at(0).points == explanation.causes[0].points);
  }
}

TEST_CASE("waves of long equal blocks lose what arithmetic says, at any size") {
  CHECK(pointsOf(explained(launchOn("h100", 264, 256, {{kAchievedPct, 25}})), CauseId::SmallGrid) ==
        Approx(-75).margin(0.1));
  CHECK(pointsOf(explained(launchOn("h100", 1584, 256, {{kAchievedPct, 75}})), CauseId::Tail) ==
        Approx(-25).margin(0.5));
  const Explanation huge = explained(launchOn(
      "h100", 52'800'000, 256, {{kAchievedPct, 79}, {kElapsedCycles, 1e9}, {kActiveCycles, 1e9 - 5000}}));
  CHECK(pointsOf(huge, CauseId::WarpImbalance) == Approx(-20).margin(1.5));
  CHECK_FALSE(huge.undecided);
}

TEST_CASE(
    "idle SMs point to uneven blocks, and one wave without them is undecided until blocks are counted") {
  CHECK(
      explained(launchOn("h100", 21120, 256, {{kAchievedPct, 80}, {kElapsedCycles, 2e6}})).causes.at(0).id ==
      CauseId::Tail);
  const Explanation open = explained(launchOn("h100", 1056, 256, {{kAchievedPct, 50}}));
  REQUIRE(open.undecided);
  CHECK_THAT(open.undecided->command, containsText("warpsim capture"));
  for (const auto& [blocks, cause] : {std::pair(4.0, CauseId::Tail), {8.0, CauseId::WarpImbalance}}) {
    const Explanation counted = explained(launchOn(
        "h100", 1056, 256, {{kAchievedPct, 50}, {kActiveCyclesSum, 132e6}, {kBlockCycles, 132e6 * blocks}}));
    CHECK(counted.causes.at(0).id == cause);
    CHECK_FALSE(counted.undecided);
  }
}

TEST_CASE("without any time, short warps and uneven ones are both left open") {
  for (const uint32_t threads : {32, 256}) {
    MeasuredLaunch launch{.gpu = "h100",
                          .grid = Dim3{52800},
                          .block = Dim3{threads},
                          .metrics = {{std::string(kAchievedPct), 12}}};
    const Explanation explanation = explained(launch);
    REQUIRE(explanation.undecided);
    CHECK(std::ranges::count(explanation.undecided->causes, CauseId::LaunchRate) == 1);
    CHECK_THAT(explanation.missing.back(), containsText("SpeedOfLight"));
  }
}

TEST_CASE("a source page settles whether blocks or warps are uneven, and shows where warps wait and exit") {
  const auto with = [](const char* index) {
    MeasuredLaunch launch = launchOn("h100", 1056, 256, {{kAchievedPct, 30}});
    const uint64_t all = 1056 * 8;
    launch.instructions = {{0x00, fmt::format("S2R R0, {}", index), all},
                           {0x10, "ISETP.GE.AND P0, PT, R0, 0x40, PT", all},
                           {0x20, "@P0 EXIT", all},
                           {0x28, "MOV R1, RZ", all / 4},
                           {.address = 0x30,
                            .text = "MUFU.RCP R1, R1",
                            .executed = all * 250,
                            .samples = 900,
                            .stall = "short_scoreboard"},
                           {0x40, "@P1 BRA 0x30", all * 250},
                           {0x50, "EXIT", all / 4}};
    return explained(launch);
  };
  const Explanation byThread = with("SR_TID.X");
  CHECK(byThread.causes.at(0).id == CauseId::WarpImbalance);
  CHECK_FALSE(byThread.undecided);
  CHECK(byThread.waits.at(0).text == "MUFU.RCP R1, R1");
  CHECK(byThread.earlyExits.at(0).sharePct == 75);
  CHECK(std::ranges::find(byThread.asides, "rebuilt_achieved_pct", &SideFigure::id)->value ==
        Approx(20).margin(6));
  const Explanation byBlock = with("SR_CTAID.X");
  CHECK(byBlock.causes.at(0).id == CauseId::Tail);
  CHECK_FALSE(byBlock.undecided);
}

TEST_CASE("a source page's jumps lead to offsets in its program") {
  MeasuredLaunch launch = launchOn("h100", 1056, 256, {{kAchievedPct, 30}});
  launch.instructions = {{0x7f0000001000, "@P0 BRA `(.L_x_0) 0x7f0000001020", 8448},
                         {0x7f0000001010, "MOV R1, RZ", 100},
                         {0x7f0000001020, "EXIT", 8448}};
  CHECK(traces::branchAddress(explained(launch).program->instructions.at(0)) == 0x20);
}

TEST_CASE("a kernel at a unit's limit is not told to even out its work") {
  const auto adviceAt = [](double dramPct) {
    return explained(launchOn("h100", 99000, 256, {{kAchievedPct, 50}, {kDramPct, dramPct}})).advice;
  };
  CHECK(adviceAt(20).at(0).id == "even_work");
  CHECK(adviceAt(91).empty());
}

TEST_CASE("a trace without its columns of shared memory says that the ceiling may be too high") {
  const std::string trace = replaced(sampleProfile("nsys.csv"), "SMem", "Other");
  CHECK_THAT(explainedText(trace).missing.at(0), containsText("no shared memory"));
}

TEST_CASE("launches that only have a time get the same answer together as alone") {
  Profile profile{.source = "file"};
  for (uint32_t i = 0; i < 40; ++i) {
    profile.launches.push_back({.name = "k",
                                .gpu = "h100",
                                .grid = Dim3{5000 + i % 2},
                                .block = Dim3{128U << (i % 3)},
                                .metrics = {{std::string(kDuration), 20000.0 + 30 * i}}});
  }
  const std::vector<Explanation> together = explainProfile(profile);
  for (size_t i = 0; i < together.size(); ++i)
    CHECK(together[i].achievedPct == explained(profile.launches[i]).achievedPct);
}

TEST_CASE("of many launches, only the median one of the longest kernels and shapes keeps its model") {
  Profile profile{.source = "file"};
  for (uint32_t i = 0; i < 40; ++i) {
    profile.launches.push_back(
        launchOn("h100", 1 + i % 20, 32, {{kAchievedPct, 1.5}, {kDuration, 1000.0 + i}}));
  }
  const std::vector<Explanation> explanations = explainProfile(profile);
  for (size_t i = 0; i < explanations.size(); ++i)
    CHECK(static_cast<bool>(explanations[i].watch) == (i >= 20 - kMostDetailed && i < 20));
}

TEST_CASE("the verdict says first when occupancy is not the matter") {
  const Explanation saturated =
      explained(launchOn("h100", 99000, 32, {{kAchievedPct, 45}, {kDramPct, 91}, {kMemoryPct, 91}}));
  CHECK(saturated.verdict.matters == Matters::No);
  CHECK_THAT(saturated.verdict.text, containsText("91% of DRAM"));
  const Explanation product = explainProfile(parseProfile(sampleProfile("pytorch.json"), "file")).at(0);
  CHECK(product.verdict.matters == Matters::No);
  CHECK_THAT(product.verdict.text, containsText("one block per SM"));
  CHECK(product.advice.empty());
}

TEST_CASE("a PyTorch trace's figure is called a formula, and a Triton kernel is told of num_warps") {
  const Explanation explanation = explainedText(sampleProfile("pytorch.json"));
  CHECK_FALSE(explanation.measured->achievedOccupancyPct);
  CHECK(explanation.achievedBasis == Basis::Inferred);
  CHECK(explanation.causes.at(0).id == CauseId::LaunchRate);
  CHECK_THAT(findingsOf(explanation), containsText(" formula_estimate "));
  CHECK_THAT(explanation.advice.at(0).change, containsText("num_warps"));
  MeasuredLaunch staged = launchOn("h100", 9000, 128, {{kAchievedPct, 18}, {kDynamicShared, 60000}});
  staged.name = "row_norm";
  staged.processName = "python3";
  CHECK_THAT(explained(staged).advice.at(0).change, containsText("num_stages"));
}

TEST_CASE("the GPU follows from what the file has, and an option is named for the rest") {
  const std::string text = sampleProfile("ncu.txt");
  const std::string uncounted = replaced(text, "# SMs", "# TPCs");
  CHECK(explainedText(replaced(replaced(uncounted, "31.03", "35.93"), "2.62", "1.59")).gpu->name ==
        "h100_pcie");
  CHECK(explainedText(replaced(uncounted, "31.03", "52.51")).gpu->chip.sms == 78);
  CHECK(explainedText(replaced(text, "2.62", "3.20")).gpu->name == "h200");
  CHECK(explainedText(replaced(text, " 1.98", " 1.41")).gpu->timing.clocks.smMhz == 1410);
  CHECK_THAT(explainedText(replaced(uncounted, "Waves Per", "No")).missing.at(0),
             containsText("set chip.sms"));
  CHECK_THAT(explainedText(replaced(text, ", CC 9.0", "")).missing.at(0), containsText("choose another GPU"));
  const std::string unknown = replaced(sampleProfile("nsys.csv"), "A100-SXM4-40GB", "Z9");
  CHECK_THAT(explainedText(unknown).missing.at(0), containsText("choose a GPU"));
  CHECK(explainedText(unknown, {.gpu = "sm_80", .settings = {{"chip.sms", "50"}}}).missing.empty());
  CHECK_THROWS_WITH(explainedText(text, {.gpu = "t4"}), containsText("compute capability 9.0"));
}

TEST_CASE("any totals give causes that add up, the same on any number of threads") {
  std::mt19937 random(2);
  const auto upTo = [&](double most) { return std::exp(std::log(most) * (random() % 1000) / 1000); };
  Profile profile{.source = "file"};
  for (int i = 0; i < 300; ++i) {
    const double elapsed = upTo(1e10);
    const char* gpu = std::array{"h100", "t4", "gtx480", "rtx4090", "8800gtx"}[random() % 5];
    const auto grid = static_cast<uint32_t>(upTo(2e9));
    const auto block = static_cast<uint32_t>(1 + random() % 512);
    profile.launches.push_back(launchOn(gpu, grid, block,
                                        {{kAchievedPct, upTo(130)},
                                         {kElapsedCycles, elapsed},
                                         {kActiveCycles, elapsed / upTo(3)},
                                         {kDynamicShared, std::floor(upTo(16000))}}));
  }
  const std::vector<Explanation> alone = explainProfile(profile, {.jobs = 1});
  const std::vector<Explanation> together = explainProfile(profile, {.jobs = 3});
  for (size_t i = 0; i < alone.size(); ++i) {
    CAPTURE(i, alone[i].failure);
    REQUIRE(alone[i].theoreticalPct);
    double sum = *alone[i].theoreticalPct;
    for (const Cause& cause : alone[i].causes) {
      sum += cause.points;
      CHECK(pointsOf(together[i], cause.id) == cause.points);
    }
    CHECK(sum == Approx(*alone[i].achievedPct).margin(1e-9));
  }
}
