#include <warpsim/sim/policies/cache_policies.hpp>

#include <cstring>

namespace warpsim::sim {
namespace {

class LeastRecentlyUsed final : public CachePolicy {
 public:
  Decision onMiss(const CacheAccess&, const CacheSet& set) override {
    // Four ways at a time and without a branch, as a streaming kernel misses at every access. A way's age
    // goes into the high bits of a key and its number into the low ones, so that the greatest key names the
    // way.
    constexpr int32_t kWayBits = 5, kOldest = INT32_MAX >> kWayBits;
    Vector greatest = Vector{} + INT32_MIN;
    for (uint32_t first = 0; first < set.ways; first += 4) {
      uint32_t __attribute__((vector_size(16))) stamps;
      std::memcpy(&stamps, set.stamps + first, sizeof stamps);
      Vector ages = reinterpret_cast<Vector>(set.now - stamps);
      ages = greater(ages < kOldest ? ages : kOldest, Vector{} - kOldest);
      const Vector keys = ages * (1 << kWayBits) + Vector{0, 1, 2, 3} + static_cast<int32_t>(first);
      const Vector evictable = static_cast<int32_t>(set.evictable >> first) & Vector{1, 2, 4, 8};
      greatest = greater(greatest, evictable == 0 ? INT32_MIN : keys);
    }
    greatest = greater(greatest, __builtin_shufflevector(greatest, greatest, 2, 3, 0, 1));
    greatest = greater(greatest, __builtin_shufflevector(greatest, greatest, 1, 0, 3, 2));
    return {static_cast<uint32_t>(greatest[0]) % (1 << kWayBits)};
  }

 private:
  using Vector = int32_t __attribute__((vector_size(16)));

  static Vector greater(Vector a, Vector b) { return a > b ? a : b; }
};

}  // namespace

std::unique_ptr<CachePolicy> makeLeastRecentlyUsed(const arch::Gpu&) {
  return std::make_unique<LeastRecentlyUsed>();
}

}  // namespace warpsim::sim
