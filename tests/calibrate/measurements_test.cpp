#include <filesystem>
#include <random>
#include <sstream>

#include <warpsim/base/files.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/calibrate/calibration.hpp>
#include <warpsim/calibrate/run_probes.hpp>

#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::calibrate;

namespace {

const std::string kDevice = R"({"probe":"device","format":1})";

std::string shippedMeasurements(const std::string& gpu) {
  return readFile("calibrate/measurements/" + gpu + ".jsonl", kMostMeasurementBytes);
}

std::string fileFrom(const std::string& text) {
  return calibrationFileText(calibrationOf(Measurements(text, "saved")));
}

std::string refusal(const std::string& text) {
  try {
    Measurements(text, "raw.jsonl");
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::filesystem::path script(const TemporaryFolder& folder, const std::string& name,
                             const std::string& body) {
  const std::filesystem::path path = folder.path() / name;
  writeFile(path, "#!/bin/sh\n" + body);
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

}  // namespace

TEST_CASE("The shipped GPU files are what calibrate makes of the shipped measurements") {
  const std::string gpu = GENERATE("h100", "h200");
  CHECK(fileFrom(shippedMeasurements(gpu)) == readFile("arch/gpus/" + gpu + ".yaml", 1 << 20));
}

TEST_CASE("A byte-order mark, CRLF and blank lines change nothing") {
  const std::string clean = shippedMeasurements("h100");
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : clean) saved += c == '\n' ? "\r\n\r\n" : std::string(1, c);
  CHECK(fileFrom(saved) == fileFrom(clean));
}

TEST_CASE("Faulty measurements are refused with file, line and cause") {
  CHECK(refusal(kDevice + "\n{\"probe\":\"pi").starts_with("raw.jsonl:2: not a measurement"));
  CHECK(refusal(kDevice + "\n\n{\"cycles\":3}").starts_with("raw.jsonl:3: not a measurement"));
  CHECK(refusal(R"({"probe":"x","list":[[1]]})").ends_with("only numbers, texts and lists of numbers"));
  CHECK(refusal(R"({"probe":"device","format":2})").ends_with("format 2, and this warpsim reads format 1"));
  CHECK(refusal("").starts_with("raw.jsonl: cannot use these measurements"));
}

TEST_CASE("Lost lines and wrong digits still give a file that loads") {
  const std::string clean = shippedMeasurements("h100");
  const TemporaryFolder folder;
  std::mt19937 random(GENERATE(range(0, 12)));
  std::istringstream lines(clean);
  std::string damaged, line;
  std::getline(lines, damaged);
  while (std::getline(lines, line)) {
    if (random() % 10 == 0) continue;
    for (size_t i = 1; i < line.size(); ++i)
      if ((line[i - 1] == ':' || line[i - 1] == ',') && line[i] > '0' && line[i] <= '9' && random() % 20 == 0)
        line.replace(i, 1, random() % 2 ? "-9" : "7000");
    damaged += '\n' + line;
  }
  const Calibration calibration = calibrationOf(Measurements(damaged, "damaged"));
  writeFile(folder.path() / "gpu.yaml", calibrationFileText(calibration));
  const arch::Gpu loaded = arch::loadGpu(folder.path() / "gpu.yaml");
  for (const ProbedValue& finding : calibration.findings.all())
    CHECK(arch::parameterText(loaded, finding.key) ==
          arch::parameterText(calibration.findings.gpu(), finding.key));
}

TEST_CASE("Counters join the launches that they were read for") {
  const TemporaryFolder folder;
  const auto probes = script(folder, "probes", "echo '" + kDevice + "'");
  const auto ncu = script(folder, "ncu", R"sh(
while [ "$1" != --log-file ]; do shift; done
cat > "$2" <<END
"ID","Process ID","Kernel Name","Block Size","Grid Size","CC","sm__cycles_elapsed.max"
"","","","","","","cycle"
"0","1","nothing()","(32, 1, 1)","(1, 1, 1)","9.0","4,100"
"1","1","nothing()","(32, 1, 1)","(132, 1, 1)","9.0","4,300"
END
echo '{"probe":"empty","grid":132,"launch":1}')sh");
  const ProbeRun run = runProbes(probes, ncu);
  CHECK(run.whyNoCounters.empty());
  CHECK(Measurements(run.measurements, "run").first("empty")["sm__cycles_elapsed.max"] == 4300);
}

TEST_CASE("Without a usable profiler the timed probes are kept") {
  const TemporaryFolder folder;
  const auto probes = script(folder, "probes", "echo '" + kDevice + "'");
  const ProbeRun refused = runProbes(probes, script(folder, "ncu", "echo ERR_NVGPUCTRPERM >&2; exit 1"));
  CHECK(refused.measurements == kDevice + "\n");
  CHECK(refused.whyNoCounters.ends_with("ERR_NVGPUCTRPERM"));
  CHECK(runProbes(probes, std::nullopt).whyNoCounters.ends_with("not on PATH"));
  CHECK_THROWS_AS(runProbes(script(folder, "no-gpu", "exit 1"), std::nullopt), Error);
}
