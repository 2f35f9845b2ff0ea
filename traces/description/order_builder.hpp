// Turns the streams and the `after` names of a description's launches into a LaunchOrder.
#pragma once

#include <string>
#include <vector>

#include <warpsim/base/yaml.hpp>
#include <warpsim/traces/description/kernel.hpp>
#include <warpsim/traces/description/launch_order.hpp>

namespace warpsim::traces::description {

/// What the file says of one launch's order. The nodes are null where it says nothing.
struct OrderKeys {
  std::string name;      ///< With its values under `for`: "scale size=128".
  std::string baseName;  ///< Without them, and so shared by all launches of one `for`.
  std::string stream;
  int priority = 0;
  const YamlNode* after = nullptr;
  const YamlNode* sms = nullptr;
};

/// Refuses an unknown name, launches that wait for each other, and an empty or faulty list of SMs.
LaunchOrder orderOf(const std::vector<OrderKeys>& launches, FileState& file);

}  // namespace warpsim::traces::description
