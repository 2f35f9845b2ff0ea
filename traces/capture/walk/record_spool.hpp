#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace warpsim::capture {

/// A cluster's records until it ends. Those of a long one are compressed as they come.
class RecordSpool {
 public:
  void append(std::span<const uint64_t> words) {
    recent_.insert(recent_.end(), words.begin(), words.end());
    if (recent_.size() >= kSegmentWords) packRecent();
  }

  uint64_t words() const { return packedWords_ + recent_.size(); }
  uint64_t bytesHeld() const { return packedBytes_ + recent_.size() * sizeof(uint64_t); }
  /// All records, leaving none.
  std::vector<uint64_t> take();

 private:
  static constexpr size_t kSegmentWords = (1 << 16) - 128;  ///< One more record does not double the vector.

  void packRecent();

  std::vector<std::string> packed_;
  uint64_t packedWords_ = 0;
  uint64_t packedBytes_ = 0;
  std::vector<uint64_t> recent_;
};

}  // namespace warpsim::capture
