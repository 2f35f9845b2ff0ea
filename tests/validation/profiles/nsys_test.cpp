#include <cstdlib>
#include <filesystem>

#include <warpsim/base/process.hpp>
#include <warpsim/validation/profiles/metrics.hpp>
#include <warpsim/validation/profiles/profile.hpp>

#include "support/catch.hpp"
#include "support/nsys_export.hpp"
#include "support/profiles.hpp"

using namespace warpsim;
using namespace warpsim::validation;
namespace fs = std::filesystem;

namespace {

/// Puts a script first on PATH, as nsys.
class FakeNsys {
 public:
  explicit FakeNsys(const std::string& script) {
    writeFile(folder_.path() / "nsys", "#!/bin/sh\n" + script + "\n");
    fs::permissions(folder_.path() / "nsys", fs::perms::owner_all);
    setenv("PATH", (folder_.path().string() + ":" + path_).c_str(), 1);
  }
  FakeNsys(const FakeNsys&) = delete;
  FakeNsys& operator=(const FakeNsys&) = delete;
  ~FakeNsys() { setenv("PATH", path_.c_str(), 1); }

 private:
  TemporaryFolder folder_;
  std::string path_ = std::getenv("PATH");
};

}  // namespace

TEST_CASE("an export of Nsight Systems gives its kernels by their starts, each on its process's GPU",
          "[nsys]") {
  const Profile profile = Export().read();
  REQUIRE(profile.launches.size() == 2);
  CHECK(profile.notes.empty());
  const MeasuredLaunch& tile = profile.launches[0];
  CHECK(tile.name == "void tile<float, (int)4>(float *)");
  CHECK(tile.grid == Dim3{40, 10});
  CHECK(tile.block == Dim3{256});
  CHECK(tile.metric(metric::kDuration) == 250000);
  CHECK(tile.metric(metric::kRegisters) == 64);
  CHECK(tile.metric(metric::kStaticShared) == 49152);
  CHECK(tile.metric(metric::kDynamicShared) == 512);
  CHECK(tile.metric(metric::kClusterSize) == 2);
  CHECK(tile.process == 100);
  CHECK(tile.processName == "python3");
  CHECK(profile.launches[1].name == "smooth(float*, int)");
}

TEST_CASE("older exports describe their GPUs in other tables", "[nsys]") {
  const Profile unmapped = Export("DROP TABLE TARGET_INFO_CUDA_DEVICE").read();
  CHECK(unmapped.launches[1].gpu == "NVIDIA H100 80GB HBM3");
  CHECK_THAT(unmapped.notes.at(0), containsText("CUDA_VISIBLE_DEVICES"));

  const Profile of2020 = Export(R"(
      DROP TABLE TARGET_INFO_CUDA_DEVICE; DROP TABLE TARGET_INFO_GPU; DROP TABLE PROCESSES;
      ALTER TABLE KERNELS DROP COLUMN clusterX; ALTER TABLE KERNELS DROP COLUMN greenContextId;
      CREATE TABLE TARGET_INFO_CUDA_GPU (name, coreClockRate, numMultiprocessors, computeCapabilityMajor,
                                         computeCapabilityMinor, deviceId, pid);
      INSERT INTO TARGET_INFO_CUDA_GPU VALUES ('TITAN V', 1455000, 80, 7, 0, 0, 100), ('Tesla T4', 1590000, 40, 7, 5, 0, 200))")
                             .read();
  CHECK(of2020.notes.empty());
  CHECK(of2020.launches[0].gpu == "TITAN V");
  CHECK(of2020.launches[0].metric(metric::kDeviceClockKhz) == 1455000);
  CHECK(of2020.launches[1].architecture == 75);
  CHECK(of2020.launches[1].metric(metric::kSms) == 40);

  CHECK(Export("DROP TABLE TARGET_INFO_GPU").read().launches[0].gpu.empty());
}

