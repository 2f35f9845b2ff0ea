// Values such as "2x": a multiple of what the GPU has.
#pragma once

#include <optional>
#include <string_view>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/validation/setting.hpp>

namespace warpsim::validation {

/// 2 of "2x".
std::optional<double> multipleOf(std::string_view value);

/// Where the value is a multiple, the setting that it comes to on `gpu`, whole numbers rounded up.
/// Any other setting comes back as it is.
Setting resolveMultiple(const Setting& setting, const arch::Gpu& gpu);

}  // namespace warpsim::validation
