#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

namespace warpsim::cli {

/// A line on standard error, if that is a terminal and the job takes a while. It is wiped on destruction.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ~ProgressBar();

  /// `share` goes from 0 to 1. Any thread may call this, and often.
  void show(double share);
  /// For a job of unknown length: how far it has come, such as "12 launches".
  void showText(std::string_view text);
  /// Makes room for a message. The next `show` draws it again.
  void wipe();
  /// Wipes it for good.
  void close();

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  std::atomic<bool> visible_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point lastDrawn_ = start_;
  std::mutex mutex_;
};

}  // namespace warpsim::cli
