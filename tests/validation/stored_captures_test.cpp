// Both captures are of `launches repeats` in tests/gpu, with --unique, on an H100. warpsim 0.1.0 wrote the
// first.
#include <algorithm>
#include <filesystem>
#include <sstream>

#include <warpsim/base/files.hpp>
#include <warpsim/traces/format/capture_folder.hpp>
#include <warpsim/traces/format/trace_writer.hpp>
#include <warpsim/validation/pairing.hpp>
#include <warpsim/validation/replayed.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::validation;
namespace fs = std::filesystem;

namespace {

constexpr const char* kMergedByShape = "tests/traces/data/capture-1";
constexpr const char* kMergedByWork = "tests/traces/data/capture-2";
constexpr double kAllInstructions = 82'641;  ///< The sum of either's counters.

template <class Member>
std::vector<uint64_t> eachLaunch(const Input& input, Member member) {
  std::vector<uint64_t> values;
  for (const InputLaunch& launch : input.launches) values.push_back(launch.*member);
  return values;
}

double simulatedInstructions(const Input& input) {
  return simulatedTotal(input, replayAll(input, scenarioFor(input))).value().warpInstructions.value();
}

/// A copy of kMergedByWork whose list keeps only the lines that contain none of `dropped`.
struct EditedCapture {
  explicit EditedCapture(const std::vector<std::string>& dropped) {
    fs::copy(kMergedByWork, path, fs::copy_options::recursive);
    std::istringstream lines(readFile(path / "capture.jsonl", 1 << 20));
    std::string kept;
    for (std::string line; std::getline(lines, line);) {
      const auto isIn = [&](const std::string& part) { return line.find(part) != std::string::npos; };
      if (std::ranges::none_of(dropped, isIn)) kept += line + '\n';
    }
    writeFile(path / "capture.jsonl", kept);
  }

  TemporaryFolder scratch;
  fs::path path = scratch.path() / "capture";
};

}  // namespace

TEST_CASE("A capture of the first release opens whole, and its measured total is that of every launch") {
  const Input input = openInput(kMergedByShape);
  CHECK(eachLaunch(input, &InputLaunch::weight) == std::vector<uint64_t>{4, 3, 1});
  CHECK(input.device == traces::DeviceAttributes{.architecture = 90, .sms = 132, .l2Bytes = 50 << 20});
  CHECK(measuredTotal(input).value().warpInstructions == kAllInstructions);
  CHECK(simulatedInstructions(input) == 1659);
}

TEST_CASE("A capture that merged unlike launches says so, of itself and of those launches") {
  const Input input = openInput(kMergedByShape);
  CHECK_THAT(input.notes.at(0), containsText("Simulated totals are wrong") && containsText("2 of its 3"));
  CHECK_THAT(replayAll(input, scenarioFor(input)).at(1).notes.at(0), containsText("other work"));
  CHECK(input.launches.at(2).notes.empty());
  CHECK(openInput(kMergedByShape, Selection("", {2})).notes.empty());
}

TEST_CASE("Without counters, launches that were merged by shape are in doubt") {
  const TemporaryFolder copy;
  fs::copy(kMergedByShape, copy.path(), fs::copy_options::recursive);
  fs::remove(copy.path() / traces::kCountersFileName);
  CHECK_THAT(openInput(copy.path()).notes.at(0), containsText("may be wrong"));
}

TEST_CASE("A capture that merged equal work has the totals of all its launches") {
  const Input input = openInput(kMergedByWork);
  CHECK(input.notes.empty());
  CHECK(eachLaunch(input, &InputLaunch::index) == std::vector<uint64_t>{0, 2, 3, 4, 6});
  CHECK(measuredTotal(input).value().warpInstructions == kAllInstructions);
  CHECK(simulatedInstructions(input) == kAllInstructions);
  CHECK(input.device == traces::DeviceAttributes{90, 132, 1980, 2619, 5120, 50 << 20});
}

TEST_CASE("A launch keeps its number and its counters where others are missing") {
  const EditedCapture capture({"\"launch\":2", "\"number\":7", "complete"});
  const Input input = openInput(capture.path, Selection("", {6}));
  CHECK(input.interrupted);
  CHECK(input.launches.at(0).info.shape.dynamicShared == 512);
  CHECK(input.launches.at(0).measured.value().metric("launch__shared_mem_per_block_dynamic") == 512);
  CHECK_THROWS_WITH(openInput(capture.path, Selection("", {2})), containsText("does not hold launch 2"));
  CHECK_THROWS_WITH(openInput(capture.path, Selection("", {5})), containsText("a repeat of launch 3"));
  CHECK_THROWS_WITH(openInput(capture.path, Selection("", {7})), containsText("0 to 6"));
  CHECK_THAT(openInput(capture.path, Selection("", {2, 3})).notes.back(),
             containsText("does not hold launch 2"));
}

TEST_CASE("The first selected launch names the GPU, and launches from another are marked") {
  const TemporaryFolder folder;
  traces::ManifestWriter manifest(folder.path());
  for (InputLaunch& launch : openInput(kMergedByWork, Selection("", {2, 4})).launches) {
    if (launch.number == 4) {
      launch.info.gpu += " MIG 1g.10gb";
      launch.info.device.value().sms = 16;
    }
    traces::saveTrace(launch, manifest.tracePath(launch.number), traces::ProgramPlace::Beside);
    manifest.addCopy(launch);
  }
  manifest.finish();
  const Input both = openInput(folder.path()), second = openInput(folder.path(), Selection("", {4}));
  CHECK(both.device.value().sms == 132);
  CHECK_THAT(both.launches.at(1).notes.at(0), containsText("another GPU"));
  CHECK(second.device.value().sms == 16);
  CHECK(second.notes.empty());
}

TEST_CASE("Kernels of one name and shape are paired, whether or not their repeats were numbered") {
  const auto measured = [](double instructions) {
    return MeasuredLaunch{.name = "fft", .metrics = {{"smsp__inst_executed.sum", instructions}}};
  };
  std::vector<traces::Launch> traced{{.info = {.name = "fft"}, .weight = 2, .number = 0},
                                     {.info = {.name = "fft"}, .weight = 2, .number = 1}};
  const std::vector<std::vector<size_t>> inReverse{{3}, {2}};
  CHECK(pairLaunches(traced, std::vector{measured(100), measured(300), measured(300), measured(100)})
            .repeatIndexes == inReverse);

  const std::vector unlike{measured(100), measured(200), measured(300), measured(400)};
  CHECK_THAT(pairLaunches(traced, unlike).message, containsText("in which order") && !containsText("seeds"));
  traced[0].repeats = {3};
  traced[1].repeats = {2};
  CHECK(pairLaunches(traced, unlike).repeatIndexes == inReverse);
}
