#pragma once

#include <cstdint>

#include <warpsim/traces/cursors.hpp>

namespace warpsim::sim {

/// Unfolds one operand of one warp. A chip has up to a million of these, far more than the host's cache
/// holds, so each carries the run that it is in and goes back to the chunk only for the next.
class alignas(32) OperandCursor {
 public:
  /// Left as it is, or with `{}` as an operand without executions.
  OperandCursor() = default;
  OperandCursor(const traces::Chunk& chunk, traces::Range runs)
      : piece_(0), nextRun_(runs.begin), endRun_(runs.end) {
    refill(chunk);
  }

  /// A guess: it is wrong at the end of a run.
  uint64_t nextAddress() const { return address_; }
  traces::Access next(const traces::Chunk& chunk) {
    if (left_ == 0) refill(chunk);
    --left_;
    const traces::Access access{address_, pattern_};
    address_ += static_cast<uint64_t>(int64_t{stride_});
    return access;
  }

 private:
  void refill(const traces::Chunk& chunk) {
    if (nextRun_ == endRun_) {
      address_ = pattern_ = 0;
      stride_ = 0;
      left_ = ~0U;
      return;
    }
    const traces::Run& run = chunk.runs[nextRun_];
    stride_ = static_cast<int32_t>(run.stride);
    pattern_ = run.pattern;
    // A stride too long to carry makes each execution a piece of its own.
    const bool whole = static_cast<uint64_t>(int64_t{stride_}) == run.stride;
    const uint32_t repeat = whole ? piece_ : piece_ / run.count;
    address_ = run.base + repeat * run.outerStride + (whole ? 0 : piece_ % run.count * run.stride);
    left_ = whole ? run.count : 1;
    if (++piece_ == (whole ? run.repeats : run.repeats * run.count)) {
      piece_ = 0;
      ++nextRun_;
    }
  }

  uint64_t address_;
  int32_t stride_;
  uint32_t left_;
  uint32_t pattern_;
  uint32_t piece_;  ///< The next of the current run.
  uint32_t nextRun_;
  uint32_t endRun_;
};

}  // namespace warpsim::sim
