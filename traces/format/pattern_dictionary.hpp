#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/traces/chunk.hpp>

namespace warpsim::traces {

/// Numbers the distinct lane patterns in order of appearance. Number 0 is the pattern without lanes.
class PatternDictionary {
 public:
  PatternDictionary() { clear(); }

  /// `pattern.firstOffset` is ignored: `offsets` has its lanes. `guess` is tried first.
  uint32_t intern(LanePattern pattern, std::span<const int64_t> offsets, uint32_t guess = 0);

  std::span<const LanePattern> patterns() const { return patterns_; }
  std::span<const int64_t> offsetsOf(uint32_t pattern) const {
    return patterns_[pattern].offsetsIn(offsets_);
  }
  size_t offsetCount() const { return offsets_.size(); }
  void copyTo(Chunk& chunk) const {
    chunk.patterns = patterns_;
    chunk.offsets = offsets_;
  }
  void clear();

 private:
  bool matches(uint32_t known, const LanePattern& pattern, std::span<const int64_t> offsets) const;
  uint32_t& bucketFor(const LanePattern& pattern, std::span<const int64_t> offsets);

  std::vector<LanePattern> patterns_;
  std::vector<int64_t> offsets_;
  std::vector<uint32_t> buckets_;  ///< Open addressing; 0 is empty.
};

}  // namespace warpsim::traces
