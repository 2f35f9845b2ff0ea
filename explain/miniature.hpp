// A launch scaled down to a few SMs and a few waves, so that it replays in well under a millisecond.
#pragma once

#include <cstdint>

#include <warpsim/explain/facts.hpp>

namespace warpsim::explain {

struct Miniature {
  arch::Gpu gpu;  ///< With the launch rate and the shared bandwidths cut down as the SM count is.
  Shape shape;
  uint64_t blocksPerWave = 0;
  double wavesLeftOut = 0;  ///< Whole waves, taken from the middle of the launch.
};

/// Scales the launch down to about `warps` warps in all.
Miniature miniatureOf(const Facts& facts, uint64_t warps);

}  // namespace warpsim::explain
