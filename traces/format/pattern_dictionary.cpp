#include <warpsim/traces/format/pattern_dictionary.hpp>

#include <algorithm>

#include <warpsim/base/hash.hpp>

namespace warpsim::traces {
namespace {
constexpr size_t kFirstBuckets = 16;
}

uint32_t PatternDictionary::intern(LanePattern pattern, std::span<const int64_t> offsets, uint32_t guess) {
  if (pattern.mask == 0) return 0;
  if (matches(guess, pattern, offsets)) return guess;
  if (2 * patterns_.size() >= buckets_.size()) {
    buckets_.assign(4 * buckets_.size(), 0);
    for (uint32_t known = 1; known < patterns_.size(); ++known)
      bucketFor(patterns_[known], offsetsOf(known)) = known;
  }
  uint32_t& bucket = bucketFor(pattern, offsets);
  if (bucket == 0) {
    bucket = static_cast<uint32_t>(patterns_.size());
    pattern.firstOffset = static_cast<uint32_t>(offsets_.size());
    patterns_.push_back(pattern);
    offsets_.insert(offsets_.end(), offsets.begin(), offsets.end());
  }
  return bucket;
}

void PatternDictionary::clear() {
  patterns_.assign(1, LanePattern{});
  offsets_.clear();
  buckets_.assign(kFirstBuckets, 0);
}

bool PatternDictionary::matches(uint32_t known, const LanePattern& pattern,
                                std::span<const int64_t> offsets) const {
  const LanePattern& other = patterns_[known];
  return other.mask == pattern.mask && other.bytes == pattern.bytes && other.space == pattern.space &&
         std::equal(offsets.begin(), offsets.end(), offsets_.data() + other.firstOffset);
}

uint32_t& PatternDictionary::bucketFor(const LanePattern& pattern, std::span<const int64_t> offsets) {
  const size_t wrap = buckets_.size() - 1;
  size_t index =
      hashBytes({reinterpret_cast<const char*>(offsets.data()), offsets.size_bytes()}, pattern.mask) & wrap;
  while (buckets_[index] != 0 && !matches(buckets_[index], pattern, offsets)) index = (index + 1) & wrap;
  return buckets_[index];
}

}  // namespace warpsim::traces
