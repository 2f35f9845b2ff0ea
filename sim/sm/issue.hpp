// What the issue of one instruction does to its warp and its scheduler.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <warpsim/sim/sm/sm.hpp>

namespace warpsim::sim {

/// A scheduler's next issue.
struct Choice {
  SubPartition* subPartition;
  Warp* warp;
  Op* op;
  Cycle cycle;
  uint32_t place;
  ReadyQueue::Offset offset;  ///< The cycle, as the queue counts.
};

/// Takes the scheduler and its register banks.
[[gnu::always_inline]] inline void occupy(const Choice& choice, Cycle issueInterval) {
  SubPartition& subPartition = *choice.subPartition;
  const Op& op = *choice.op;
  const auto [evenReads, oddReads] = op.reads[choice.place == subPartition.lastPlace];
  auto& [even, odd] = subPartition.bankFree;
  even = std::max(even, choice.cycle) + evenReads;
  odd = std::max(odd, choice.cycle) + oddReads;
  // The banks may be one read behind.
  subPartition.now = std::max(choice.cycle + issueInterval + op.freeze, std::max(even, odd) - 1);
  subPartition.lastPlace = choice.place;
  subPartition.lastYielded = op.yields;
}

/// Returns the unit and for how long. FP32 has two halves, and takes the one that also multiplies integers
/// when the other is busy. There is no branch here, as the host could not predict one.
[[gnu::always_inline]] inline std::pair<Unit, uint32_t> takeUnit(SubPartition& subPartition, const Op& op,
                                                                 Cycle cycle) {
  constexpr auto kToMultiplier =
      static_cast<uint32_t>(arch::Pipe::IntegerMultiply) - static_cast<uint32_t>(arch::Pipe::Fp32);
  const auto shares = static_cast<uint32_t>(op.sharesMultiplier);
  const uint32_t spills = shares & static_cast<uint32_t>(cycle < subPartition.ownHalfFree[1]);
  subPartition.ownHalfFree[shares - spills] = cycle + 2 * Cycle{op.interval};
  const auto unit = static_cast<Unit>(op.unit + spills * kToMultiplier);
  const uint32_t interval = uint32_t{op.interval} << spills;
  subPartition.unitFree[unit] = cycle + interval;
  return {unit, interval};
}

/// `groups` is the queue's number of them, passed in so that it can be a constant.
[[gnu::always_inline]] inline void issue(Sm& sm, const Choice& choice, Cycle issueInterval, size_t groups) {
  SubPartition& subPartition = *choice.subPartition;
  ReadyQueue& queue = subPartition.queue;
  Warp& warp = *choice.warp;
  Op& op = *choice.op;
  ++op.executed;
  op.contentionCycles += static_cast<uint64_t>(choice.cycle - warp.readyAt);
  occupy(choice, issueInterval);

  const auto [unit, interval] = takeUnit(subPartition, op, choice.cycle);
  auto unitFree = static_cast<ReadyQueue::Offset>(choice.offset + interval);
  Cycle ready = choice.cycle + op.stall;
  if (op.plain) [[likely]] {
    Cycle& mark = warp.marks[op.write];
    mark = std::max(mark, (mark & -kUnknownResult) + choice.cycle + op.latency);
  } else {
    ready = sm.execute(warp, op, choice.cycle);
    unitFree = queue.offsetOf(subPartition.unitFree[unit]);
  }

  Op* next = &op + 1;
  if (next == warp.stop) {
    ready = sm.nextRun(warp, op, ready);
    if (ready == kNever) {
      subPartition.lastPlace = Eligible::kNone;
      return queue.issued(groups, Eligible::kNone, unit, unitFree, 0, 0);
    }
    next = warp.op;
  }
  ready = sm.prepare(warp, *next, ready);
  queue.issued(groups, choice.place, unit, unitFree,
               queue.offsetOfLater(std::max(ready, subPartition.unitFree[next->unit])), next->unit);
}

}  // namespace warpsim::sim
