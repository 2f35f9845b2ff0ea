#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include <warpsim/sim/cycle.hpp>

namespace warpsim::sim {

struct Warp;

/// Counts the signals to addresses, for warps that await a number of them: mbarriers, flags in global memory,
/// and whatever else one warp hands to another.
class Signals {
 public:
  /// `count` signals take effect at `cycle`. Wakes the warps for which that is enough. No warp will ask
  /// before `now`.
  void signal(uint64_t address, uint64_t count, Cycle cycle, Cycle now);
  /// When the first `count` signals have taken effect, or kNever if not so many have been given.
  Cycle readyAt(uint64_t address, uint64_t count) const;
  /// A blocked warp is woken when that many have been given.
  void addWaiter(uint64_t address, uint64_t count, Warp& warp);
  /// Wakes a waiting warp that is `warp`, as if its signals had come. False if it does not wait here.
  bool letGo(Warp& warp, Cycle cycle);

 private:
  struct Progress {
    uint64_t count;
    Cycle cycle;
  };

  struct Waiter {
    uint64_t count;
    Warp* warp;
  };

  struct Counter {
    /// Both fields rise. Entries of the past are dropped, as a later one of the past answers for them.
    std::vector<Progress> history;
    std::vector<Waiter> waiters;
  };

  std::unordered_map<uint64_t, Counter> counters_;
};

}  // namespace warpsim::sim
