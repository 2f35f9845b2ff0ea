// Tells whether two launches did the same work, from their traces alone.
#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/traces/trace.hpp>

namespace warpsim::traces {

/// Two launches match if they have one kernel, shape and kind of GPU, and each warp takes the same path and
/// accesses the same places. Their buffers may lie elsewhere, if they are aligned and shared alike.
///
/// What timing decides may differ too:
///  - In a kernel with atomic operations, which warp does what. The block that comes last often adds up.
///  - In a kernel that waits for mbarriers or polls, the attempts. Its other accesses must still be equal,
///    and its instructions within 1% for the launch and 5% for each block.
class WorkSignature {
 public:
  /// Reads the whole trace.
  explicit WorkSignature(const Launch& launch);

  /// Equal for signatures that match.
  uint64_t hash() const { return hash_; }
  bool matches(const WorkSignature& other) const;

 private:
  uint64_t hash_ = 0;
  std::vector<uint64_t> blockInstructions_;  ///< Only for a kernel that waits.
};

}  // namespace warpsim::traces
