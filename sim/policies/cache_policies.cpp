#include <warpsim/sim/policies/cache_policies.hpp>

#include <algorithm>
#include <cstring>

namespace warpsim::sim {
namespace {

class LeastRecentlyUsed final : public CachePolicy {
 public:
  Decision onMiss(const CacheAccess&, const CacheSet& set) override {
    // Four ways at a time and without a branch, as a streaming kernel misses at every access. A way's age
    // goes into the high bits of a key and its number into the low ones, so that the greatest key names the
    // way.
    using Vector = int32_t __attribute__((vector_size(16)));
    constexpr int32_t kWayBits = 5, kOldest = INT32_MAX >> kWayBits;
    Vector greatest = Vector{} + INT32_MIN;
    for (uint32_t first = 0; first < set.ways; first += 4) {
      uint32_t __attribute__((vector_size(16))) stamps;
      std::memcpy(&stamps, set.stamps + first, sizeof stamps);
      Vector ages = reinterpret_cast<Vector>(set.now - stamps);
      ages = ages > kOldest ? kOldest : ages < -kOldest ? -kOldest : ages;
      const Vector keys = ages * (1 << kWayBits) + Vector{0, 1, 2, 3} + static_cast<int32_t>(first);
      const Vector evictable = static_cast<int32_t>(set.evictable >> first) & Vector{1, 2, 4, 8};
      greatest = (evictable != 0) & (keys > greatest) ? keys : greatest;
    }
    const int32_t key = std::max(std::max(greatest[0], greatest[1]), std::max(greatest[2], greatest[3]));
    return {static_cast<uint32_t>(key) % (1 << kWayBits)};
  }
};

}  // namespace

std::unique_ptr<CachePolicy> makeLeastRecentlyUsed(const arch::Gpu&) {
  return std::make_unique<LeastRecentlyUsed>();
}

}  // namespace warpsim::sim
