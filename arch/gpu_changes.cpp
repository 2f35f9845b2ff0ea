#include <warpsim/arch/gpu_changes.hpp>

#include <vector>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>

namespace warpsim::arch {
namespace {

/// Its value is a preset or a file, which sets all of counter.*.
constexpr std::string_view kDefinitionKey = "counter.definition";

void setDefinition(const Change& change, const std::filesystem::path& folder, Gpu& gpu) {
  try {
    gpu.counter = loadDefinition(change.value, folder);
  } catch (const Error& error) {
    fail("{}: {}", change.place, error.what());
  }
  for (const auto& part : listParameters([&](ParameterVisitor& v) { gpu.counter.visit(v); }))
    gpu.provenance[part.parameter.key] = change.provenance;
}

}  // namespace

void applyChanges(std::span<const Change> changes, const std::filesystem::path& folder, Gpu& gpu) {
  std::vector<Assignment> assignments;
  for (const Change& change : changes) {
    if (change.key == kDefinitionKey) {
      setDefinition(change, folder, gpu);
    } else {
      assignments.push_back(change);
    }
  }
  const CounterDefinition named = gpu.counter;
  assign([&](ParameterVisitor& v) { gpu.visit(v); }, assignments);
  if (gpu.counter != named && !named.name.ends_with(kChangedMark)) gpu.counter.name += kChangedMark;
  for (const Change& change : changes) {
    if (change.key != kDefinitionKey) gpu.provenance[change.key] = change.provenance;
  }
}

void setParameter(Gpu& gpu, std::string_view key, std::string_view value) {
  const Change change{{std::string(trimBlanks(key)), std::string(trimBlanks(value)), quotedInput(key)},
                      {Origin::Given}};
  applyChanges({&change, 1}, {}, gpu);
}

}  // namespace warpsim::arch
