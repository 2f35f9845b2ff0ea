#include <warpsim/sim/host/arena.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include <warpsim/base/shape.hpp>
#include <warpsim/sim/host/prefetch.hpp>

namespace warpsim::sim {
namespace {

constexpr size_t kHugePage = 2 << 20;
constexpr size_t kLeastMapping = 8 * kHugePage;

}  // namespace

Arena::~Arena() {
  for (const auto& [address, bytes] : mappings_) munmap(address, bytes);
}

void* Arena::take(size_t bytes) {
  bytes = roundUp(bytes, kHostLineBytes);
  if (bytes > left_) {
    const size_t size = std::max(kLeastMapping, roundUp(bytes, kHugePage)) + kHugePage;
    void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED) throw std::bad_alloc();
    mappings_.emplace_back(address, size);
#ifdef MADV_HUGEPAGE
    madvise(address, size, MADV_HUGEPAGE);
#endif
    next_ = address;
    left_ = size;
    std::align(kHugePage, bytes, next_, left_);
  }
  left_ -= bytes;
  return std::exchange(next_, static_cast<std::byte*>(next_) + bytes);
}

}  // namespace warpsim::sim
