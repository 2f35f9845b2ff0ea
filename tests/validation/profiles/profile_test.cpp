#include <fmt/format.h>

#include <filesystem>
#include <random>

#include <warpsim/base/process.hpp>
#include <warpsim/validation/profiles/metrics.hpp>
#include <warpsim/validation/profiles/profile.hpp>
#include <warpsim/validation/profiles/quantity.hpp>

#include "support/catch.hpp"
#include "support/prerequisites.hpp"
#include "support/profiles.hpp"

using namespace warpsim;
using namespace warpsim::validation;

namespace {

MeasuredLaunch firstOf(const std::string& bytes) { return parseProfile(bytes, "file").launches.at(0); }
Profile sample(const std::string& name) { return parseProfile(sampleProfile(name), name); }

/// As a German locale prints it.
std::string withDecimalCommas(std::string text) {
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    if (std::isdigit(text[i - 1]) == 0 || std::isdigit(text[i + 1]) == 0) continue;
    text[i] = text[i] == '.' ? ',' : text[i] == ',' ? '.' : text[i];
  }
  return text;
}

std::string inUtf16(const std::string& ascii) {
  std::string wide = "\xff\xfe";
  for (const char letter : ascii) wide += {letter, '\0'};
  return wide;
}

}  // namespace

TEST_CASE("Nsight Compute's text, details CSV and raw CSV give one launch, in base units") {
  const MeasuredLaunch text = sample("ncu.txt").launches.at(0);
  CHECK(text.name == "scale(float *, int)");
  CHECK(text.architecture == 90);
  CHECK(text.process == 77);
  CHECK(text.grid == Dim3{131072});
  CHECK(text.metric(metric::kSms) == 132);
  CHECK(text.metric(metric::kElapsedCycles) == 160350);
  CHECK(text.metric(metric::kActiveCycles) == 155620.5);
  CHECK(*text.metric(metric::kDuration) == Approx(80990));
  CHECK(*text.metric(metric::kSmClock) == Approx(1.98e9));
  CHECK(*text.metric(metric::kCarveout) == Approx(65540));
  for (const char* name : {"ncu_details.csv", "ncu_raw.csv"}) {
    const MeasuredLaunch other = sample(name).launches.at(0);
    CHECK(other.name == text.name);
    CHECK(other.block == text.block);
    CHECK(other.metrics == text.metrics);
  }
}

TEST_CASE("the way in which a file was saved changes nothing") {
  const std::string name = GENERATE("ncu.txt", "ncu_details.csv", "ncu_raw.csv", "nvprof_summary.txt",
                                    "nvprof_trace.txt", "nvprof_metrics.csv", "nsys.csv", "pytorch.json");
  CAPTURE(name);
  const std::string clean = sampleProfile(name);
  std::vector<std::string> saved = {replaced(clean, "\n", "\r\n"),
                                    replaced(clean, "\n", "\r"),
                                    "\xef\xbb\xbf" + clean,
                                    inUtf16(clean),
                                    runProgram({"gzip", "-c"}, clean).output,
                                    replaced(clean, "\n", "\n\n")};
  if (name.ends_with("json")) {
    saved.push_back(replaced(clean, "\"dur\": 9", "\"dur\": inf"));
  } else {
    saved.push_back(replaced(replaced(clean, " ", "\u00a0"), "\n", "\x1b[0m\n\x1b[1;32m"));
  }
  if (name.starts_with("ncu")) {
    saved.push_back(withDecimalCommas(clean));
    saved.push_back(replaced(clean, "\",\"", "\";\""));
    saved.push_back(replaced(replaced(clean, "160,350", "160\u202f350"), "155,620", "155 620"));
    saved.push_back("Duration: 3 ms, Grid Size 4\n" + replaced(clean, "\n", "\nstep 3, loss 0.5\n"));
  }
  const MeasuredLaunch expected = firstOf(clean);
  for (size_t i = 0; i < saved.size(); ++i) {
    CAPTURE(i);
    const MeasuredLaunch launch = firstOf(saved[i]);
    CHECK(launch.name == expected.name);
    CHECK(launch.architecture == expected.architecture);
    CHECK(launch.metrics == expected.metrics);
  }
}

