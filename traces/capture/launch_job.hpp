// One traced launch, from its first record to its file.
#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include <warpsim/traces/capture/code/code_store.hpp>
#include <warpsim/traces/capture/wire/protocol.hpp>
#include <warpsim/traces/trace.hpp>
#include <warpsim/traces/work_signature.hpp>

namespace warpsim::capture {

struct TracedLaunch {
  uint64_t number = 0;
  traces::LaunchInfo info;
  uint64_t warpInstructions = 0;
  std::string error;                          ///< Why it has no trace.
  std::optional<traces::WorkSignature> work;  ///< If the plan asked for it.
  uint64_t weight = 1;                        ///< The launches that it stands for.
};

struct LaunchPlan {
  TracedLaunch launch;
  uint64_t module = 0;
  std::map<std::string, uint64_t> functionAddresses;
  std::filesystem::path path;
  bool signsWork = false;  ///< Whether to give the launch its `work`.
};

/// Works on a thread of its own, so that the traced program goes on while a trace is finished.
class LaunchJob {
 public:
  /// `done` is called on the job's thread, unless the launch never ends.
  LaunchJob(LaunchPlan plan, CodeStore& store, std::function<void(TracedLaunch)> done);
  /// Waits for the trace if the launch has ended, and otherwise drops it.
  ~LaunchJob();

  /// Waits while too many records are queued.
  void add(std::span<const uint64_t> records);
  void end(const LaunchEnd& facts, const std::string& error);

 private:
  void startOnce();
  void run();
  void build();
  std::optional<std::vector<uint64_t>> nextRecords();

  LaunchPlan plan_;
  CodeStore& store_;
  std::function<void(TracedLaunch)> done_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::vector<uint64_t>> queue_;
  size_t queuedWords_ = 0;
  bool closed_ = false;
  std::optional<LaunchEnd> end_;
  std::string deviceError_;
  std::thread thread_;
};

}  // namespace warpsim::capture
