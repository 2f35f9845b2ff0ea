#include <warpsim/sim/sm/signals.hpp>

#include <algorithm>

#include <warpsim/sim/sm/sm.hpp>

namespace warpsim::sim {

void Signals::signal(uint64_t address, uint64_t count, Cycle cycle, Cycle now) {
  Counter& counter = counters_[address];
  auto& history = counter.history;
  const Progress before = history.empty() ? Progress{0, 0} : history.back();
  const Progress reached{before.count + count, std::max(before.cycle, cycle)};
  if (history.size() == history.capacity() && history.size() > 1 &&
      history[history.size() / 2].cycle <= now) {
    history.erase(history.begin(), history.begin() + static_cast<ptrdiff_t>(history.size() / 2));
  }
  history.push_back(reached);
  std::erase_if(counter.waiters, [&](const Waiter& waiter) {
    if (waiter.count > reached.count) return false;
    waiter.warp->sm->wake(*waiter.warp, reached.cycle);
    return true;
  });
}

Cycle Signals::readyAt(uint64_t address, uint64_t count) const {
  if (count == 0) return 0;
  const auto counter = counters_.find(address);
  if (counter == counters_.end()) return kNever;
  const auto& history = counter->second.history;
  const auto enough = std::ranges::lower_bound(history, count, {}, &Progress::count);
  return enough == history.end() ? kNever : enough->cycle;
}

void Signals::addWaiter(uint64_t address, uint64_t count, Warp& warp) {
  if (const Cycle signalled = readyAt(address, count); signalled != kNever)
    return warp.sm->wake(warp, signalled);
  counters_[address].waiters.push_back({count, &warp});
}

bool Signals::letGo(Warp& warp, Cycle cycle) {
  for (auto& [address, counter] : counters_) {
    const auto waiter = std::ranges::find(counter.waiters, &warp, &Waiter::warp);
    if (waiter == counter.waiters.end()) continue;
    // The missing signals are made up, or every later wait here would be short of them too.
    signal(address, waiter->count - (counter.history.empty() ? 0 : counter.history.back().count), cycle,
           cycle);
    return true;
  }
  return false;
}

}  // namespace warpsim::sim
