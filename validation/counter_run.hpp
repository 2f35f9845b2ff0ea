// A program's run under Nsight Compute, for the counters that a replay is held against.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/base/files.hpp>

namespace warpsim::validation {

/// For `ncu --metrics`, which expands it for the chip that a launch runs on: the GeForce RTX 50 series has
/// dram__bytes_op_read where others have dram__bytes_read, and a Jetson has neither. The duration is part of
/// it since an expression that matches nothing is an error.
inline constexpr std::string_view kDurationAndDramMetrics =
    R"(regex:^(gpu__time_duration|dram__bytes_(op_)?(read|write))\.sum$)";

struct CounterOptions {
  std::string kernelPattern;
  bool withNccl = false;
  uint64_t skip = 0;
  std::optional<uint64_t> count;
  bool fromStart = true;
  std::optional<std::string> nvtxRange;
  std::vector<std::string> extraMetrics;
  bool flushCaches = true;
};

class CounterRun {
 public:
  CounterRun(std::filesystem::path ncu, CounterOptions options);

  /// Runs `program`, in one pass unless there are extra metrics, and with the clocks left alone.
  std::vector<std::string> command(const std::vector<std::string>& program) const;
  /// While that runs: the launches that it has come to.
  uint64_t launchesSoFar();
  /// After that: the raw CSV in base units. An Error says why there is none, and what to do.
  std::string table() const;

 private:
  std::filesystem::path logPath() const { return folder_.path() / "log"; }

  std::filesystem::path ncu_;
  CounterOptions options_;
  TemporaryFolder folder_;
  uint64_t logBytesRead_ = 0;
  uint64_t launches_ = 0;
};

/// Drops the columns that describe the machine and not the GPU's work, and the rows of the kernels named.
std::string trimCounterTable(std::string_view csv, const std::set<std::string>& withoutKernels = {});

}  // namespace warpsim::validation
