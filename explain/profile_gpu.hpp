// Which GPU a profile was taken on, and what shape its launches had. Many files say neither in full.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <warpsim/validation/profiles/measured.hpp>
#include <warpsim/validation/scenario.hpp>

namespace warpsim::explain {

struct ProfileGpu {
  std::shared_ptr<const arch::Gpu> gpu;  ///< Null if it cannot be told.
  std::vector<std::string> notes;        ///< What was derived.
  std::vector<std::string> missing;
  /// Neither the file, nor a product that it names, nor the caller fixes the SM count. No verdict may rest on
  /// it.
  bool smsAreGuessed = false;
};

/// For launches on one device. `given` is --gpu, and the settings are applied last.
ProfileGpu identifyGpu(std::span<const validation::MeasuredLaunch* const> launches,
                       const std::optional<std::string>& given,
                       const std::vector<validation::Setting>& settings);

/// With the sizes that the file rounded put back on the GPU's own steps. Nothing without a grid and a block.
std::optional<Shape> shapeOf(const validation::MeasuredLaunch& launch, const arch::Gpu* gpu);

/// From the printed limits, or from the printed theoretical occupancy.
std::optional<uint32_t> printedBlocksPerSm(const validation::MeasuredLaunch& launch, const arch::Gpu* gpu);

}  // namespace warpsim::explain
