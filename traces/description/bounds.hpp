// Keeps a described kernel's accesses within their arrays, and its shared arrays within what it declares.
#pragma once

#include <span>

#include <warpsim/traces/description/kernel.hpp>

namespace warpsim::traces::description {

/// Throws an Error with the step's line if the offsets leave what its array can be. They must not be empty.
void checkExtent(const Kernel& kernel, const Address& address, Extent extent);

/// The same for each of the kernel's addresses, and for its shared arrays together. Those that no warp came
/// to are empty.
void checkExtents(const Kernel& kernel, std::span<const Extent> extents);

}  // namespace warpsim::traces::description
