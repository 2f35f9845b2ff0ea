#pragma once

#include <string>

namespace warpsim::validation {

/// A new value for one parameter, as in chip.sms=66.
struct Setting {
  std::string key;
  std::string value;

  bool operator==(const Setting&) const = default;
};

}  // namespace warpsim::validation
