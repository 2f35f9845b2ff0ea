// Finds and reads GPU files.
#include <algorithm>
#include <cctype>
#include <tuple>

#include <warpsim/arch/file_library.hpp>
#include <warpsim/arch/gpu.hpp>
#include <warpsim/arch/gpu_changes.hpp>
#include <warpsim/base/text.hpp>

namespace warpsim::arch {
namespace {

/// Every GPU starts from these, so a parameter that is added later breaks no stored file.
constexpr std::array<std::string_view, 2> kBaseFiles = {"defaults", "defaults_allocation"};
constexpr std::array<std::string_view, 6> kHeadingKeys = {"format",   "name",    "title",
                                                          "inherits", "checked", "borrows"};

/// "gtx480" for "NVIDIA GeForce GTX 480".
std::string plainName(std::string_view name) {
  std::string plain;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter) != 0) plain += static_cast<char>(std::tolower(letter));
  }
  for (const std::string_view brand : {"nvidia", "geforce", "tesla"}) {
    if (plain.starts_with(brand)) plain.erase(0, brand.size());
  }
  return plain;
}

/// "sm_90" for "9.0", "90", "cc9.0", "compute_90" and "sm_90a".
std::string generationName(std::string plain) {
  for (const std::string_view prefix : {"sm", "cc", "compute"}) {
    if (plain.starts_with(prefix)) plain.erase(0, prefix.size());
  }
  if (plain.ends_with('a') || plain.ends_with('f')) plain.pop_back();
  return "sm_" + plain;
}

const ShippedFile* findGpuFile(std::string_view name) {
  const std::string plain = plainName(name);
  for (const ShippedFile& file : shippedGpuFiles()) {
    if (plainName(file.name()) == plain) return &file;
  }
  if (const ShippedFile* generation = findShipped(shippedGpuFiles(), generationName(plain)))
    return generation;
  for (const YamlNode& product : shippedDriverNames().root()->entries()) {
    for (const YamlNode& driverName : product.items()) {
      if (plainName(driverName.text()) == plain) return findShipped(shippedGpuFiles(), product.key());
    }
  }
  return nullptr;
}

/// A name with another number or another first letter is another card, and likely of another generation.
bool couldBeMisspelt(std::string_view given, std::string_view shipped) {
  const auto digitsOf = [](std::string name) {
    std::erase_if(name, [](unsigned char letter) { return std::isdigit(letter) == 0; });
    return name;
  };
  const std::string one = plainName(given), other = plainName(shipped);
  if (digitsOf(other).empty()) return false;
  return one.starts_with(other) || (digitsOf(one) == digitsOf(other) && one.front() == other.front());
}

void appendChanges(const YamlNode& entry, const Provenance& provenance, std::vector<Change>& changes) {
  std::vector<Assignment> assignments;
  appendAssignments(entry, "", assignments);
  for (Assignment& assignment : assignments) changes.push_back({std::move(assignment), provenance});
}

/// Values that have one origin, and may name their source.
void appendGroup(const YamlNode& group, Origin origin, std::vector<Change>& changes) {
  const YamlNode* source = group.find("source");
  const Provenance provenance{origin, source != nullptr ? source->text() : ""};
  for (const YamlNode& entry : group.entries()) {
    if (&entry != source) appendChanges(entry, provenance, changes);
  }
}

/// Whether a word at the top of a file is a parameter, or a group of them such as "chip".
bool startsAKey(const std::string& word) {
  if (word.find('.') != std::string::npos) return true;
  return std::ranges::any_of(parametersOf({}), [&](const ParameterValue& known) {
    return (known.parameter.key + ".").starts_with(word + ".");
  });
}

[[noreturn]] void refuseHeading(const YamlNode& entry) {
  const std::vector<ParameterValue> parameters = parametersOf({});
  std::vector<std::string_view> keys = keysOf(parameters);
  keys.insert(keys.begin(), kOriginNames.begin(), kOriginNames.end());
  keys.insert(keys.begin(), kHeadingKeys.begin(), kHeadingKeys.end());
  entry.refuse("unknown key" + suggestNearest(entry.key(), keys));
}

std::vector<Change> changesIn(const YamlNode& root) {
  std::vector<Change> changes;
  for (const YamlNode& entry : root.entries()) {
    if (std::ranges::count(kHeadingKeys, entry.key()) != 0) continue;
    const auto origin = std::ranges::find(kOriginNames, entry.key());
    if (origin != kOriginNames.end()) {
      for (const YamlNode& group : entry.oneOrMany())
        appendGroup(group, static_cast<Origin>(origin - kOriginNames.begin()), changes);
      continue;
    }
    if (!startsAKey(entry.key())) refuseHeading(entry);
    appendChanges(entry, {Origin::Given}, changes);
  }
  return changes;
}

