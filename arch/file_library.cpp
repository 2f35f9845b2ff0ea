#include <fmt/format.h>

#include <algorithm>

#include <warpsim/arch/file_library.hpp>
#include <warpsim/base/text.hpp>

namespace warpsim::arch {
namespace {

constexpr uint32_t kFormat = 1;
constexpr size_t kLongestChain = 64;

LoadedFile checked(LoadedFile file) {
  if (file.root->entries().empty()) file.root->refuse("the file is empty");
  file.root->checkFormat(kFormat);
  if (const YamlNode* name = file.root->find("name")) file.name = name->text();
  return file;
}

/// A shipped name wins over a file of that name, so that the working folder cannot change what "h100" means.
LoadedFile loadOne(const FileLibrary& library, const std::string& nameOrFile,
                   const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / nameOrFile;
  const bool spelledAsFile = nameOrFile.find('/') != std::string::npos || nameOrFile.ends_with(".yaml") ||
                             nameOrFile.ends_with(".yml");
  if (const ShippedFile* shipped = spelledAsFile ? nullptr : library.find(nameOrFile))
    return checked({std::string(shipped->name()), shipped->root(), {}, true});
  if (std::error_code absent; spelledAsFile || std::filesystem::is_regular_file(path, absent))
    return checked(
        {path.stem().string(), std::make_shared<const YamlNode>(YamlNode::load(path)), path.parent_path()});
  std::vector<std::string_view> names;
  for (const ShippedFile& file : library.files) {
    if (!library.maySuggest || library.maySuggest(nameOrFile, file.name())) names.push_back(file.name());
  }
  fail("unknown {} {}{} ({})", library.noun, quotedInput(nameOrFile), suggestNearest(nameOrFile, names),
       library.hint);
}

}  // namespace

const std::shared_ptr<const YamlNode>& ShippedFile::root() const {
  std::call_once(parsed_, [&] {
    root_ = std::make_shared<const YamlNode>(YamlNode::parse(text_, fmt::format("{}.yaml", name_)));
  });
  return root_;
}

std::span<const ShippedFile> shippedGpuFiles() {
  static const ShippedFile kFiles[] = {
#include "gpus.inc"
  };
  return kFiles;
}

std::span<const ShippedFile> shippedDefinitionFiles() {
  static const ShippedFile kFiles[] = {
#include "definitions.inc"
  };
  return kFiles;
}

const ShippedFile& shippedDriverNames() {
  static const ShippedFile kFiles[] = {
#include "driver_names.inc"
  };
  return kFiles[0];
}

const ShippedFile* findShipped(std::span<const ShippedFile> files, std::string_view name) {
  const auto found = std::ranges::find(files, name, &ShippedFile::name);
  return found == files.end() ? nullptr : &*found;
}

std::vector<LoadedFile> FileLibrary::loadChain(const std::string& nameOrFile,
                                               const std::filesystem::path& folder) const {
  std::vector<LoadedFile> chain;
  chain.push_back(loadOne(*this, nameOrFile, folder));
  while (const YamlNode* parent = chain.back().root->find("inherits")) {
    if (chain.size() == kLongestChain)
      parent->refuse(fmt::format("files inherit in a circle, or more than {} deep", kLongestChain));
    const std::string& name = parent->text();
    chain.push_back(parent->blame([&] { return loadOne(*this, name, chain.back().folder); }));
  }
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace warpsim::arch
