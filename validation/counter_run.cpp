#include <warpsim/validation/counter_run.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/traces/capture/selector.hpp>
#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::validation {
namespace {

/// All of these fit in one pass on an H100. Launch statistics and the device's attributes come unasked.
constexpr auto kMetrics = std::to_array<std::string_view>(
    {"sm__warps_active.sum", "sm__cycles_active.sum", "sm__cycles_elapsed.max", "sm__ctas_active.sum",
     "smsp__inst_executed.sum", "smsp__warps_issue_stalled_drain.sum", "smsp__warps_active.sum",
     "sm__warps_active.avg.pct_of_peak_sustained_active", "sm__maximum_warps_per_active_cycle_pct",
     kDurationAndDramMetrics, "sm__cycles_elapsed.avg.per_second", "lts__cycles_elapsed.avg.per_second",
     "dram__cycles_elapsed.avg.per_second", "launch__registers_per_thread", "profiler__replayer_passes"});

constexpr auto kDroppedColumns =
    std::to_array<std::string_view>({"Process Name", "Host Name", "thread Domain", "Id:Domain", "c2clink__",
                                     "nvlink__", "numa__", "device__attribute_", "launch__occupancy_per_",
                                     "launch__uses_", "launch__function_pcs", "launch__kernel_name"});
constexpr auto kKeptAttributes =
    std::to_array<std::string_view>({"_display_name", "_compute_capability_major",
                                     "_compute_capability_minor", "_multiprocessor_count", "_l2_cache_size"});

constexpr uint64_t kLogLimit = uint64_t{1} << 30;

bool isKept(std::string_view column) {
  return std::ranges::none_of(kDroppedColumns,
                              [=](std::string_view start) { return column.starts_with(start); }) ||
         std::ranges::any_of(kKeptAttributes, [=](std::string_view end) { return column.ends_with(end); });
}

std::string escapedRange(std::string_view name) {
  std::string text;
  for (const char letter : name) {
    if (contains("\\@,[]/*+", {&letter, 1})) text += '\\';
    text += letter;
  }
  return text;
}

std::string whyNoCounters(std::string_view log) {
  if (contains(log, "ERR_NVGPUCTRPERM")) {
    return "this user may not read the GPU's counters. Run as root, or have an administrator load the nvidia "
           "module with NVreg_RestrictProfilingToAdminUsers=0";
  }
  constexpr std::string_view kError = "==ERROR== ";
  constexpr size_t kLinesShown = 3;  // The cause often follows a line that only announces it.
  std::vector<std::string_view> errors;
  for (Lines lines(log); lines.next() && errors.size() < kLinesShown;) {
    if (lines.text().starts_with(kError)) errors.push_back(lines.text().substr(kError.size()));
  }
  if (errors.empty()) return "ncu saw no launch that was selected";
  return fmt::format("ncu says \"{}\"", fmt::join(errors, " "));
}

}  // namespace

CounterRun::CounterRun(std::filesystem::path ncu, CounterOptions options)
    : ncu_(std::move(ncu)), options_(std::move(options)) {}

std::vector<std::string> CounterRun::command(const std::vector<std::string>& program) const {
  std::vector<std::string_view> metrics(kMetrics.begin(), kMetrics.end());
  metrics.insert(metrics.end(), options_.extraMetrics.begin(), options_.extraMetrics.end());
  const std::string notNccl = options_.withNccl ? "" : fmt::format("(?!{})", capture::kNcclPattern);
  std::vector<std::string> words{ncu_};
  const auto add = [&words](std::initializer_list<std::string> more) { words.insert(words.end(), more); };
  add({"--clock-control", "none", "--cache-control", options_.flushCaches ? "all" : "none"});
  add({"--target-processes", "all", "--metrics", fmt::to_string(fmt::join(metrics, ","))});
  add({"--export", folder_.path() / "counters", "--log-file", logPath()});
  add({"--kernel-name-base", "demangled"});
  add({"--kernel-name", fmt::format("regex:^{}.*(?:{})", notNccl, options_.kernelPattern)});
  add({"--launch-skip", std::to_string(options_.skip)});
  if (!options_.kernelPattern.empty()) add({"--rename-kernels", "off"});
  if (options_.count) add({"--launch-count", std::to_string(*options_.count)});
  if (!options_.fromStart) add({"--profile-from-start", "off"});
  if (options_.nvtxRange) {
    // With a slash it names a pushed range, and without one a started range.
    const std::string name = escapedRange(*options_.nvtxRange);
    add({"--nvtx", "--nvtx-include", name + "/", "--nvtx-include", name});
  }
  words.insert(words.end(), program.begin(), program.end());
  return words;
}

uint64_t CounterRun::launchesSoFar() {
  if (!std::filesystem::exists(logPath())) return 0;
  const InputFile log(logPath());
  if (log.size() < logBytesRead_) return launches_;
  std::string added = log.read(logBytesRead_, log.size() - logBytesRead_);
  added.erase(added.rfind('\n') + 1);
  logBytesRead_ += added.size();
  for (Lines lines(added); lines.next();) launches_ += lines.text().starts_with("==PROF== Profiling");
  return launches_;
}

std::string CounterRun::table() const {
  const std::filesystem::path report = folder_.path() / "counters.ncu-rep", log = logPath();
  if (!std::filesystem::exists(report))
    fail("{}", whyNoCounters(std::filesystem::exists(log) ? readFile(log, kLogLimit) : ""));
  const ProgramResult result = runProgram({ncu_, "--import", report, "--csv", "--page", "raw",
                                           "--print-units", "base", "--print-kernel-base", "mangled"},
                                          {}, {{"LC_ALL", "C"}});
  if (result.status != 0) fail("{}", whyNoCounters(result.output + result.errors));
  return trimCounterTable(result.output);
}

std::string trimCounterTable(std::string_view csv, const std::set<std::string>& withoutKernels) {
  std::string table;
  std::vector<std::string_view> columns;
  for (Lines lines(csv); lines.next();) {
    if (!lines.text().starts_with('"')) continue;
    const std::vector<std::string_view> cells = splitCells(lines.text(), ',');
    if (columns.empty()) columns = cells;
    std::vector<std::string_view> kept;
    bool wanted = true;
    for (size_t i = 0; i < std::min(cells.size(), columns.size()); ++i) {
      if (isKept(columns[i])) kept.push_back(cells[i]);
      wanted &= columns[i] != "Kernel Name" || !withoutKernels.contains(std::string(cells[i]));
    }
    if (wanted) table += fmt::format("\"{}\"\n", fmt::join(kept, "\",\""));
  }
  return table;
}

}  // namespace warpsim::validation
