// Runs the shards of a sweep as the tasks of a Slurm job array.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace warpsim::validation {

struct JobArray {
  std::filesystem::path folder;  ///< On a file system that the nodes share. It gets the tasks' logs.
  uint64_t sweep = 0;            ///< SweepPlan::hash.
  uint64_t tasks = 1;

  /// A task calls this as its last step.
  void markDone(uint64_t task) const;
  std::vector<uint64_t> unfinished() const;
};

struct Submission {
  std::vector<std::string> command;  ///< Each task runs it in the current folder, with "TASK/TASKS" added.
  unsigned cpusPerTask = 1;
  std::vector<std::string> sbatchOptions;
  std::function<void(const std::string& message)> notify;
  std::function<void(double share)> progress;
};

/// Returns when every task is done. It first waits for any array that an interrupted call left running. Tasks
/// that end unfinished are submitted again, twice at most.
void runJobArray(const JobArray& array, const Submission& submission);

}  // namespace warpsim::validation
