#pragma once

#include <string>
#include <vector>

#include <warpsim/sim/observers/timeline.hpp>

namespace warpsim::report {

struct NamedTimeline {
  std::string name;
  sim::Timeline timeline;
};

/// The launches one after another, in the Trace Event format: the chip's warps by state, each SM's blocks,
/// and one SM's warps.
std::string perfettoTrace(const std::vector<NamedTimeline>& launches);

}  // namespace warpsim::report
