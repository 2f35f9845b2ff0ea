// Which of the calculator's gains are worth a try, given what else is known of a kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <warpsim/arch/staircase.hpp>

namespace warpsim::arch {

/// How a grid of less than one wave spreads over the chip.
struct GridFit {
  uint32_t idleSms = 0;
  uint32_t blocksPerSm = 0;  ///< On the fullest SM.
  double occupancyPct = 0;   ///< The mean of the busy SMs, with every block resident.
};

/// Nothing if the grid fills the chip, or the launch cannot run.
std::optional<GridFit> gridFit(const Gpu& gpu, const Shape& shape);

/// The most registers per thread with which the ceiling stays as it is for a shape that fits.
uint32_t mostRegistersFor(const Gpu& gpu, const Shape& shape);

struct KernelFacts {
  bool hasGrid = false;  ///< Otherwise the shape's grid means nothing.
  bool spills = false;   ///< The compiler keeps values in local memory already.
};

/// Those of smallestGains that would put more warps on the chip, and that ask for no other kernel: none takes
/// registers from one that spills, or more than a quarter of any resource. For a launch that cannot run, they
/// are all that make it fit. A shape with 0 registers has an unknown number.
std::vector<Gain> plausibleGains(const Gpu& gpu, const Shape& shape, KernelFacts facts);

}  // namespace warpsim::arch