bool startsWithAny(const std::string& key, const YamlNode& prefixes) {
  return std::ranges::any_of(prefixes.oneOrMany(),
                             [&](const YamlNode& prefix) { return key.starts_with(prefix.text()); });
}

/// Takes what was measured on a shipped GPU as assumed here, so that the figures stand in one file.
std::vector<Change> borrowedChanges(const YamlNode& borrows) {
  borrows.allowKeys({"from", "keys", "except"});
  const YamlNode& from = borrows.at("from");
  const YamlNode* keys = borrows.find("keys");
  const YamlNode* except = borrows.find("except");
  const ShippedFile* lender = findGpuFile(from.text());
  if (lender == nullptr) from.refuse("no shipped GPU has this name");
  std::vector<Change> changes = changesIn(*lender->root());
  std::erase_if(changes, [&](const Change& change) {
    return change.provenance.origin != Origin::Measured ||
           (keys != nullptr && !startsWithAny(change.key, *keys)) ||
           (except != nullptr && startsWithAny(change.key, *except));
  });
  if (changes.empty()) borrows.refuse("none of these keys was measured on the " + from.text());
  for (Change& change : changes) change.provenance = {Origin::Assumed, "as measured on the " + from.text()};
  return changes;
}

std::string headingText(const YamlNode& root, std::string_view key) {
  const YamlNode* entry = root.find(key);
  return entry != nullptr ? entry->text() : "";
}

/// Applies each file once, however many of the GPUs that it loads inherit from it.
class GpuLoader {
 public:
  GpuLoader() {
    for (const std::string_view base : kBaseFiles)
      applyChanges(changesIn(*findShipped(shippedGpuFiles(), base)->root()), {}, defaults_);
  }

  Gpu load(const std::string& nameOrFile, const std::filesystem::path& folder) {
    const FileLibrary library{"GPU", "`warpsim gpus` lists them; for another card, give its generation",
                              shippedGpuFiles(), findGpuFile, couldBeMisspelt};
    const std::vector<LoadedFile> chain = library.loadChain(nameOrFile, folder);
    const Gpu* inherited = &defaults_;
    for (const LoadedFile& file : chain) inherited = &applied(file, *inherited);
    Gpu gpu = *inherited;
    const YamlNode& own = *chain.back().root;
    gpu.name = chain.back().name;
    gpu.title = headingText(own, "title");
    gpu.checked = headingText(own, "checked");
    own.blame([&] { checkGpu(gpu); });
    if (!chain.back().shipped) markIfChanged(gpu);
    return gpu;
  }

 private:
  const Gpu& applied(const LoadedFile& file, const Gpu& parent) {
    if (const auto known = applied_.find(file.root); known != applied_.end()) return known->second;
    Gpu gpu = parent;
    if (const YamlNode* borrows = file.root->find("borrows"))
      applyChanges(borrowedChanges(*borrows), {}, gpu);
    applyChanges(changesIn(*file.root), file.folder, gpu);
    return applied_[file.root] = std::move(gpu);
  }

  Gpu defaults_;
  std::map<std::shared_ptr<const YamlNode>, Gpu> applied_;
};

}  // namespace

Gpu loadGpu(const std::string& nameOrFile, const std::filesystem::path& folder) {
  return GpuLoader().load(nameOrFile, folder);
}

void markIfChanged(Gpu& gpu) {
  const auto shipped = findGpuName(gpu.name);
  if (!shipped) return;
  const std::vector<ParameterValue> own = parametersOf(gpu), usual = parametersOf(loadGpu(*shipped));
  for (size_t i = 0; i < own.size(); ++i) {
    const std::string& key = own[i].parameter.key;
    if (own[i].value == usual[i].value || key.starts_with("counter.") ||
        gpu.provenanceOf(key).origin == Origin::Measured)
      continue;
    gpu.name += kChangedMark;
    gpu.checked.clear();
    return;
  }
}

std::optional<std::string> findGpuName(std::string_view name) {
  const ShippedFile* file = findGpuFile(name);
  return file != nullptr ? std::optional<std::string>(file->name()) : std::nullopt;
}

std::vector<Gpu> shippedGpus() {
  GpuLoader loader;
  std::vector<Gpu> gpus;
  for (const ShippedFile& file : shippedGpuFiles()) {
    // Those without a title exist to be inherited from.
    if (file.root()->find("title") != nullptr) gpus.push_back(loader.load(std::string(file.name()), {}));
  }
  std::ranges::stable_sort(gpus, {},
                           [](const Gpu& gpu) { return std::tuple(!gpu.isGeneration(), gpu.architecture); });
  return gpus;
}

}  // namespace warpsim::arch
