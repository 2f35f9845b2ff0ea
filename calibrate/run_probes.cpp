#include <warpsim/calibrate/run_probes.hpp>

#include <fmt/format.h>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/base/remedies.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/calibrate/measurements.hpp>
#include <warpsim/validation/counter_run.hpp>
#include <warpsim/validation/profiles/profile.hpp>

namespace warpsim::calibrate {
namespace {

/// These counters fit in one pass, so that each kernel's own clock readings belong to the run that was
/// counted.
constexpr std::string_view kCounters[] = {
    "sm__warps_active.sum",
    "sm__warps_active.max",
    "sm__cycles_active.sum",
    "sm__cycles_active.max",
    "sm__cycles_elapsed.max",
    "sm__ctas_active.sum",
    "smsp__warps_active.sum",
    "smsp__cycles_active.sum",
    "smsp__inst_executed.sum",
    "smsp__warps_issue_stalled_drain.sum",
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    "gpu__time_duration.sum",
    "sm__cycles_elapsed.avg.per_second",
    "lts__cycles_elapsed.avg.per_second",
    "lts__cycles_elapsed.sum.per_second",
    "dram__cycles_elapsed.avg.per_second",
    "dram__cycles_elapsed.sum.per_second",
};

/// Some chips have other names for DRAM's counters, which the expression finds.
std::string metricsToAsk() {
  std::string metrics(validation::kDurationAndDramMetrics);
  for (const std::string_view name : kCounters) {
    if (!name.starts_with("dram__bytes") && !name.starts_with("gpu__time"))
      metrics += fmt::format(",{}", name);
  }
  return metrics;
}

std::string counterLines(const validation::Profile& profile) {
  std::string lines;
  for (size_t i = 0; i < profile.launches.size(); ++i) {
    lines += fmt::format(R"({{"probe":"counters","launch":{})", i);
    for (const std::string_view name : kCounters)
      if (const auto value = profile.launches[i].metric(name))
        lines += fmt::format(R"(,"{}":{})", name, *value);
    lines += "}\n";
  }
  return lines;
}

std::string runCounted(const std::filesystem::path& probes, const std::filesystem::path& ncu) {
  const TemporaryFolder folder;
  const std::filesystem::path log = folder.path() / "counters.csv";
  writeFile(log, "");
  const ProgramResult result =
      runProgram({ncu, "--clock-control", "none", "--metrics", metricsToAsk(), "--csv", "--page", "raw",
                  "--print-units", "base", "--log-file", log, probes, "counted"});
  const std::string report = readFile(log, kMostMeasurementBytes);
  if (result.status != 0)
    fail("ncu ended with status {}: {:.600}", result.status, trimBlanks(result.errors + report));
  return result.output + counterLines(validation::parseProfile(report, "ncu's output"));
}

}  // namespace

ProbeRun runProbes(const std::filesystem::path& probes, const std::optional<std::filesystem::path>& ncu) {
  const ProgramResult timed = runProgram({probes, "timed"});
  if (timed.status != 0)
    fail("the probes ended with status {}: {}\nThey need a CUDA GPU; without one, {}.", timed.status,
         trimBlanks(timed.errors), remedy::kReadMeasurements);
  if (!ncu) return {timed.output, "Nsight Compute's ncu is not on PATH"};
  try {
    return {timed.output + runCounted(probes, *ncu)};
  } catch (const Error& error) {
    return {timed.output, error.what()};
  }
}

}  // namespace warpsim::calibrate
