#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <warpsim/sim/cycle.hpp>
#include <warpsim/sim/decode/code.hpp>
#include <warpsim/sim/sm/operand_cursor.hpp>
#include <warpsim/traces/cursors.hpp>

namespace warpsim::sim {

class Sm;
struct Block;
struct CodeImage;
struct KernelPart;
struct SubPartition;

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

/// An entry of a warp's scoreboard is the cycle at which its results are ready, plus this for each result
/// whose time is not known yet. So the greatest of several entries also tells whether any has such a result.
inline constexpr Cycle kUnknownResult = 2 * kLastCycle;

struct alignas(64) Warp {
  // What the issue loop reads.
  Op* op = nullptr;        ///< The next to issue.
  Op* stop = nullptr;      ///< The end of the run of instructions that it is in.
  Cycle readyAt = 0;       ///< Leaving aside its unit and the other warps; kNever while that is not known.
  Cycle* marks = nullptr;  ///< Its scoreboard.
  OperandCursor* operands = nullptr;
  const traces::Chunk* chunk = nullptr;
  const uint8_t* fetched = nullptr;  ///< CodeImage::fetched of its program.
  uint32_t mask = 0;
  uint16_t slotInScheduler = 0;
  bool blocked = false;        ///< At `blockedAt`, until it is woken.
  bool awaitsResults = false;  ///< Its next instruction needs a result whose time is not known yet.

  // What a memory instruction reads.
  SubPartition* subPartition = nullptr;
  KernelPart* kernel = nullptr;
  Block* block = nullptr;  ///< Null when the slot is empty.
  Cycle memoryDone =
      0;               ///< When its loads have returned and its stores are accepted, as far as that is known.
  Cycle heldFrom = 0;  ///< When it would be ready but for what it awaits, or is blocked at.
  const Op* blockedAt = nullptr;  ///< Set until the wait has been counted as a stall.
  uint32_t* producers =
      nullptr;              ///< By mark, the instruction that it waits for. Null unless that is profiled.
  uint32_t unfinished = 0;  ///< Memory instructions whose end `memoryDone` does not have yet.
  uint16_t slot = 0;
  bool exited = false;          ///< But the time at which it retires is not known yet.
  bool waitsForItself = false;  ///< It is blocked for its own accesses or copies, not for other warps.
  Stall blockedFor = Stall::Barrier;

  traces::PathCursor path;
  traces::Range series;  ///< Its operands, in the chunk.
  Sm* sm = nullptr;
  CodeImage* code = nullptr;
  uint32_t index = 0;     ///< In its block.
  uint32_t markRoom = 0;  ///< The sizes of `marks` and `operands`, which stay with the slot.
  uint32_t operandRoom = 0;
  Cycle blockedSince = 0;  ///< The cycle in which it issued `blockedAt`, or its last instruction.
  Cycle wokenAt = 0;
  const Op* lastOp = nullptr;     ///< Once it has exited; null if it had no instructions.
  Cycle storesDone = 0;           ///< When L2 has its stores, as far as that is known.
  uint32_t unansweredStores = 0;  ///< Counted only where the program asks; a slot's next warp inherits them.
  uint32_t openCommits = 0;       ///< Groups of copies whose end is not known yet.
  uint32_t clusterArrivals = 0;
  uint32_t registers = 0;
  uint32_t narrowStoreLine = 0;                    ///< The latest that it wrote in bytes or as volatile.
  std::array<uint32_t, 4> scatteredLoadSectors{};  ///< Where its latest loads of many lines began.
  AsyncGroups copies;
  AsyncGroups products;
};

}  // namespace warpsim::sim
