#include <warpsim/cli/replay_watch.hpp>

#include <utility>

#include <warpsim/cli/console.hpp>

namespace warpsim::cli {

ReplayWatch::ReplayWatch(size_t launches, PrintFinished print)
    : finished_(launches), lastWords_([this, print = std::move(print)] { interrupt(print); }) {}

void ReplayWatch::interrupt(const PrintFinished& print) {
  bar_.close();
  std::vector<size_t> launches;
  for (size_t launch = 0; launch < finished_.size(); ++launch) {
    if (finished_[launch]) launches.push_back(launch);
  }
  if (launches.empty()) return;
  print(launches);
  printNotice(fmt::format("interrupted after {} of {} launches", launches.size(), finished_.size()));
}

}  // namespace warpsim::cli
