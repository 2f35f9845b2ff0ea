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

/// For the launches of one device. `given` is the GPU that the user named, if any; the settings are applied
/// last.
ProfileGpu identifyGpu(std::span<const validation::MeasuredLaunch* const> launches,
                       const std::optional<std::string>& given,
                       const std::vector<validation::Setting>& settings);

/// The launch's shape, with the sizes that the file rounded put back on the GPU's own steps. Nothing without
/// a grid and a block.
std::optional<Shape> shapeOf(const validation::MeasuredLaunch& launch, const arch::Gpu* gpu);

/// The blocks per SM that the profiler printed, or that its theoretical occupancy implies.
std::optional<uint32_t> printedBlocksPerSm(const validation::MeasuredLaunch& launch, const arch::Gpu* gpu);

}  // namespace warpsim::explain
