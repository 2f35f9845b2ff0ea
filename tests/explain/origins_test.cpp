// What a profiler's file is of: which kernels, and which GPU.
#include <fmt/format.h>

#include <warpsim/explain/explain.hpp>
#include <warpsim/explain/profile_gpu.hpp>
#include <warpsim/validation/profiles/metrics.hpp>
#include <warpsim/validation/profiles/profile.hpp>

#include "support/catch.hpp"
#include "support/nsys_export.hpp"
#include "support/profiles.hpp"

using namespace warpsim;
using namespace warpsim::explain;
using namespace warpsim::validation;

namespace {

ProfileGpu identified(const std::string& text, const std::optional<std::string>& given = {},
                      const std::vector<Setting>& settings = {}) {
  const Profile profile = parseProfile(text, "file");
  return identifyGpu(std::vector{&profile.launches.at(0)}, given, settings);
}

std::string traceOn(const std::string& card, int major, int minor, int sms) {
  return replaced(
      sampleProfile("pytorch.json"),
      R"("NVIDIA H100 80GB HBM3", "computeMajor": 9, "computeMinor": 0, "numSms": 132)",
      fmt::format(R"("{}", "computeMajor": {}, "computeMinor": {}, "numSms": {})", card, major, minor, sms));
}

std::string systemsTableOn(const std::string& card) {
  return replaced(sampleProfile("nsys.csv"), "NVIDIA A100-SXM4-40GB", card);
}

}  // namespace

TEST_CASE("a card that is not shipped is its generation, under its own name", "[origins]") {
  for (const auto& [card, minor, sms] :
       {std::tuple("NVIDIA GeForce RTX 2070 SUPER", 5, 40), {"NVIDIA TITAN V", 0, 80}}) {
    const ProfileGpu found = identified(traceOn(card, 7, minor, sms));
    CHECK(found.gpu->name == card);
    CHECK(found.gpu->architecture == static_cast<uint32_t>(70 + minor));
    CHECK(found.gpu->chip.sms == static_cast<uint32_t>(sms));
    CHECK_FALSE(found.smsAreGuessed);
    CHECK_THAT(found.notes.at(0), containsText("taken from sm_7"));
  }
  CHECK(identified(traceOn("Tesla T4", 7, 5, 40)).gpu->name == "t4");
}

TEST_CASE("a product is taken for a file without a name only if the clocks fit, and that is said",
          "[origins]") {
  const std::string turing =
      replaced(replaced(sampleProfile("ncu_raw.csv"), "\"9.0\"", "\"7.5\""), "\"132\"", "\"40\"");
  CHECK(identified(replaced(turing, "2.62", "6.99")).gpu->name == "sm_75");
  const ProfileGpu fitted = identified(replaced(turing, "2.62", "4.99"));
  CHECK(fitted.gpu->name == "t4");
  CHECK_THAT(fitted.notes.at(0), containsText("does not name its GPU"));
}

TEST_CASE("an SM count is flagged where nothing fixes it", "[origins]") {
  const ProfileGpu variant = identified(systemsTableOn("NVIDIA H100 NVL"));
  CHECK(variant.gpu->name == "NVIDIA H100 NVL");
  CHECK(variant.gpu->architecture == 90);
  CHECK(variant.smsAreGuessed);
  CHECK(identified(systemsTableOn("NVIDIA A10"), "sm_86").smsAreGuessed);
  CHECK_FALSE(identified(systemsTableOn("NVIDIA A10"), "sm_86", {{"chip.sms", "72"}}).smsAreGuessed);
  CHECK_FALSE(identified(sampleProfile("nsys.csv")).smsAreGuessed);
}

TEST_CASE("a file's measurements are never put on another GPU than it names", "[origins]") {
  const auto refuses = [](const std::string& text, const char* given, const char* own) {
    CHECK_THROWS_WITH(identified(text, given), containsText(std::string("was taken on ") + own));
  };
  refuses(sampleProfile("pytorch.json"), "h200", "NVIDIA H100 80GB HBM3");
  refuses(traceOn("NVIDIA TITAN V", 7, 0, 80), "v100", "NVIDIA TITAN V");
  refuses(sampleProfile("nsys.csv"), "sm_90", "NVIDIA A100-SXM4-40GB");
  refuses(systemsTableOn("NVIDIA A10"), "a100", "NVIDIA A10");
  refuses(sampleProfile("ncu.txt"), "h100_pcie", "a GPU with 132 SMs");
  CHECK_THAT(identified(sampleProfile("ncu.txt"), "h200").notes.at(0),
             containsText("fits h100 better than h200"));
  CHECK_THAT(identified(sampleProfile("ncu.txt"), "h100", {{"chip.sms", "66"}}).notes.at(0),
             containsText("gives 132 SMs"));

  CHECK(identified(sampleProfile("pytorch.json"), "sm_90").gpu->name == "h100");
  CHECK(identified(systemsTableOn("Tesla V100-PCIE-32GB"), "v100").gpu->name == "Tesla V100-PCIE-32GB");
  CHECK(
      identified(replaced(sampleProfile("nvprof_trace.txt"), "Tesla K40c (0)", "GeForce GTX 108"), "gtx1080")
          .gpu->name == "gtx1080");
  const TemporaryFolder folder;
  writeFile(folder.path() / "mine.yaml", "inherits: h100\n");
  CHECK(identified(sampleProfile("pytorch.json"), folder.path() / "mine.yaml").gpu->name ==
        "NVIDIA H100 80GB HBM3");
}

