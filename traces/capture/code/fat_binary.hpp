// Fat binaries: a module's cubins and PTX for several architectures, each perhaps compressed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpsim::capture {

inline constexpr uint32_t kFatBinaryMagic = 0xba55ed50;
inline constexpr uint64_t kCubinSizeLimit = uint64_t{1} << 30;

using CubinEdit = std::function<std::string(std::string_view cubin)>;

/// The size of a fat binary that is known only by its address.
uint64_t fatBinarySizeAt(const char* start);

/// A copy with `edit` applied to the cubins that a GPU of one of `architectures` can run, and without the
/// other cubins. Nothing if there is no such cubin. Damage is an Error.
std::optional<std::string> editFatBinary(std::string_view image, std::span<const uint32_t> architectures,
                                         const CubinEdit& edit, uint64_t sizeLimit = kCubinSizeLimit);

}  // namespace warpsim::capture
