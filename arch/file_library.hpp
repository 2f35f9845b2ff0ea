// The YAML files that are compiled in, users' files, and how either kind inherits from another.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/base/yaml.hpp>

namespace warpsim::arch {

class ShippedFile {
 public:
  constexpr ShippedFile(std::string_view name, std::string_view text) : name_(name), text_(text) {}

  std::string_view name() const { return name_; }
  /// Parsed when it is first asked for, by any thread.
  const std::shared_ptr<const YamlNode>& root() const;

 private:
  std::string_view name_;
  std::string_view text_;
  mutable std::once_flag parsed_;
  mutable std::shared_ptr<const YamlNode> root_;
};

std::span<const ShippedFile> shippedGpuFiles();
std::span<const ShippedFile> shippedDefinitionFiles();
/// For each product, the names that the driver and the profilers print.
const ShippedFile& shippedDriverNames();
const ShippedFile* findShipped(std::span<const ShippedFile> files, std::string_view name);

struct LoadedFile {
  std::string name;  ///< Its `name`, or else its file's.
  std::shared_ptr<const YamlNode> root;
  std::filesystem::path folder;
  bool shipped = false;
};

struct FileLibrary {
  std::string_view noun;  ///< "GPU".
  std::string_view hint;  ///< Where users find the names.
  std::span<const ShippedFile> files;
  std::function<const ShippedFile*(std::string_view name)> find;
  /// Whether a shipped name may be suggested for an unknown one. Unset: any may.
  std::function<bool(std::string_view given, std::string_view shipped)> maySuggest;

  /// A file and those that it inherits from, the most general first. A relative path starts from `folder`.
  std::vector<LoadedFile> loadChain(const std::string& nameOrFile, const std::filesystem::path& folder) const;
};

}  // namespace warpsim::arch
