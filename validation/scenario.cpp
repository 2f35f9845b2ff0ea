#include <warpsim/validation/scenario.hpp>

#include <algorithm>
#include <array>
#include <limits>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/validation/multiples.hpp>

namespace warpsim::validation {
namespace {

constexpr std::array<std::string_view, 3> kLaunchKeys = {"launch.registers", "launch.shared",
                                                         "launch.carveout"};
constexpr std::array kLaunchMembers = {&LaunchChanges::registers, &LaunchChanges::shared,
                                       &LaunchChanges::carveout};

bool isSameGpu(const std::string& first, const std::string& second) {
  const auto shipped = arch::findGpuName(first);
  return first == second || (shipped && shipped == arch::findGpuName(second));
}

arch::Gpu ownGpuOf(const Input& input) {
  if (input.gpu.empty()) fail("{}: it names no GPU; choose one with --gpu", input.path.string());
  try {
    return arch::loadGpu(input.gpu);
  } catch (const Error& error) {
    fail("{}: {}\nChoose a GPU with --gpu.", input.path.string(), error.what());
  }
}

void applyDescribedSettings(const Input& input, Scenario& scenario) {
  for (const auto& [key, value, place] : input.settings) {
    try {
      scenario.set({key, value});
    } catch (const Error& error) {
      fail("{}: {}", place, error.what());
    }
  }
}

}  // namespace

Shape LaunchChanges::applyTo(Shape shape) const {
  shape.registers = registers.value_or(shape.registers);
  if (carveout) shape.carveout = carveout;
  if (shared) {
    shape.staticShared = std::min(shape.staticShared, *shared);
    shape.dynamicShared = *shared - shape.staticShared;
  }
  return shape;
}

void Scenario::set(const Setting& setting) {
  asMeasured = false;
  if (!setting.key.starts_with("launch."))
    return arch::setParameter(gpu, setting.key, resolveMultiple(setting, gpu).value);
  try {
    const auto member = kLaunchMembers[indexAmong(setting.key, kLaunchKeys)];
    launch.*member =
        static_cast<uint32_t>(countWithin(setting.value, 0, std::numeric_limits<uint32_t>::max()));
  } catch (const Error& error) {
    fail("{}: {}", setting.key, error.what());
  }
}

Scenario scenarioFor(const Input& input, const std::optional<std::string>& gpu,
                     const std::vector<Setting>& settings) {
  Scenario scenario{gpu ? arch::loadGpu(*gpu) : ownGpuOf(input)};
  scenario.asMeasured =
      isSameGpu(gpu.value_or(input.gpu), input.countersGpu.empty() ? input.gpu : input.countersGpu);
  if (scenario.asMeasured) applyConditions(input.conditions, scenario.gpu);
  if (!gpu || isSameGpu(*gpu, input.gpu)) applyDescribedSettings(input, scenario);
  for (const Setting& setting : settings) scenario.set(setting);
  arch::checkGpu(scenario.gpu);
  return scenario;
}

}  // namespace warpsim::validation
