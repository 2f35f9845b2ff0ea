#include <warpsim/validation/carried_gpu.hpp>

#include <fmt/format.h>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/files.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/yaml.hpp>

namespace warpsim::validation {
namespace {

constexpr std::string_view kOpening = "gpu: ";
constexpr std::string_view kDefinitionKey = "counter.definition";

bool namesGpuFile(const Input& input) {
  if (input.gpu.empty() || arch::findGpuName(input.gpu)) return false;
  std::error_code absent;
  return input.described || std::filesystem::is_regular_file(input.gpu, absent);
}

/// A preset's name, or else the definition as a file that inherits from no other.
std::string definitionText(const std::string& nameOrFile) {
  arch::CounterDefinition definition = arch::loadDefinition(nameOrFile);
  for (const arch::Preset& preset : arch::presetDefinitions()) {
    if (preset.name == nameOrFile) return nameOrFile;
  }
  std::string text = fmt::format("name: {}\n", yamlScalar(definition.name));
  const auto visit = [&](arch::ParameterVisitor& visitor) { definition.visit(visitor); };
  for (const auto& [parameter, value] : arch::listParameters(visit))
    text += fmt::format("{}: {}\n", parameter.key, value);
  return text;
}

/// A name stays as it is. A file's content becomes a file again, which lasts as long as the process.
std::string nameOrPath(const YamlNode& node) {
  if (node.text().find('\n') == std::string::npos) return node.text();
  static const TemporaryFolder folder;
  const std::filesystem::path path = folder.path() / (hashText(hashBytes(node.text())) + ".yaml");
  writeFile(path, node.text());
  return path.string();
}

}  // namespace

bool hasCustomGpu(const Input& input) { return namesGpuFile(input) || !input.settings.empty(); }

bool needsCarriedGpu(const Input& input) { return hasCustomGpu(input) || !input.definitions.empty(); }

std::string carriedGpuText(const Input& input) {
  const std::string gpu = namesGpuFile(input) ? arch::gpuFileText(arch::loadGpu(input.gpu)) : input.gpu;
  std::string text = fmt::format("{}{}\nset:\n", kOpening, yamlScalar(gpu));
  for (const traces::DescribedSetting& setting : input.settings) {
    text += fmt::format(
        "  {}: {}\n", yamlScalar(setting.key),
        yamlScalar(setting.key == kDefinitionKey ? definitionText(setting.value) : setting.value));
  }
  text += "definitions:\n";
  for (const std::string& definition : input.definitions)
    text += fmt::format("  - {}\n", yamlScalar(definitionText(definition)));
  return text;
}

void unpackCarriedGpu(Input& input) {
  if (!input.gpu.starts_with(kOpening)) return;
  const YamlNode root = YamlNode::parse(input.gpu, input.path.string() + " (its stored GPU)");
  input.gpu = nameOrPath(root.at("gpu"));
  for (const YamlNode& entry : root.at("set").entries())
    input.settings.push_back({entry.key(), nameOrPath(entry), entry.place()});
  for (const YamlNode& definition : root.at("definitions").items())
    input.definitions.push_back(nameOrPath(definition));
}

}  // namespace warpsim::validation
