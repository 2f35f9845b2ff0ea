#include <warpsim/validation/sweep/runner.hpp>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <mutex>
#include <unordered_map>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/validation/sweep/point_replay.hpp>

namespace warpsim::validation {
namespace {

constexpr uint64_t kDecodedBytesPerGroup = 512 << 20;

/// A launch's trace, loaded by the first thread that needs it.
class LoadedOnce {
 public:
  LoadedOnce(std::function<traces::Trace()> open, uint64_t budgetBytes)
      : open_(std::move(open)), budgetBytes_(budgetBytes) {}

  traces::Trace get() {
    const std::lock_guard lock(mutex_);
    if (!trace_ && !failure_) {
      try {
        trace_ = traces::keepDecoded(open_(), budgetBytes_);
      } catch (const Error& error) {
        failure_ = error.what();
      }
    }
    if (failure_) throw Error(*failure_);
    return *trace_;
  }

 private:
  std::function<traces::Trace()> open_;
  uint64_t budgetBytes_;
  std::mutex mutex_;
  std::optional<traces::Trace> trace_;
  std::optional<std::string> failure_;
};

/// Launches that replay together: one, or where L2 is carried over, all of an input's.
struct Group {
  size_t input = 0;
  size_t first = 0;
  size_t count = 0;
  uint64_t hash = 0;
};

/// A group at a point.
struct Task {
  Group group;
  size_t point = 0;
  uint64_t key = 0;
  std::shared_ptr<const Input> launches;  ///< Its traces are freed with the group's last task.
  std::vector<SharedOutcome> outcomes;

  uint64_t keyOfLaunch(size_t position) const { return scramble(key + position); }
};

class Runner {
 public:
  Runner(const SweepPlan& plan, Journal* journal, const Shard& shard)
      : plan_(plan), journal_(journal), shard_(shard) {}

  SweepResults run() {
    const std::vector<Group> groups = allGroups();
    for (const Group& group : groups) addTasks(group);
    parallelFor(pending_.size(), plan_.request().replay.jobs,
                [&](size_t index) { runTask(*pending_[index]); });

    for (const Task* task : pending_) {
      results_.replayed += std::ranges::count_if(
          task->outcomes, [](const SharedOutcome& outcome) { return outcome->simulated.has_value(); });
    }
    results_.points.resize(plan_.baseline() + 1);
    for (const size_t point : ownPoints()) {
      results_.points[point].resize(plan_.inputs().size());
      for (const Group& group : groups) {
        const std::vector<SharedOutcome>& outcomes = tasks_.at(keyOf(group, point)).outcomes;
        std::ranges::copy(outcomes, std::back_inserter(results_.points[point][group.input]));
      }
    }
    return std::move(results_);
  }

 private:
  std::vector<size_t> ownPoints() const {
    std::vector<size_t> points;
    for (size_t point = 0; point <= plan_.baseline(); ++point) {
      if (shard_.contains(point, plan_)) points.push_back(point);
    }
    return points;
  }

  std::vector<Group> allGroups() const {
    std::vector<Group> groups;
    for (size_t input = 0; input < plan_.inputs().size(); ++input) {
      const std::vector<InputLaunch>& launches = plan_.inputs()[input].launches;
      for (size_t position = 0; position < launches.size(); ++position) {
        if (position == 0 || plan_.request().replay.l2 != L2Start::Carried)
          groups.push_back({input, position});
        ++groups.back().count;
        // A launch that could not be traced has no hash, and its own reason.
        const InputLaunch& launch = launches[position];
        groups.back().hash =
            scramble(groups.back().hash ^ (launch.hash != 0 ? launch.hash : hashBytes(launch.source)));
      }
    }
    return groups;
  }

  uint64_t keyOf(const Group& group, size_t point) const {
    return scramble(group.hash ^ plan_.scenarioHash(point, group.input));
  }

  std::shared_ptr<const Input> launchesOf(const Group& group) const {
    auto part = std::make_shared<Input>();
    for (size_t position = group.first; position < group.first + group.count; ++position) {
      InputLaunch& launch = part->launches.emplace_back(plan_.inputs()[group.input].launches[position]);
      launch.measured.reset();  // Each task copies its launches, and counters are the bulk of them.
      const auto loaded = std::make_shared<LoadedOnce>(launch.open, kDecodedBytesPerGroup / group.count);
      launch.open = [loaded] { return loaded->get(); };
    }
    return part;
  }

  /// A group's tasks are consecutive, so that few traces are held at a time.
  void addTasks(const Group& group) {
    const auto launches = launchesOf(group);
    for (const size_t point : ownPoints()) {
      const uint64_t key = keyOf(group, point);
      const auto [entry, isNew] = tasks_.try_emplace(key, Task{group, point, key});
      if (!isNew) continue;
      Task& task = entry->second;
      if (resume(task)) {
        results_.resumed += group.count;
      } else {
        task.launches = launches;
        pending_.push_back(&task);
      }
    }
  }

  bool resume(Task& task) const {
    if (!journal_) return false;
    for (size_t position = 0; position < task.group.count; ++position) {
      if (!task.outcomes.emplace_back(journal_->find(task.keyOfLaunch(position)))) return false;
    }
    return true;
  }

  void runTask(Task& task) {
    ReplayOptions options = plan_.request().replay;
    options.jobs = 1;
    double reported = 0;
    options.progress = [&](double share) { advance(share - std::exchange(reported, share)); };
    const auto launches = std::move(task.launches);
    task.outcomes.clear();
    for (SweepOutcome& outcome :
         replayPoint(*launches, plan_.scenarioAt(task.point, task.group.input), options)) {
      // A failure is not saved: most take no time, and a damaged file may be mended.
      if (journal_ && outcome.simulated) journal_->add(task.keyOfLaunch(task.outcomes.size()), outcome);
      task.outcomes.push_back(std::make_shared<const SweepOutcome>(std::move(outcome)));
    }
    options.progress(1);
  }

  void advance(double tasks) {
    const auto& progress = plan_.request().replay.progress;
    if (progress) progress((done_ += tasks) / static_cast<double>(pending_.size()));
  }

  const SweepPlan& plan_;
  Journal* journal_;
  Shard shard_;
  std::unordered_map<uint64_t, Task> tasks_;
  std::vector<Task*> pending_;
  std::atomic<double> done_ = 0;
  SweepResults results_;
};

}  // namespace

SweepResults runSweep(const SweepPlan& plan, Journal* journal, const Shard& shard) {
  return Runner(plan, journal, shard).run();
}

}  // namespace warpsim::validation
