#include <warpsim/report/explain/recordings.hpp>

#include <algorithm>
#include <atomic>
#include <utility>

#include <warpsim/base/parallel.hpp>
#include <warpsim/explain/launch_groups.hpp>

namespace warpsim::report {
namespace {

using explain::Explanation;

constexpr sim::TimelineLimits kPageLimits{.bins = 128, .rows = 160, .blocks = 0, .followedWarps = 512};

/// Tells of each further share of a launch's blocks that has ended.
class EndedBlocks : public sim::Observer {
 public:
  explicit EndedBlocks(std::function<void(double share)> advance) : advance_(std::move(advance)) {}

  void begin(const arch::Gpu&, const Shape& shape, const arch::Capacity&) override {
    blocks_ = static_cast<double>(shape.grid.count());
  }
  void observe(std::span<const sim::Event> events) override {
    const auto ended = std::ranges::count(events, sim::EventKind::BlockEnded, &sim::Event::kind);
    if (ended > 0) advance_(static_cast<double>(ended) / blocks_);
  }

 private:
  std::function<void(double share)> advance_;
  double blocks_ = 1;
};

const sim::Timeline* timelineIn(const std::map<size_t, sim::TimelineRecorder>& recorders, size_t position) {
  const auto found = recorders.find(position);
  return found == recorders.end() ? nullptr : &found->second.timeline();
}

}  // namespace

std::vector<sim::Observer*> Recordings::recordersOf(size_t position, size_t pictured) {
  sim::TimelineLimits shared;
  shared.blocks /= pictured;
  shared.followedWarps /= pictured;
  const std::lock_guard lock(mutex_);
  std::vector<sim::Observer*> recorders;
  if (wanted_.page) recorders.push_back(&page_.try_emplace(position, kPageLimits).first->second);
  if (wanted_.perfetto) recorders.push_back(&perfetto_.try_emplace(position, shared).first->second);
  return recorders;
}

void Recordings::complete(const std::vector<Explanation>& explanations, unsigned jobs,
                          const std::function<void(double share)>& progress) {
  if (!wanted_.page && !wanted_.perfetto) return;
  const auto hasNoModel = [&](size_t position) { return !explanations[position].watch; };
  // A replay that failed leaves half a recording.
  for (auto* recorders : {&page_, &perfetto_}) {
    std::erase_if(*recorders, [&](const auto& entry) { return hasNoModel(entry.first); });
  }
  std::vector<size_t> lacking = picturedLaunches(explanations);
  std::erase_if(lacking, hasNoModel);
  const size_t pictured = lacking.size();
  std::erase_if(lacking,
                [&](size_t position) { return page_.contains(position) || perfetto_.contains(position); });
  std::atomic<double> done = 0;
  parallelFor(lacking.size(), jobs, [&](size_t i) {
    EndedBlocks ended([&](double share) { progress((done += share) / static_cast<double>(lacking.size())); });
    std::vector<sim::Observer*> observers = recordersOf(lacking[i], pictured);
    if (progress) observers.push_back(&ended);
    explanations[lacking[i]].watch(observers);
  });
}

const sim::Timeline* Recordings::forPage(size_t position) const { return timelineIn(page_, position); }
const sim::Timeline* Recordings::forPerfetto(size_t position) const {
  return timelineIn(perfetto_, position);
}

}  // namespace warpsim::report
