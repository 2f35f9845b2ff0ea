// Records the timelines that the page and the Perfetto file are drawn from. A replay can take minutes, so one
// serves both.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include <warpsim/explain/explanation.hpp>
#include <warpsim/sim/observers/timeline.hpp>

namespace warpsim::report {

class Recordings {
 public:
  struct Wanted {
    bool page = false;
    bool perfetto = false;
  };
  explicit Recordings(Wanted wanted) : wanted_(wanted) {}

  /// The observers that record the launch at `position` in a replay that the caller runs. `pictured` is the
  /// number of launches that will be recorded. Safe to call from any thread.
  std::vector<sim::Observer*> recordersOf(size_t position, size_t pictured);
  /// Runs the models of the pictured launches that have no recording yet.
  void complete(const std::vector<explain::Explanation>& explanations, unsigned jobs,
                const std::function<void(double share)>& progress = {});

  // Null where it was not wanted, or the launch has no model.
  const sim::Timeline* forPage(size_t position) const;
  const sim::Timeline* forPerfetto(size_t position) const;

 private:
  Wanted wanted_;
  std::map<size_t, sim::TimelineRecorder> page_;
  std::map<size_t, sim::TimelineRecorder> perfetto_;
  std::mutex mutex_;
};

}  // namespace warpsim::report
