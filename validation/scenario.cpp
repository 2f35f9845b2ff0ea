#include <warpsim/validation/scenario.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include <warpsim/arch/card.hpp>
#include <warpsim/arch/gpu_changes.hpp>
#include <warpsim/base/error.hpp>
#include <warpsim/base/remedies.hpp>
#include <warpsim/base/text.hpp>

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
  if (input.gpu.empty() && !input.device)
    fail("{}: it names no GPU; {}", input.path.string(), remedy::kChooseGpu);
  try {
    if (!input.device) return arch::loadGpu(input.gpu);
    const traces::DeviceAttributes& device = *input.device;
    return arch::gpuOfCard({input.gpu, device.architecture, device.sms, device.smMhz, device.dramMhz,
                            device.dramBusBits, device.l2Bytes});
  } catch (const Error& error) {
    fail("{}: {}\nTo replay it all the same, {}.", input.path.string(), error.what(), remedy::kChooseGpu);
  }
}

bool changesHardware(std::string_view key) {
  return !key.starts_with("counter.") && !key.starts_with("launch.");
}

bool hasGivenHardware(const arch::Gpu& gpu) {
  return gpu.name.ends_with(arch::kChangedMark) || std::ranges::any_of(gpu.provenance, [](const auto& entry) {
           return entry.second.origin == arch::Origin::Given && changesHardware(entry.first);
         });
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
  hypothetical |= changesHardware(setting.key);
  if (!setting.key.starts_with("launch.")) return applySetting(setting, gpu);
  try {
    const auto member = kLaunchMembers[indexAmong(setting.key, kLaunchKeys)];
    launch.*member =
        static_cast<uint32_t>(countWithin(setting.value, 0, std::numeric_limits<uint32_t>::max()));
  } catch (const Error& error) {
    fail("{}: {}", setting.key, error.what());
  }
}

bool isOwnGpu(const Input& input, const std::string& gpu) {
  if (isSameGpu(gpu, input.gpu)) return true;
  return input.device && !arch::findGpuName(input.gpu) &&
         arch::findGpuName(gpu) == fmt::format("sm_{}", input.device->architecture);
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

Scenario scenarioFor(const Input& input, const std::optional<std::string>& gpu,
                     const std::vector<Setting>& settings) {
  const bool own = !gpu || isOwnGpu(input, *gpu);
  Scenario scenario{own && (!gpu || input.device) ? ownGpuOf(input) : arch::loadGpu(*gpu)};
  scenario.hypothetical = hasGivenHardware(scenario.gpu);
  scenario.asMeasured =
      isSameGpu(own ? input.gpu : *gpu, input.countersGpu.empty() ? input.gpu : input.countersGpu);
  if (scenario.asMeasured) applyConditions(input.conditions, scenario.gpu);
  if (own) applyDescribedSettings(input, scenario);
  for (const Setting& setting : settings) scenario.set(setting);
  arch::checkGpu(scenario.gpu);
  return scenario;
}

}  // namespace warpsim::validation
