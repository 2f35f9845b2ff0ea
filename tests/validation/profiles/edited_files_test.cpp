// Profilers' files after people have cut, sorted, pasted or annotated them.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <regex>

#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/metrics.hpp>
#include <warpsim/validation/profiles/profile.hpp>

#include "support/catch.hpp"
#include "support/profiles.hpp"

using namespace warpsim;
using namespace warpsim::validation;

namespace {

using Rows = std::vector<std::string>;

Profile parsed(const std::string& bytes) { return parseProfile(bytes, "file"); }

std::string edited(const std::string& text, const std::function<void(Rows&)>& edit) {
  Rows rows;
  for (Lines lines(text); lines.next();) rows.emplace_back(lines.text());
  edit(rows);
  std::string result;
  for (const std::string& row : rows) result += row + "\n";
  return result;
}

void checkSameLaunches(const std::string& changed, const std::string& clean) {
  CAPTURE(changed);
  const Profile got = parsed(changed), expected = parsed(clean);
  REQUIRE(got.launches.size() == expected.launches.size());
  for (size_t i = 0; i < got.launches.size(); ++i) {
    CHECK(got.launches[i].name == expected.launches[i].name);
    CHECK(got.launches[i].gpu == expected.launches[i].gpu);
    CHECK(got.launches[i].architecture == expected.launches[i].architecture);
    CHECK(got.launches[i].grid == expected.launches[i].grid);
    CHECK(got.launches[i].metrics == expected.launches[i].metrics);
  }
}

}  // namespace

TEST_CASE("wherever a file is cut, each figure is right, left out, or said to be in doubt", "[edited]") {
  const std::string name =
      GENERATE("ncu.txt", "ncu_details.csv", "ncu_raw.csv", "nvprof_summary.txt", "nvprof_trace.txt",
               "nvprof_trace.csv", "nvprof_metrics.csv", "nsys.csv", "cuda_profile.log", "cuda_profile.csv");
  const std::string whole = sampleProfile(name);
  const Profile expected = parsed(whole);
  for (size_t size = 1; size < whole.size(); ++size) {
    Profile cut;
    try {
      cut = parsed(whole.substr(0, size));
    } catch (const std::runtime_error&) {
      continue;
    }
    const bool inDoubt = !cut.notes.empty() && contains(cut.notes[0], "that figure is wrong");
    for (size_t i = 0; i < cut.launches.size() && !inDoubt; ++i) {
      CAPTURE(name, size, i);
      REQUIRE(std::ranges::includes(expected.launches.at(i).metrics, cut.launches[i].metrics));
      REQUIRE((cut.launches[i].architecture == 0 ||
               cut.launches[i].architecture == expected.launches[i].architecture));
    }
  }
}

TEST_CASE("text that stops inside its last figure loses that row, and text that stops behind it does not",
          "[edited]") {
  const std::string text = sampleProfile("ncu.txt");
  const size_t figure = text.find("10.25");
  for (const char* end : {"", "\n"}) {
    const Profile cut = parsed(text.substr(0, figure + 1) + end);
    CHECK_FALSE(cut.launches.at(0).metric(metric::kAchievedPct));
    CHECK_THAT(cut.notes.at(0), containsText("is cut short, and was left out"));
  }
  const Profile whole = parsed(text.substr(0, figure + 5));
  CHECK(whole.launches.at(0).metric(metric::kAchievedPct) == 10.25);
  CHECK(whole.notes.empty());
}

TEST_CASE("rows that were sorted go back in the order of their IDs, starts or correlation IDs", "[edited]") {
  const std::string heading = "ID,Kernel Name,gpu__time_duration.sum\n";
  const Profile raw = parsed(heading + "10,k,3\n2,k,2\n,,us\n0,k,1\n" + heading + ",,us\n1,k,5\n0,k,4\n");
  REQUIRE(raw.launches.size() == 5);
  for (size_t i = 0; i < 5; ++i)
    CHECK(raw.launches[i].metric(metric::kDuration) == 1000.0 * static_cast<double>(i + 1));
  CHECK(raw.launches[2].id == 10U);
  CHECK_THAT(raw.notes.at(0), containsText("order of their IDs"));
  CHECK(parsed(heading + ",,us\n0,k,1\n1,k,2\n0,k,3\n").launches[1].metric(metric::kDuration) == 2000);

  const Profile details = parsed(
      "ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n1,k,Duration,us,2\n0,k,Duration,us,1\n1,k,# "
      "SMs,SM,8\n");
  CHECK(details.launches.at(1).metric(metric::kSms) == 8);

  for (const char* name : {"nvprof_trace.txt", "nvprof_trace.csv", "nvprof_metrics.csv"}) {
    const std::string clean = sampleProfile(name);
    checkSameLaunches(edited(clean, [](Rows& rows) { std::swap(rows.back(), rows[rows.size() - 2]); }),
                      clean);
  }
  const std::string systems = "Start (ns),Duration (ns),GrdX,BlkX,Name\n";
  CHECK(parsed(systems + "\"9,000\",5,1,32,later\n800,5,1,32,first\n").launches.at(0).name == "first");
}

