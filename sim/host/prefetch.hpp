#pragma once

#include <cstddef>
#include <span>

namespace warpsim::sim {

/// Asks the host to bring this address into its cache. GCC drops calls of a function that does nothing but
/// prefetch; the empty assembly keeps them.
inline void prefetchForHost(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

inline constexpr size_t kHostLineBytes = 64;

inline void prefetchForHost(const void* first, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += kHostLineBytes)
    prefetchForHost(static_cast<const std::byte*>(first) + offset);
}

template <class Items>
void prefetchAll(const Items& items) {
  prefetchForHost(items.data(), std::span(items).size_bytes());
}

}  // namespace warpsim::sim
