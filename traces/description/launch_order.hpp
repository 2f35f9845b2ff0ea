// How a description's launches wait for each other and share the GPU: `stream`, `after`, `priority` and
// `sms`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpsim::traces {

struct SmRange {
  uint32_t first = 0;
  uint32_t last = 0;  ///< It is in the range.
};

/// One launch's part in a set of launches that run together.
struct OrderedLaunch {
  size_t launch = 0;          ///< Its index in Description::launches.
  std::vector<size_t> after;  ///< The earlier entries of the LaunchOrder that must end before it starts.
  int priority = 0;           ///< As in CUDA, the lower number goes first.
  std::vector<SmRange> sms;   ///< The SMs that it may use; empty for all.
  std::string smsPlace;       ///< "FILE:LINE: sms", for a message about an SM that the GPU lacks.
};

/// Every launch once: after those that it waits for, and otherwise in the order of the file.
using LaunchOrder = std::vector<OrderedLaunch>;

}  // namespace warpsim::traces
