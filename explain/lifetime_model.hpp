// Runs the simulator's dispatcher on warps that execute nothing and only live for a given time, to see what
// occupancy such lifetimes give.
#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/explain/steady_ledger.hpp>

namespace warpsim::explain {

/// How a mean lifetime is spread over warps and blocks. As constructed, all are equal.
struct Lifetimes {
  double meanCycles = 0;
  double warpSpread = 0;      ///< A block's first warp lives e to this power times as long as its last.
  double blockSpread = 0;     ///< The same, between the longest and the shortest block of the last wave.
  double lateShortening = 0;  ///< The share of their time that the blocks of a partial last wave save.
  double latencyScale = 1;    ///< A factor on dispatch.latency.
  /// So many warps of each block exit almost at once. With any, the blocks also differ in length.
  uint32_t earlyWarps = 0;
  bool refillsAtOnce = false;
};

ModelOutcome runLifetimes(const Miniature& model, const Lifetimes& lifetimes,
                          std::vector<sim::Observer*> observers = {});

}  // namespace warpsim::explain