TEST_CASE("an export says what it hides: whole graphs and lost events", "[nsys]") {
  const std::string graphs =
      "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (0, 400000), (500000, 1000000);";
  CHECK_THAT(Export(graphs).read().notes.at(0),
             containsText("2 CUDA graphs were left out, with 900 us, or 75.0%"));
  CHECK_THROWS_WITH(Export(graphs + "DROP TABLE KERNELS").read(), containsText("--cuda-graph-trace=node"));
  CHECK_THAT(
      Export("INSERT INTO DIAGNOSTIC_EVENT VALUES (2, 'Some CUDA events were lost.')").read().notes.at(0),
      containsText("events were lost"));
  CHECK_FALSE(Export("UPDATE KERNELS SET end = 0").read().launches[0].metric(metric::kDuration));
}

TEST_CASE("an export is read from memory, packed, or with a write-ahead log, and nothing is written",
          "[nsys]") {
  const Export logged("PRAGMA journal_mode=WAL");
  const std::string bytes = logged.bytes();
  const Profile profile = logged.read();
  CHECK(logged.bytes() == bytes);
  CHECK(std::distance(fs::directory_iterator(logged.path().parent_path()), {}) == 1);
  CHECK(parseProfile(bytes, "file").hash == profile.hash);
  CHECK(parseProfile(runProgram({"gzip", "-c"}, bytes).output, "file").launches.at(1).metrics ==
        profile.launches.at(1).metrics);
}

TEST_CASE("a database that is damaged, hostile or another program's is refused with the cause", "[nsys]") {
  const auto refuses = [](const std::string& changes, const std::string& words) {
    CHECK_THROWS_WITH(Export(changes).read(), containsText(words));
  };
  refuses("DROP TABLE KERNELS", "recorded no kernel; profile with");
  refuses("DROP TABLE StringIds", "no export of Nsight Systems");
  refuses("ALTER TABLE StringIds RENAME TO StringTable", "nvprof -i");
  refuses("UPDATE KERNELS SET gridX = -1 WHERE rowid = 2",
          "row 2 of CUPTI_ACTIVITY_KIND_KERNEL has no valid gridX");
  refuses("ALTER TABLE KERNELS DROP COLUMN blockY", "no valid blockY");
  refuses("ALTER TABLE KERNELS DROP COLUMN gridZ; ALTER TABLE KERNELS ADD gridZ AS (length(zeroblob(1e9)))",
          "no valid gridZ");
  refuses(
      "DROP TABLE StringIds; CREATE VIEW StringIds AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id "
      "+ 1 FROM n) "
      "SELECT id, 'k' AS value FROM n WHERE id < 0",
      "cannot be read");
  refuses(
      "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) "
      "INSERT INTO KERNELS SELECT KERNELS.* FROM n, KERNELS; UPDATE StringIds SET value = "
      "hex(zeroblob(250000))",
      "names take more than the limit");
  const std::string whole = Export().bytes();
  for (const size_t size : {size_t{16}, size_t{200}, whole.size() / 2})
    CHECK_THROWS_WITH(parseProfile(whole.substr(0, size), "file"), containsText("cut short or damaged"));
}

TEST_CASE("a report of Nsight Systems goes through nsys export, under any name", "[nsys]") {
  const Export exported;
  const TemporaryFolder folder;
  const fs::path report = folder.path() / GENERATE("run.nsys-rep", "run.qdrep", "download");
  writeFile(report, "NVIDIA Tegra Profiler Report 1.\n");
  {
    const FakeNsys nsys(
        "[ \"$1 $2 $3 $4\" = 'export --type sqlite --output' ] && grep -q Tegra \"$6\" && cp '" +
        exported.path().string() + "' \"$5\"");
    const Profile profile = readProfile(report);
    CHECK(profile.form == "Nsight Systems report");
    CHECK(profile.source == report.string());
    CHECK(profile.launches.size() == 2);
  }
  const FakeNsys failing("echo '[==50%  ]'; echo 'Exportation error: too new' >&2; exit 1");
  CHECK_THROWS_WITH(readProfile(report), containsText("newer than nsys: Exportation error: too new"));
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}
