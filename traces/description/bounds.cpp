#include <warpsim/traces/description/bounds.hpp>

#include <warpsim/base/text.hpp>

namespace warpsim::traces::description {
namespace {

constexpr int64_t kLowestOffset = -Address::kArrayBytes / 4;
constexpr int64_t kEndOffset = kLowestOffset + Address::kArrayBytes;

[[noreturn]] void refuse(const Address& address, int64_t offset, std::string_view reason) {
  fail("{}: the index into {} reaches {}, {}", address.index.place(), quotedInput(address.array),
       offset / address.bytes, reason);
}

uint64_t sizeOf(const Address& address, Extent extent) {
  return static_cast<uint64_t>(extent.highest) + address.bytes;
}

void checkShared(const Kernel& kernel, const Address& address, Extent extent, uint64_t used) {
  if (used <= kernel.shape.sharedBytes()) return;
  refuse(address, extent.highest,
         fmt::format("so a block uses at least {} bytes of shared memory; 'shared' and 'dynamic_shared' "
                     "declare {}",
                     used, kernel.shape.sharedBytes()));
}

}  // namespace

void checkExtent(const Kernel& kernel, const Address& address, Extent extent) {
  if (address.space == Space::Shared) {
    if (extent.lowest < 0) refuse(address, extent.lowest, "before the start of this shared array");
    checkShared(kernel, address, extent, sizeOf(address, extent));
  } else if (extent.lowest < kLowestOffset || extent.highest >= kEndOffset) {
    refuse(address, extent.lowest < kLowestOffset ? extent.lowest : extent.highest,
           fmt::format("outside the limit of an array, which is from {} to {} GiB", kLowestOffset >> 30,
                       kEndOffset >> 30));
  }
}

void checkExtents(const Kernel& kernel, std::span<const Extent> extents) {
  std::map<std::string_view, uint64_t> sharedSizes;
  uint64_t used = 0;
  for (size_t i = 0; i < extents.size(); ++i) {
    if (extents[i].empty()) continue;
    const Address& address = kernel.addresses[i];
    checkExtent(kernel, address, extents[i]);
    if (address.space != Space::Shared) continue;
    uint64_t& size = sharedSizes[address.array];
    const uint64_t growth = std::max(size, sizeOf(address, extents[i])) - size;
    size += growth;
    checkShared(kernel, address, extents[i], used += growth);
  }
}

}  // namespace warpsim::traces::description
