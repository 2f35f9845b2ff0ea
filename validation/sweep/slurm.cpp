#include <warpsim/validation/sweep/slurm.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include <warpsim/base/error.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/process.hpp>
#include <warpsim/base/remedies.hpp>
#include <warpsim/base/text.hpp>

namespace warpsim::validation {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr int kSubmissions = 3;
constexpr int kFailedPollsInARow = 10;
/// Slurm's manual asks that squeue be called sparingly.
constexpr std::chrono::milliseconds kLongestPause = 30s;
constexpr uint64_t kMostJobIdBytes = 1024;

std::string shellQuoted(std::string_view word) {
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

fs::path fileOf(const JobArray& array, std::string_view ending) {
  return array.folder / fmt::format("{}-{}.{}", hashText(array.sweep), array.tasks, ending);
}
fs::path markerOf(const JobArray& array, uint64_t task) {
  return fileOf(array, fmt::format("{}.done", task));
}
fs::path jobFileOf(const JobArray& array) { return fileOf(array, "job"); }

std::string scriptOf(const JobArray& array, const Submission& submission) {
  std::string script = fmt::format("#!/bin/sh\ncd {} && exec", shellQuoted(fs::current_path().string()));
  for (const std::string& word : submission.command) script += ' ' + shellQuoted(word);
  return script + fmt::format(" \"$SLURM_ARRAY_TASK_ID/{}\"\n", array.tasks);
}

/// "0-3,7"
std::string rangesOf(const std::vector<uint64_t>& tasks) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < tasks.size(); first = ++last) {
    while (last + 1 < tasks.size() && tasks[last + 1] == tasks[last] + 1) ++last;
    ranges.push_back(first == last ? fmt::to_string(tasks[first])
                                   : fmt::format("{}-{}", tasks[first], tasks[last]));
  }
  return fmt::to_string(fmt::join(ranges, ","));
}

/// The start of a command line that runs `program` without the variables whose names start with one of these.
std::vector<std::string> withoutVariables(std::initializer_list<std::string_view> starts,
                                          const std::string& program) {
  std::vector<std::string> words = {"env"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    if (std::ranges::any_of(starts, [&](std::string_view start) { return assignment.starts_with(start); }))
      words.insert(words.end(), {"-u", std::string(assignment.substr(0, assignment.find('=')))});
  }
  words.push_back(program);
  return words;
}

/// Returns what sbatch prints: "JOB", or "JOB;CLUSTER".
std::string submit(const JobArray& array, const Submission& submission, const std::vector<uint64_t>& tasks) {
  // These would hold back the job's number, and move the tasks' streams. Those that choose an account, a
  // partition or a cluster are the user's to set, and the options below win over the rest.
  std::vector<std::string> words =
      withoutVariables({"SBATCH_WAIT=", "SBATCH_INPUT=", "SBATCH_ERROR="}, "sbatch");
  words.insert(words.end(), {"--job-name=warpsim-sweep", "--output=slurm-%A_%a.log",
                             fmt::format("--cpus-per-task={}", submission.cpusPerTask)});
  words.insert(words.end(), submission.sbatchOptions.begin(), submission.sbatchOptions.end());
  words.insert(words.end(), {"--parsable", "--array=" + rangesOf(tasks),
                             "--chdir=" + fs::absolute(array.folder).string()});
  const ProgramResult result = runProgram(words, scriptOf(array, submission));
  const std::string_view output = trimBlanks(result.output);
  if (result.status != 0 || output.empty())
    fail("sbatch did not take the job: {}", trimBlanks(result.errors));
  return std::string(output.substr(output.rfind('\n') + 1));  // A site's plug-in may print a greeting first.
}

ProgramResult listTasks(const std::string& job) {
  const size_t separator = job.find(';');
  // A job that a filter, a hidden partition or another cluster kept off the list would count as finished.
  std::vector<std::string> words = withoutVariables({"SQUEUE_", "SLURM_CLUSTERS="}, "squeue");
  words.insert(words.end(),
               {"--all", "--noheader", "--format=task %i", "--jobs=" + job.substr(0, separator)});
  if (separator != std::string::npos) words.push_back("--clusters=" + job.substr(separator + 1));
  return runProgram(words);
}

void awaitJob(const JobArray& array, const Submission& submission, const std::string& job) {
  int failures = 0;
  for (std::chrono::milliseconds pause = 500ms;; pause = std::min(pause * 5 / 4, kLongestPause)) {
    const ProgramResult listed = listTasks(job);
    // Slurm forgets a job some minutes after its end.
    if (listed.errors.find("Invalid job id") != std::string::npos) break;
    if (listed.status == 0 && listed.output.find("task ") == std::string::npos) break;
    failures = listed.status == 0 ? 0 : failures + 1;
    if (failures == kFailedPollsInARow) {
      fail("squeue keeps failing: {}. Run the same command later to collect job {}",
           trimBlanks(listed.errors), job);
    }
    submission.progress(1 -
                        static_cast<double>(array.unfinished().size()) / static_cast<double>(array.tasks));
    std::this_thread::sleep_for(pause);
  }
  fs::remove(jobFileOf(array));
}

}  // namespace

void JobArray::markDone(uint64_t task) const { writeFile(markerOf(*this, task), ""); }

std::vector<uint64_t> JobArray::unfinished() const {
  std::vector<uint64_t> left;
  for (uint64_t task = 0; task < tasks; ++task) {
    if (!fs::exists(markerOf(*this, task))) left.push_back(task);
  }
  return left;
}

void runJobArray(const JobArray& array, const Submission& submission) {
  if (!findProgram("sbatch") || !findProgram("squeue")) {
    fail("a Slurm job needs sbatch and squeue on the PATH; with another scheduler, {}", remedy::kRunShards);
  }
  if (fs::exists(jobFileOf(array))) {
    const std::string job = readFile(jobFileOf(array), kMostJobIdBytes);
    submission.notify(fmt::format("waiting for Slurm job {}, which this sweep submitted earlier", job));
    awaitJob(array, submission, job);
  }
  for (int round = 0;; ++round) {
    const std::vector<uint64_t> tasks = array.unfinished();
    if (tasks.empty()) return;
    if (round == kSubmissions) {
      fail(
          "Slurm tasks {} did not finish in {} tries. Their logs are in {}, which the nodes "
          "must be able to reach, as they must the inputs and warpsim. The same command resumes the sweep",
          rangesOf(tasks), kSubmissions, array.folder.string());
    }
    const std::string job = submit(array, submission, tasks);
    writeFile(jobFileOf(array), job);
    submission.notify(fmt::format("submitted {}tasks {} as Slurm job {}",
                                  round > 0 || tasks.size() < array.tasks ? "unfinished " : "",
                                  rangesOf(tasks), job));
    awaitJob(array, submission, job);
  }
}

}  // namespace warpsim::validation
