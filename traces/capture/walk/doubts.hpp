// What a walk could not settle, and so why a trace is approximate.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpsim::capture {

/// Where walks were not exact.
struct Doubts {
  uint64_t unsettledWarps = 0;  ///< Their events did not fit the program.
  bool callsUnknownCode = false;
  /// The Site::lateHook bits of the instructions that were issued, and of those that raised an event.
  uint32_t lateHooksNeeded = 0;
  uint32_t lateHooksHeard = 0;

  void add(const Doubts& other);
  /// A sentence for each.
  std::vector<std::string> approximations() const;
};

}  // namespace warpsim::capture
