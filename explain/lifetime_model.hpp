// The real dispatcher over warps that only live for a time, read by the slot ledger.
#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/explain/steady_ledger.hpp>

namespace warpsim::explain {

/// How a mean lifetime is spread over warps and blocks. As constructed, all are equal.
struct Lifetimes {
  double meanCycles = 0;
  double warpSpread = 0;      ///< A block's first warp lives e to this power times as long as its last.
  double blockSpread = 0;     ///< The same between the blocks of the last wave.
  double lateShortening = 0;  ///< The share of their time that the blocks of a partial last wave save.
  double latencyScale = 1;    ///< Of dispatch.latency.
  uint32_t earlyWarps =
      0;  ///< Of each block, these exit almost at once; and then all blocks differ in length.
  bool refillsAtOnce = false;
};

ModelOutcome runLifetimes(const Miniature& model, const Lifetimes& lifetimes,
                          std::vector<sim::Observer*> observers = {});

}  // namespace warpsim::explain
