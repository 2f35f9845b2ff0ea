// The seam for a cache's replacement, bypass and prefetch. policies/cache_policies.hpp has the shipped
// policy.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/sim/cycle.hpp>

namespace warpsim::sim {

/// The instruction on whose behalf memory is accessed.
struct Requester {
  uint32_t kernel = 0;       ///< Index among the device's launches.
  uint32_t instruction = 0;  ///< Index in its program.
  uint16_t sm = 0;
  uint16_t warp = 0;  ///< Its slot on the SM.
};

struct CacheAccess {
  uint64_t line = 0;  ///< The address over the cache's line size.
  Cycle cycle = 0;
  const Requester* requester = nullptr;
  bool write = false;
};

/// The set that an access falls into.
struct CacheSet {
  uint32_t index = 0;
  uint32_t ways = 0;
  uint32_t evictable = 0;  ///< A bit for each way that may be chosen; never none.
  uint32_t now = 0;
  const uint32_t* stamps = nullptr;  ///< By way, and padded to a multiple of eight.

  /// Cycles since the way's last use. It is negative while the line's data is on its way, and greatest for an
  /// empty way.
  int32_t age(uint32_t way) const { return static_cast<int32_t>(now - stamps[way]); }
};

/// One object serves one cache: an SM's L1, or the part of an L2 partition that lies before one DRAM channel.
/// It is called from one thread at a time, in the order of the accesses.
class CachePolicy {
 public:
  static constexpr uint32_t kBypass = ~0U;

  struct Decision {
    /// The way that gives up its line, or kBypass to keep the new one out. L2 always allocates for a write.
    uint32_t way = kBypass;
    /// Lines to read as well, valid until the next call. L2 reads only those of its own channel.
    std::span<const uint64_t> prefetch;
  };

  virtual ~CachePolicy() = default;
  virtual Decision onMiss(const CacheAccess& access, const CacheSet& set) = 0;
  /// Asked once. Most policies need only the ages, and then a hit costs no call.
  virtual bool watchesHits() const { return false; }
  virtual void onHit(const CacheAccess& /*access*/, uint32_t /*set*/, uint32_t /*way*/) {}
};

using CachePolicyFactory = std::function<std::unique_ptr<CachePolicy>(const arch::Gpu&)>;

}  // namespace warpsim::sim
