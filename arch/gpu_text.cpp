// Writes a GPU as a file.
#include <fmt/format.h>

#include <utility>

#include <warpsim/arch/file_library.hpp>
#include <warpsim/arch/gpu.hpp>

namespace warpsim::arch {
namespace {

using Groups = std::map<Provenance, std::vector<std::string>>;

Groups linesByProvenance(const Gpu& gpu) {
  Groups groups;
  for (const auto& [parameter, value] : parametersOf(gpu)) {
    groups[gpu.provenanceOf(parameter.key)].push_back(
        fmt::format("{:<44} # {}{}{}", parameter.key + ": " + value, parameter.unit,
                    parameter.unit.empty() ? "" : ": ", parameter.meaning));
  }
  return groups;
}

}  // namespace

std::string gpuFileText(const Gpu& gpu) {
  std::string text = fmt::format("format: 1\nname: {}\n", yamlScalar(gpu.name));
  if (!gpu.title.empty()) text += fmt::format("title: {}\n", yamlScalar(gpu.title));
  if (!gpu.checked.empty()) text += fmt::format("checked: {}\n", yamlScalar(gpu.checked));
  if (findShipped(shippedDefinitionFiles(), gpu.counter.name) != nullptr)
    text += fmt::format("counter.definition: {}\n", gpu.counter.name);
  std::optional<Origin> current;
  for (auto& [provenance, lines] : linesByProvenance(gpu)) {
    if (std::exchange(current, provenance.origin) != provenance.origin)
      text += fmt::format("\n{}:\n", kOriginNames[static_cast<size_t>(provenance.origin)]);
    if (!provenance.source.empty()) lines.insert(lines.begin(), "source: " + yamlScalar(provenance.source));
    for (const std::string& line : lines)
      text += fmt::format("  {} {}\n", &line == lines.data() ? '-' : ' ', line);
  }
  return text;
}

}  // namespace warpsim::arch
