// What the calculator says of a kernel.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <warpsim/arch/tuning.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/report/format/json.hpp>
#include <warpsim/validation/resource_usage.hpp>

namespace warpsim::report {

struct AskedKernel {
  std::string name;
  size_t number = 0;  ///< As --launch selects it.
  Shape shape;        ///< With 0 registers, their number is unknown, and every ceiling is an upper bound.
  bool hasGrid = false;
  std::optional<validation::Spills> spills;
  uint32_t stackBytes = 0;
  std::vector<std::string> notes;  ///< What the answer assumes.

  bool isSpilling() const { return spills && spills->storeBytes + spills->loadBytes > 0; }
  /// The kernel has a stack, and the compiler's text does not say whether it holds spills.
  bool maySpill() const { return !spills && stackBytes > 0; }
  std::vector<arch::Gain> gains(const arch::Gpu& gpu) const {
    return arch::plausibleGains(gpu, shape, {.hasGrid = hasGrid, .spills = isSpilling() || maySpill()});
  }
};

/// One kernel in full: its limits, what rounding wastes, the nearest gains, and its occupancy over each
/// resource.
std::string occupancyText(const arch::Gpu& gpu, const AskedKernel& kernel);
/// A table with a row for each kernel.
std::string occupancyTable(const arch::Gpu& gpu, std::span<const AskedKernel> kernels);
Json occupancyJson(const arch::Gpu& gpu, const AskedKernel& kernel);

}  // namespace warpsim::report
