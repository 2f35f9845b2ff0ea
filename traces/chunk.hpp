// What the warps of some consecutive blocks did, in the folded form that a replay walks.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace warpsim::traces {

/// Consecutive instructions run by the lanes in `mask`, or the end of a folded loop.
struct Step {
  uint32_t first = 0;
  uint32_t count = 0;
  uint32_t mask = 0;

  static constexpr uint32_t kMaxLoopDepth = 6;
  /// The `bodySteps` steps before this one run `repeats` times in all.
  static Step loopEnd(uint32_t bodySteps, uint32_t repeats) { return {bodySteps, 0, repeats}; }
  bool endsLoop() const { return count == 0; }
  uint32_t bodySteps() const { return first; }
  uint32_t repeats() const { return mask; }

  bool operator==(const Step&) const = default;
};

/// The run-time operands that an instruction can have; docs/formats.md lists which instruction has which.
enum class Operand : uint8_t {
  Address,  ///< Lane addresses. For a copy between global and shared memory, the global ones.
  Shared,   ///< The shared addresses of a copy, or the mbarrier that a bulk copy signals.
  Value,    ///< One number for the warp.
};
inline constexpr uint32_t kOperandKinds = 3;

/// Generic, shared and local accesses are told apart by where they went.
enum class Space : uint8_t { Global, Shared, Local };

/// Where the lanes of one access are, relative to the first of them.
struct LanePattern {
  /// The lanes that take part; none for a Value or an instruction that is predicated off.
  uint32_t mask = 0;
  uint32_t firstOffset = 0;  ///< Index into Chunk::offsets, which has one entry per lane in the mask.
  uint16_t bytes = 0;        ///< Per lane.
  Space space = Space::Global;

  std::span<const int64_t> offsetsIn(const std::vector<int64_t>& offsets) const {
    return {offsets.data() + firstOffset, static_cast<size_t>(std::popcount(mask))};
  }
};

/// `repeats` x `count` executions of one operand: the i-th of repeat r is at base + i x stride + r x
/// outerStride.
struct Run {
  uint64_t base = 0;
  uint64_t stride = 0;  ///< Strides wrap, so they may stand for negative ones.
  uint64_t outerStride = 0;
  uint32_t count = 1;
  uint32_t repeats = 1;
  uint32_t pattern = 0;

  bool operator==(const Run&) const = default;
};

struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
  template <class T>
  std::span<const T> of(const std::vector<T>& items) const {
    return {items.data() + begin, size()};
  }
};

/// Where the next item of a list will be, as a Range counts.
template <class T>
uint32_t endOf(const std::vector<T>& items) {
  return static_cast<uint32_t>(items.size());
}

/// All executions of one operand of one instruction by one warp. Past its end, no lane takes part.
struct Series {
  uint32_t site = 0;  ///< See siteOf.
  Range runs;         ///< Series may share them.
};

constexpr uint32_t siteOf(uint32_t instruction, Operand operand) {
  return instruction * kOperandKinds + static_cast<uint32_t>(operand);
}

struct WarpTrace {
  Range steps;   ///< Warps with the same path share it. It may be empty.
  Range series;  ///< Sorted by site.
};

struct Chunk {
  uint64_t firstBlock = 0;
  uint32_t blocks = 0;
  std::vector<WarpTrace> warps;  ///< Block by block.
  std::vector<Step> steps;
  std::vector<Series> series;
  std::vector<Run> runs;
  std::vector<LanePattern> patterns;  ///< The first has no lanes.
  std::vector<int64_t> offsets;

  std::span<const int64_t> offsetsOf(uint32_t pattern) const { return patterns[pattern].offsetsIn(offsets); }
};

}  // namespace warpsim::traces
