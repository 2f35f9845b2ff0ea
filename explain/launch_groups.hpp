// The launches of one kernel in one shape, and which of them stands for the others.
#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/explain/explanation.hpp>

namespace warpsim::explain {

struct LaunchGroup {
  /// The position of the launch with the median duration. The longest is often a first call, or one that
  /// waited for something else.
  size_t typical = 0;
  uint64_t launches = 0;
  double totalNs = 0;
  double shortestNs = 0;
  double longestNs = 0;
};

/// Largest total time first.
std::vector<LaunchGroup> groupsByTime(const std::vector<Explanation>& explanations);

/// Positions of the launches that get pictures, by time: all, or of more than kMostDetailed, the typical ones
/// of that many groups.
std::vector<size_t> picturedLaunches(const std::vector<Explanation>& explanations);

}  // namespace warpsim::explain
