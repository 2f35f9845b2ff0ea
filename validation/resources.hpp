// A GPU's main resources, each with all the parameters that make it up.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <warpsim/validation/setting.hpp>

namespace warpsim::validation {

struct Resource {
  std::string_view name;
  std::string_view id;                      ///< What `bound_by` calls it; empty if that never names it.
  std::vector<std::string_view> amounts;    ///< Parameters that grow with it.
  std::vector<std::string_view> intervals;  ///< Times between two uses, which shrink as it grows.
  bool isLatency = false;                   ///< Less of it is better.

  std::vector<Setting> doubled() const { return scaled("2x", "0.5x"); }
  std::vector<Setting> halved() const { return scaled("0.5x", "2x"); }
  /// Twice as much, or half the latency.
  std::vector<Setting> relieved() const { return isLatency ? halved() : doubled(); }

 private:
  std::vector<Setting> scaled(const char* ofAmounts, const char* ofIntervals) const;
};

std::span<const Resource> mainResources();

/// Null for a cause that is no resource of the GPU, such as a small grid.
const Resource* findResource(std::string_view id);

}  // namespace warpsim::validation