TEST_CASE("a number reads back from any locale's spelling") {
  std::mt19937_64 random(4);
  for (int round = 0; round < 2000; ++round) {
    const uint64_t whole = random() >> (24 + random() % 40);
    const uint64_t cents = random() % 100;
    for (const auto& [group, point] : {std::pair(",", "."), {".", ","}, {" ", ","}, {"'", "."}, {"", ","}}) {
      std::string text = std::to_string(whole);
      for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, group);
      const auto number = parseQuantity(fmt::format("{}{}{:02}", text, point, cents));
      REQUIRE(number);
      REQUIRE(number->value ==
              Approx(static_cast<double>(whole) + static_cast<double>(cents) / 100).epsilon(1e-12));
    }
  }
  for (const char* text : {"1.2.3", "1,2,3.4", "-5", "12x3", "1e999", ""}) CHECK_FALSE(parseQuantity(text));
}

TEST_CASE("a mark before three digits is settled by the rest of the file, or refused") {
  const std::string heading =
      "Kernel Name;launch__grid_size;gpu__time_duration.sum;sm__cycles_active.avg\n;;us;cycle\n";
  CHECK(firstOf(heading + "k;1,024;1,024;7.5").metric(metric::kDuration) == 1024000);
  CHECK(firstOf(heading + "k;1.024;1,024;7,5").metric(metric::kDuration) == 1024);
  CHECK(firstOf(heading + "k;1.024;1,024;7,5").grid == Dim3{1024});
  CHECK_THROWS_WITH(firstOf(heading + "k;8;1,024;7"),
                    containsText("file:3") && containsText("thousands or decimals"));
}

TEST_CASE("older text has a time in the kernel's line, other labels and no capability") {
  const MeasuredLaunch launch = firstOf(
      "  axpy(float*), 2020-Oct-30 17:40:42, Context 1, Stream 7\n    Section: GPU Speed Of Light\n"
      "    SM Frequency   cycle/usecond   875,84\n    SOL FB  %  84,58\n    Elapsed Cycles  cycle  13 181 "
      "137\n"
      "    Duration  msecond  10,55\n    SM [%]  %  3,34\n    Block Size  256\n    Grid Size  1 024\n");
  CHECK(launch.name == "axpy(float*)");
  CHECK(*launch.metric(metric::kSmClock) == Approx(875.84e6));
  CHECK(*launch.metric(metric::kDuration) == Approx(10.55e6));
  CHECK(launch.metric(metric::kElapsedCycles) == 13181137);
  CHECK(launch.metric(metric::kDramPct) == 84.58);
  CHECK(launch.metric(metric::kComputePct) == 3.34);
  CHECK(launch.grid == Dim3{1024});
}

TEST_CASE("a summary table gives the mean, and how many launches it stands for") {
  const MeasuredLaunch launch = firstOf(
      "  k (8, 1, 1)x(64, 1, 1), Device 0, CC 8.6, Invocations 12\n    Section: Occupancy\n"
      "    Metric Name  Metric Unit Minimum Maximum Average\n    Achieved Occupancy   %   10.00   30.00   "
      "25.00\n");
  CHECK(launch.calls == 12);
  CHECK(launch.architecture == 86);
  CHECK(launch.metric(metric::kAchievedPct) == 25);
}

TEST_CASE("a failed launch is kept and marked, with the profiler's error") {
  const std::string good = sampleProfile("ncu.txt");
  const std::string bad = replaced(replaced(good, "(131072, 1, 1)", "(0, 0, 0)"), "10.25", "nan");
  const Profile profile =
      parseProfile("==ERROR== LaunchFailed\n" + bad + replaced(good, "10.25", "(!) n/a") + good, "file");
  REQUIRE(profile.launches.size() == 3);
  CHECK_THAT(profile.launches[0].failure, containsText("failed"));
  CHECK_THAT(profile.launches[1].failure, containsText("n/a"));
  CHECK(profile.launches[2].failure.empty());
  CHECK_THAT(profile.notes.at(0), containsText("LaunchFailed"));
}

