// Follows a replay of many launches: it shows the progress, and on Ctrl-C has the finished ones printed.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <vector>

#include <warpsim/cli/progress_bar.hpp>
#include <warpsim/cli/signals.hpp>

namespace warpsim::cli {

class ReplayWatch {
 public:
  /// Gets the finished launches in order, if there are any, while the others are still replaying.
  using PrintFinished = std::function<void(const std::vector<size_t>& launches)>;

  ReplayWatch(size_t launches, PrintFinished print);

  // Any thread may call these.
  void showProgress(double share) { bar_.show(share); }
  void markFinished(size_t launch) { finished_[launch] = true; }

 private:
  void interrupt(const PrintFinished& print);

  ProgressBar bar_{"replaying"};
  std::vector<std::atomic<bool>> finished_;
  LastWords lastWords_;  ///< Last, so that it goes before what it uses.
};

}  // namespace warpsim::cli