TEST_CASE("a trace from another maker's GPU is refused", "[origins]") {
  const std::string trace = sampleProfile("pytorch.json");
  for (const std::string& other : {traceOn("AMD Instinct MI210", 9, 0, 104),
                                   replaced(trace, "\"numSms\"", "\"warpSize\": 64, \"numSms\""),
                                   replaced(trace, R"("cpu_op", "name": "aten::add")",
                                            R"("cuda_runtime", "name": "hipLaunchKernel")")}) {
    CHECK_THROWS_WITH(parseProfile(other, "file"), containsText("an NVIDIA GPU"));
  }
}

TEST_CASE("kernels without a grid are counted and timed in a note", "[origins]") {
  const std::string trace = replaced(sampleProfile("pytorch.json"), "\"grid\": [132, 1, 1], ", "");
  const Profile profile = parseProfile(trace, "file");
  CHECK(profile.launches.size() == 1);
  CHECK_THAT(profile.notes.at(0),
             containsText("1 kernel event was left out, with 300 us, or 78.4% of the kernels' time"));
  CHECK_THROWS_WITH(parseProfile(replaced(trace, "\"grid\"", "\"other\""), "file"),
                    containsText("2 kernel events"));
  const std::string table = replaced(sampleProfile("nsys.csv"), "[CUDA memcpy Host-to-Device]", "step");
  CHECK_THAT(parseProfile(table, "file").notes.at(0),
             containsText("1 kernel event was left out, with 2.50 us"));
}

TEST_CASE("a name in which ncu has cut an unnamed namespace is mended, and joins its source page",
          "[origins]") {
  const auto named = [](const char* sample, const std::string& name) {
    return replaced(sampleProfile(sample), "scale(float *, int)", name);
  };
  const std::string text = named("ncu.txt", "void unnamed>::fill<4, unnamed>::Op, sum<unnamed>::Row>>(T2)");
  const std::string page =
      named("ncu_source.csv", "void lib::<unnamed>::fill<(int)4, lib::<unnamed>::Op>(T2)");
  const std::vector<Profile> joined = joinProfiles({parseProfile(text, "text"), parseProfile(page, "page")});
  REQUIRE(joined.size() == 1);
  REQUIRE(joined[0].launches.size() == 1);
  CHECK(joined[0].launches[0].name == "void fill<4, Op, sum<Row>>(T2)");
  CHECK(joined[0].launches[0].instructions.size() == 7);
  CHECK(parseProfile(named("ncu.txt", "f<<unnamed>::Op>()"), "text").launches[0].name ==
        "f<<unnamed>::Op>()");
}

TEST_CASE("the RTX 5090's names for DRAM's counters are read as everyone else's", "[origins]") {
  const MeasuredLaunch launch =
      parseProfile("Kernel Name,dram__bytes_op_read.sum,dram__bytes_op_write.sum\n,Mbyte,byte\nk,2.50,64\n",
                   "file")
          .launches.at(0);
  CHECK(launch.metric("dram__bytes_read.sum") == 2.5e6);
  CHECK(launch.metric("dram__bytes_write.sum") == 64);
}

TEST_CASE("the command-line profiler's log is read in both forms, and its occupancy is the theoretical one",
          "[origins]") {
  const Profile profile =
      parseProfile(sampleProfile(GENERATE("cuda_profile.log", "cuda_profile.csv")), "file");
  REQUIRE(profile.launches.size() == 1);
  CHECK(profile.launches[0].grid == Dim3{51, 2});
  CHECK(profile.launches[0].metric(metric::kDuration) == 140500);
  const Explanation explanation = explainProfile(profile).at(0);
  CHECK(explanation.name == "smooth(float*, int)");
  CHECK(explanation.gpu->name == "gtx480");
  CHECK(*explanation.theoreticalPct == Approx(66.67).margin(0.01));
  CHECK(explanation.achievedPct == 50);
}

TEST_CASE("each launch of an Nsight Systems export is explained on its own GPU", "[origins]") {
  const std::vector<Explanation> explained = explainProfile(Export().read());
  CHECK(explained[0].gpu->name == "h100");
  CHECK(explained[0].theoreticalPct == 50);
  CHECK(explained[1].gpu->name == "NVIDIA L4");
  CHECK(explained[1].gpu->architecture == 89);
  CHECK(explained[1].gpu->chip.sms == 58);
  CHECK(explained[1].gpu->timing.clocks.smMhz == 2040);
  CHECK_THAT(explainProfile(Export("UPDATE KERNELS SET greenContextId = 2").read()).at(0).missing.at(0),
             containsText("green context"));
}