TEST_CASE("Nsight Compute's figures are refused without their units, and nvprof's times left out",
          "[edited]") {
  const auto withoutRow = [](const char* name, int row) {
    return edited(sampleProfile(name), [&](Rows& rows) { rows.erase(rows.begin() + row); });
  };
  CHECK_THROWS_WITH(parsed(withoutRow("ncu_raw.csv", 1)),
                    containsText("file:2:") && containsText("has no unit"));
  CHECK_THROWS_WITH(parsed("ID,Kernel Name,Metric Name,Metric Value\n0,k,Duration,80.99\n"),
                    containsText("Metric Unit"));
  const Profile nvprof = parsed(withoutRow("nvprof_trace.csv", 2));
  CHECK_FALSE(nvprof.launches.at(0).metric(metric::kDuration));
  CHECK_THAT(nvprof.notes.at(0), containsText("times have no unit"));
}

TEST_CASE("a remark behind a figure changes nothing", "[edited]") {
  const std::string remark = GENERATE("  # 2 times too low", "# mine", " <-- 100 would do", " too low",
                                      "   (was 12)", "  64 before");
  const std::string clean = sampleProfile("ncu.txt");
  const auto annotate = [&](Rows& rows) {
    for (std::string& row : rows) row += !row.empty() && isDigit(row.back()) ? remark : "";
  };
  checkSameLaunches(edited(clean, annotate), clean);
  if (!contains(remark, "#")) return;
  const std::string summary = sampleProfile("nvprof_summary.txt"), trace = sampleProfile("nvprof_trace.txt");
  checkSameLaunches(edited(summary, annotate), summary);
  checkSameLaunches(replaced(trace, "]\n", "] " + remark + "\n"), trace);
}

TEST_CASE("a rule's prose is no row, and a row that cannot be read is named", "[edited]") {
  const std::string start = "k (8, 1, 1)x(64, 1, 1), Context 1, Stream 7\nSection: Occupancy\n";
  CHECK(parsed(start + "SM has 4 schedulers\n").launches.at(0).metrics.empty());
  CHECK_THAT(parsed(start + "# SMs   SM   4ish\n").notes.at(0), containsText("line 3 was left out"));
}

TEST_CASE("nvprof's text is read after a paste has run its columns together", "[edited]") {
  const std::string clean = replaced(sampleProfile("nvprof_trace.txt"), "Tesla K40c (0)",
                                     GENERATE("Tesla K40c (0)", "GeForce GTX 680", "GeForce GTX 560 Ti"));
  const std::string pasted = std::regex_replace(clean, std::regex(" +"), " ");
  checkSameLaunches(pasted, clean);
  const MeasuredLaunch launch = parsed(pasted).launches.at(0);
  CHECK(contains(clean, launch.gpu + "  ") != launch.gpu.starts_with("Tesla"));
  CHECK(launch.name == "smooth(float*, int)");
  CHECK(launch.block == Dim3{16, 16});
  CHECK(launch.metric(metric::kStaticShared) == 3072);

  const MeasuredLaunch counted =
      parsed(
          "Device Context Stream Kernel achieved_occupancy dram_utilization\nTesla K40c (0) 1 7 "
          "smooth(float*, int) 0.42 Low (2)\n")
          .launches.at(0);
  CHECK(counted.name == "smooth(float*, int)");
  CHECK(*counted.metric(metric::kAchievedPct) == Approx(42));
  CHECK(counted.metric(metric::kDramPct) == 20);
}

TEST_CASE("a column that was added to nvprof's CSV changes nothing, unless it has no heading", "[edited]") {
  const std::string clean = sampleProfile(GENERATE("nvprof_trace.csv", "nvprof_metrics.csv"));
  const auto withColumn = [&](const char* format, const char* heading, const char* unit) {
    return edited(clean, [&](Rows& rows) {
      for (size_t i = 1; i < rows.size(); ++i) {
        const char* cell = i == 1 ? heading : i == 2 ? unit : "1024";
        if (cell != nullptr) rows[i] = fmt::format(fmt::runtime(format), rows[i], cell);
      }
    });
  };
  for (const char* format : {"{0},{1}", "{1},{0}"}) {
    checkSameLaunches(withColumn(format, "1024", "1024"), clean);
    checkSameLaunches(withColumn(format, "n", "1024"), clean);
    checkSameLaunches(withColumn(format, "n", nullptr), clean);
    CHECK_THROWS_WITH(parsed(withColumn(format, nullptr, nullptr)),
                      containsText("Give a column that was added a heading"));
  }
}

TEST_CASE("the command-line profiler's CSV is read as a spreadsheet saves it", "[edited]") {
  const std::string clean = sampleProfile("cuda_profile.csv");
  const std::string saved =
      replaced(replaced(replaced(clean, ",", ";"), "2400000", "2,400,000"), "480", "480;;;");
  checkSameLaunches(replaced(saved, "gputime", "GPU Time") + "Total;161.5\n", clean);
}

TEST_CASE("no binary file is read as text", "[edited]") {
  const std::string text = sampleProfile("ncu_raw.csv");
  std::string tar(512, '\0');
  CHECK_THROWS_WITH(parsed(tar.replace(257, 5, "ustar") + text), containsText("tar file"));
  CHECK_THROWS_WITH(parsed(text + std::string(9000, ' ') + std::string(200, '\1')),
                    containsText("binary data"));
  CHECK_THROWS_WITH(parsed("version https://git-lfs.github.com/spec/v1\n"), containsText("git lfs pull"));
  checkSameLaunches(std::string("done\0\n", 6) + text, text);
}
