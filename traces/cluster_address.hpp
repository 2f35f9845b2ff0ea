#pragma once

#include <cstdint>

namespace warpsim::traces {

/// An address in a cluster's shared memory names its block above this many bits of offset: by the block's
/// rank on the GPU, and by its rank + 1 in a trace, where 0 is the block that runs the instruction.
inline constexpr uint32_t kRankShift = 24;

}  // namespace warpsim::traces
