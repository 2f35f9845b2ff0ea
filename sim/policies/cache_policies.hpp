#pragma once

#include <warpsim/sim/memory/cache_policy.hpp>

namespace warpsim::sim {

/// Evicts the line that was used longest ago. It bypasses nothing and prefetches nothing.
std::unique_ptr<CachePolicy> makeLeastRecentlyUsed(const arch::Gpu& gpu);

}  // namespace warpsim::sim
