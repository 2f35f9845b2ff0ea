#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <warpsim/arch/gpu.hpp>

namespace warpsim::validation {

/// A new value for one parameter, as in chip.sms=66.
struct Setting {
  std::string key;
  std::string value;

  bool operator==(const Setting&) const = default;
};

/// The factor of a value that is written as a multiple: 2 for "2x". Nothing for any other value.
std::optional<double> multipleOf(std::string_view value);

/// Changes a parameter of the GPU as a user asked. "2x" doubles what it has, and whole numbers are rounded
/// up. Call arch::checkGpu after the last.
void applySetting(const Setting& setting, arch::Gpu& gpu);

}  // namespace warpsim::validation
