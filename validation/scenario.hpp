// What an input is replayed on: a GPU, and changes to its launches.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/validation/input.hpp>
#include <warpsim/validation/setting.hpp>

namespace warpsim::validation {

struct LaunchChanges {
  std::optional<uint32_t> registers;  ///< launch.registers: per thread.
  std::optional<uint32_t> shared;     ///< launch.shared: bytes per block, static and dynamic together.
  std::optional<uint32_t> carveout;   ///< launch.carveout: bytes per SM.

  Shape applyTo(Shape shape) const;
};

struct Scenario {
  arch::Gpu gpu;
  LaunchChanges launch;
  bool asMeasured = false;  ///< The GPU is the one that the counters are from, and nothing was set.
  /// Some parameter of the GPU is a user's, other than how it is counted: no hardware was held against it.
  bool hypothetical = false;

  /// Sets a parameter of the launches or of the GPU, where "2x" doubles it. Call arch::checkGpu after the
  /// last.
  void set(const Setting& setting);
};

/// Whether `gpu`, a name or a file, is the one that the input names. For a card without a file of its own, so
/// is its generation.
bool isOwnGpu(const Input& input, const std::string& gpu);

/// Applies a description's own `set`. scenarioFor does so on the description's own GPU.
void applyDescribedSettings(const Input& input, Scenario& scenario);

/// `gpu` is a name or a file; unset, it is the input's own. The GPU that the counters are from gets the
/// clocks and the SM count that they show, before the settings apply. The result is checked.
Scenario scenarioFor(const Input& input, const std::optional<std::string>& gpu = {},
                     const std::vector<Setting>& settings = {});

}  // namespace warpsim::validation
