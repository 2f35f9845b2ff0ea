#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/traces/chunk.hpp>
#include <warpsim/traces/format/pattern_dictionary.hpp>

namespace warpsim::traces {

/// Takes what one warp does, in order, and folds loops and regular addresses as they come.
/// An operand that is recorded for an instruction must be recorded for each of its executions.
class WarpRecorder {
 public:
  /// The warp issues `count` instructions from index `first`, with the lanes in `mask` active.
  void execute(uint32_t first, uint32_t count, uint32_t mask);
  /// `addresses` has one entry per lane in `mask`, lowest lane first. The mask may be 0.
  void access(uint32_t instruction, Operand operand, Space space, uint32_t mask, uint32_t bytes,
              const uint64_t* addresses);
  /// The same, where the n-th lane in `mask` is at `base` + n x `laneStride`.
  void stridedAccess(uint32_t instruction, Operand operand, Space space, uint32_t mask, uint32_t bytes,
                     uint64_t base, int64_t laneStride);
  void value(uint32_t instruction, uint64_t number);

  uint64_t instructions() const { return instructions_; }
  /// About the memory that the folded warp takes.
  uint64_t heldBytes() const;
  /// Forgets the warp and keeps the memory, for the next one.
  void clear();

 private:
  friend class ChunkBuilder;

  struct OpenSeries {
    uint32_t site = 0;
    Run current;
    std::vector<Run> closed;
  };

  OpenSeries& seriesAt(uint32_t site);
  void append(OpenSeries& series, uint64_t base, uint32_t pattern);
  static void closeRun(OpenSeries& series);
  void foldPending();
  /// Folds what is still open. Recording may not go on afterwards.
  void finish();
  std::span<const OpenSeries> series() const { return {series_.data(), seriesCount_}; }

  std::vector<Step> folded_;
  std::vector<Step> pending_;
  std::vector<OpenSeries> series_;  ///< The first seriesCount_ are in use, sorted by site.
  size_t seriesCount_ = 0;
  size_t lastSeries_ = 0;
  PatternDictionary patterns_;
  uint64_t instructions_ = 0;
};

}  // namespace warpsim::traces
