#include <warpsim/traces/capture/launch_job.hpp>

#include <warpsim/base/error.hpp>
#include <warpsim/traces/capture/walk/launch_builder.hpp>

namespace warpsim::capture {
namespace {

/// A graph begins all its kernels at once. The small ones get no thread before they end.
constexpr size_t kStartWords = 1 << 19;
constexpr size_t kQueueWords = 1 << 24;

}  // namespace

LaunchJob::LaunchJob(LaunchPlan plan, CodeStore& store, std::function<void(TracedLaunch)> done)
    : plan_(std::move(plan)), store_(store), done_(std::move(done)) {}

LaunchJob::~LaunchJob() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    if (!end_) queue_.clear();
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void LaunchJob::add(std::span<const uint64_t> records) {
  std::vector<uint64_t> copy(records.begin(), records.end());
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return queuedWords_ < kQueueWords; });
  queue_.push_back(std::move(copy));
  queuedWords_ += records.size();
  if (queuedWords_ >= kStartWords) startOnce();
  changed_.notify_all();
}

void LaunchJob::end(const LaunchEnd& facts, const std::string& error) {
  const std::lock_guard lock(mutex_);
  end_ = facts;
  deviceError_ = error;
  closed_ = true;
  startOnce();
  changed_.notify_all();
}

void LaunchJob::startOnce() {
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
}

void LaunchJob::run() {
  try {
    build();
  } catch (const std::exception& error) {
    plan_.launch.error = error.what();
  }
  while (nextRecords()) {
  }
  if (!deviceError_.empty()) plan_.launch.error = deviceError_;
  if (end_) done_(std::move(plan_.launch));
}

void LaunchJob::build() {
  traces::LaunchInfo& info = plan_.launch.info;
  const StoredKernel& kernel = store_.kernel(plan_.module, info.mangledName);
  const CodeMap map(kernel.code, plan_.functionAddresses);
  traces::TraceWriter writer(plan_.path, traces::ProgramPlace::Beside);
  LaunchBuilder builder(kernel.code, map, info.shape, writer);
  while (const auto records = nextRecords()) builder.add(*records);
  if (!end_ || !deviceError_.empty()) return;
  plan_.launch.warpInstructions = builder.finish(info);
  info.shape.registers = kernel.registers;
  info.shape.barriers = kernel.barriers;
  info.shape.staticShared = end_->staticShared;
  if (end_->carveout >= 0) info.shape.carveout = end_->carveout;
  const traces::Launch written = writer.finish(info, kernel.code.program);
  if (plan_.signsWork) plan_.launch.work.emplace(written);
}

std::optional<std::vector<uint64_t>> LaunchJob::nextRecords() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return closed_ || !queue_.empty(); });
  if (queue_.empty()) return std::nullopt;
  std::vector<uint64_t> records = std::move(queue_.front());
  queue_.pop_front();
  queuedWords_ -= records.size();
  changed_.notify_all();
  return records;
}

}  // namespace warpsim::capture