TEST_CASE("nvprof's counters join its GPU trace, launch by launch or as a mean") {
  const std::vector<Profile> each = joinProfiles({sample("nvprof_metrics.csv"), sample("nvprof_trace.txt")});
  REQUIRE(each.size() == 1);
  REQUIRE(each[0].launches.size() == 2);
  const MeasuredLaunch& second = each[0].launches[1];
  CHECK(second.name == "smooth(float*, int)");
  CHECK(second.gpu == "Tesla K40c");
  CHECK(second.block == Dim3{16, 16});
  CHECK(second.metric(metric::kStaticShared) == 3072);
  CHECK(second.metric(metric::kDuration) == 141500);
  CHECK(*second.metric(metric::kAchievedPct) == Approx(43));

  const MeasuredLaunch mean =
      firstOf(sampleProfile("nvprof_summary.txt") + sampleProfile("nvprof_trace.txt"));
  CHECK(*mean.metric(metric::kAchievedPct) == Approx(42.5));
  CHECK(mean.metric(metric::kActiveCyclesSum) == 1500000);
  CHECK(mean.metric(metric::kDramPct) == 20);
}

TEST_CASE("a mean is not joined to launches of different shapes") {
  std::string trace = sampleProfile("nvprof_trace.txt");
  trace.replace(trace.find("(51 1 1)"), 8, "(99 1 1)");
  const std::vector<Profile> profiles =
      joinProfiles({sample("nvprof_summary.txt"), parseProfile(trace, "trace")});
  REQUIRE(profiles.size() == 2);
  CHECK_THAT(profiles[0].notes.at(0), containsText("not joined"));
  CHECK_FALSE(profiles[1].launches[0].metric(metric::kAchievedPct));
}

TEST_CASE("traces of Nsight Systems and PyTorch give shapes and times, and no counted occupancy") {
  const Profile systems = sample("nsys.csv");
  REQUIRE(systems.launches.size() == 1);
  CHECK(systems.launches[0].name == "tile<float, 4>(float *)");
  CHECK(systems.launches[0].grid == Dim3{40, 10});
  CHECK(*systems.launches[0].metric(metric::kStaticShared) == Approx(49000));

  const Profile torch = sample("pytorch.json");
  REQUIRE(torch.launches.size() == 2);
  const MeasuredLaunch& later = torch.launches[1];
  CHECK(later.name == "triton_poi_fused_add_0");
  CHECK(later.architecture == 90);
  CHECK(later.metric(metric::kDuration) == 82500);
  CHECK(later.metric(metric::kFormulaOccupancyPct) == 50);
  CHECK_FALSE(later.metric(metric::kAchievedPct));
}

TEST_CASE("a source page joins the launch that it belongs to") {
  const MeasuredLaunch launch = firstOf(sampleProfile("ncu_raw.csv") + sampleProfile("ncu_source.csv"));
  REQUIRE(launch.instructions.size() == 7);
  CHECK(launch.instructions[2].sectors == 524288);
  CHECK(launch.instructions[3].stall == "long_scoreboard");
}

TEST_CASE("a source page's stall reasons are read in any letter case") {
  const std::string page = replaced(sampleProfile("ncu_source.csv"), "stall_long_sb", "Stall Long SB");
  CHECK(firstOf(page).instructions.at(3).stall == "long_scoreboard");
}

