#pragma once

namespace warpsim::sim {

/// Asks the host to bring this address into its cache. GCC drops calls of a function that does nothing but
/// prefetch; the empty assembly keeps them.
inline void prefetchForHost(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

}  // namespace warpsim::sim
