// Kernels that are described in YAML rather than captured. docs/descriptions.md is the reference.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/traces/description/launch_order.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::traces {

struct DescribedSetting {
  std::string key;
  std::string value;
  std::string place;  ///< "FILE:LINE: KEY", for a message about it.
};

struct Description {
  /// A name, or a file's path from the working folder; may be empty. Also in each launch's info.
  std::string gpu;
  std::vector<DescribedSetting> settings;  ///< They belong to that GPU, and to no other.
  std::vector<std::string> definitions;    ///< Names or files of counter definitions.
  std::vector<Launch> launches;            ///< Never empty. Their chunks are made on demand.
  LaunchOrder order;  ///< Empty unless a launch has `stream`, `after`, `priority` or `sms`.
};

Description loadDescription(const std::filesystem::path& path);
/// `source` names the text in messages, and the files that it names lie beside it.
Description parseDescription(std::string_view text, const std::string& source);

}  // namespace warpsim::traces