TEST_CASE("a file that cannot be used gets a message that says why") {
  const auto refuses = [](const std::string& bytes, const std::string& words) {
    CHECK_THROWS_WITH(firstOf(bytes), containsText(words));
  };
  refuses(" \n", "empty");
  refuses("hello\n", "no grid, block or occupancy");
  refuses("==ERROR== ERR_NVGPUCTRPERM - no permission\n", "ERR_NVGPUCTRPERM");
  refuses("ptxas info    : Used 20 registers\n", "warpsim occupancy");
  refuses("Time (%),Total Time (ns),Instances,Avg (ns),Name\n100.0,5,1,5.0,k\n", "cuda_gpu_trace");
  refuses(replaced(sampleProfile("nsys.csv"), "(MB)", "(pages)"), "no unit");
  refuses("Kernel Name,sm__warps_active.sum,sm__cycles_active.sum\n", "no whole row");
  refuses(R"({"traceEvents": []})", "ProfilerActivity.CUDA");
  refuses("```json\n" + sampleProfile("pytorch.json"), "before its JSON");
  refuses(replaced(sampleProfile("ncu_raw.csv"), "\"9.0\"", "\"#VALUE!\""), "file:3: '#VALUE!'");
  refuses(replaced(sampleProfile("ncu_source.csv"), "\"900\"", "\"9oo1\""), "file:6: '9oo1'");
  refuses(runProgram({"gzip", "-c"}, std::string(65 << 20, ' ')).output, "unpacks to more than the limit");
  refuses(sampleProfile("pytorch.json").substr(0, 300), "truncated JSON");
  refuses("{\"a\":" + std::string(100000, '['), "nested deeper");
  refuses(runProgram({"gzip", "-c"}, sampleProfile("pytorch.json")).output.substr(0, 100), "gzip");
  refuses(replaced(sampleProfile("ncu_raw.csv"), "10.25", "1o.25"), "file:3");
}

TEST_CASE("a gzip file that was appended to gives the launches of all its parts") {
  const std::string packed = runProgram({"gzip", "-c"}, sampleProfile("ncu.txt")).output;
  CHECK(parseProfile(packed + packed, "file").launches.size() == 2);
}

TEST_CASE("JSON that the program printed first does not hide the profiler's table") {
  const std::string output = "{\"batch\": 8}\n==PROF== Disconnected from process 77\n";
  CHECK(firstOf(output + sampleProfile("ncu_raw.csv")).metric(metric::kAchievedPct) == 10.25);
}

TEST_CASE("a dash in a row of units leaves the heading's unit") {
  const std::string table = "Name,GrdX,BlkX,Duration (us),StcSMem\n-,-,-,-,KB\nk,4,32,2,1\n";
  CHECK(firstOf(table).metric(metric::kDuration) == 2000);
}

TEST_CASE("a file that is joined to another keeps its notes") {
  const Profile counters =
      parseProfile(sampleProfile("nvprof_metrics.csv") + "==43== Error: CUDA profiling error.\n", "counters");
  const std::vector<Profile> joined = joinProfiles({counters, sample("nvprof_trace.txt")});
  REQUIRE(joined.size() == 1);
  CHECK_THAT(joined[0].notes.at(0), containsText("CUDA profiling error"));
}

TEST_CASE("a last row that was cut off is left out, and said to be") {
  const std::string whole = sampleProfile("ncu_raw.csv");
  const std::string row = whole.substr(whole.rfind("\"0\",\"77\""));
  const Profile profile = parseProfile(whole + row.substr(0, row.size() - 5), "file");
  CHECK(profile.launches.size() == 1);
  CHECK_THAT(profile.notes.at(0), containsText("line 4"));
}

TEST_CASE("other people's files are read") {
  const auto profiles = externalData("profiles");
  if (!profiles) return;
  const std::filesystem::path& folder = *profiles;
  for (const auto& [name, launches, achieved] : {std::tuple("ncu_details_cc75_thousands.csv", 1, 96.26),
                                                 {"ncu_details_cc100_prof_lines.csv", 1, 15.53},
                                                 {"ncu_raw_cc61_old.csv", 3, 28.3},
                                                 {"ncu_raw_cc61_old_mixed.txt", 3, 28.3},
                                                 {"ncu_text_cc80_multi.txt", 17, 58.78},
                                                 {"ncu_text_cc89_shell_paste.txt", 2, 67.27},
                                                 {"nvprof_metrics_cc61.csv", 1, 33.4921},
                                                 {"nvprof_events_joined_cc60.csv", 57, 47.9555}}) {
    const Profile profile = readProfile(folder / name);
    CHECK(profile.launches.size() == static_cast<size_t>(launches));
    CHECK(*profile.launches[0].metric(metric::kAchievedPct) == Approx(achieved));
  }
}
