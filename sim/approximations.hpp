// The model lacks a few of the hardware's mechanisms. This finds the launches in which one of them could
// matter, so that their results are marked. docs/model.md lists them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <warpsim/sim/result.hpp>

namespace warpsim::sim {

struct KernelPart;
class MemoryMap;

/// What the SMs count for this purpose alone.
struct UnmodelledEvents {
  uint64_t loadsAfterNarrowStores = 0;  ///< Of the line that the warp last wrote in bytes or as volatile.
  uint64_t scatteredLoads = 0;          ///< Of many lines at once.
  uint64_t scatteredRereads = 0;        ///< Those that found their warp's lines of last time evicted.
  uint64_t workItems = 0;               ///< Atomic operations of one lane whose result is used.

  UnmodelledEvents& operator+=(const UnmodelledEvents& other);
};

/// A sentence each. `whole` has the counts of all threads, `result` is complete but for its notes, and
/// `cycles` is its time without the overhead.
std::vector<std::string> approximationsOf(const KernelPart& whole, const MemoryMap& map, const Result& result,
                                          double cycles);

}  // namespace warpsim::sim
