#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <warpsim/sim/code.hpp>
#include <warpsim/sim/cycle.hpp>
#include <warpsim/sim/operand_cursor.hpp>
#include <warpsim/traces/cursors.hpp>

namespace warpsim::sim {

class Sm;
struct Block;
struct Partition;

/// When a warp's latest groups of asynchronous work complete.
class AsyncGroups {
 public:
  void add(Cycle done) { open_ = std::max(open_, done); }
  /// When all the work so far is complete.
  Cycle latest() const { return open_; }
  void commit() { done_[committed_++ % kKept] = open_; }
  /// When at most `pending` groups are incomplete.
  Cycle allBut(uint32_t pending) const {
    return pending < std::min(committed_, kKept) ? done_[(committed_ - 1 - pending) % kKept] : 0;
  }
  void clear() { open_ = committed_ = 0; }

 private:
  static constexpr uint32_t kKept = 16;

  Cycle open_ = 0;
  uint32_t committed_ = 0;
  std::array<Cycle, kKept> done_;
};

struct alignas(64) Warp {
  /// Keeps a warp that has just been blocked from issuing until it is woken. Returns kNever.
  Cycle holdBack() {
    readyOnceWoken = readyAt;
    return readyAt = kNever;
  }

  // What the issue loop reads.
  Op* op = nullptr;        ///< The next to issue.
  Op* stop = nullptr;      ///< The end of the run of instructions that it is in.
  Cycle readyAt = 0;       ///< Leaving aside its unit and the other warps; kNever while it is blocked.
  Cycle* marks = nullptr;  ///< Its scoreboard.
  OperandCursor* operands = nullptr;
  const traces::Chunk* chunk = nullptr;
  Cycle memoryDone = 0;  ///< Its loads have returned and its stores are accepted.
  uint32_t mask = 0;
  uint16_t place = 0;  ///< In its scheduler's queue.
  bool blocked = false;

  Partition* partition = nullptr;
  traces::PathCursor path;
  traces::Range series;  ///< Its operands, in the chunk.
  Sm* sm = nullptr;
  Block* block = nullptr;  ///< Null when the slot is empty.
  uint32_t slot = 0;
  uint32_t index = 0;  ///< In its block.

  const Op* blockedAt = nullptr;  ///< The instruction at which it waits for other warps.
  Stall blockedFor = Stall::Barrier;
  Cycle readyOnceWoken = 0;
  Cycle storesDone = 0;
  uint32_t clusterArrivals = 0;
  uint32_t registers = 0;
  uint32_t narrowStoreLine = 0;  ///< The latest that it wrote in bytes or as volatile.
  std::array<uint32_t, 4>
      scatteredLoadLines{};  ///< The first sector of its latest loads of many lines, by instruction.
  AsyncGroups copies;
  AsyncGroups products;
};

}  // namespace warpsim::sim
