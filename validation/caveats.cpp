#include <warpsim/validation/caveats.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/base/error.hpp>

namespace warpsim::validation {
namespace {

constexpr uint64_t kMaxStridingBlocksPerSm = 64;

uint64_t blocksPerSm(const arch::Gpu& gpu, const Shape& shape) {
  return arch::calculateOccupancy(gpu, shape).capacity.blocksPerSm;
}

/// Programs size persistent and grid-stride kernels as a multiple of the SM count. Where that count is a
/// power of two, so are many grids by chance, and only one that is resident all at once is taken for such.
std::optional<std::string> gridCaveat(const arch::Gpu& recorded, const Shape& shape,
                                      const Scenario& scenario) {
  const uint64_t sms = recorded.chip.sms;
  const uint64_t perSm = shape.grid.count() / sms;
  const uint64_t ceiling = blocksPerSm(recorded, shape);
  const bool sized = shape.grid.count() % sms == 0 &&
                     perSm <= (std::has_single_bit(sms) ? ceiling : kMaxStridingBlocksPerSm);
  if ((sized || shape.cooperative) && scenario.gpu.chip.sms != sms) {
    return fmt::format(
        "The grid looks sized for the {} SMs that it was recorded on: the program would launch "
        "another grid on a different number, while the replay keeps this one.",
        sms);
  }
  if (sized && perSm == ceiling && blocksPerSm(scenario.gpu, scenario.launch.applyTo(shape)) != ceiling) {
    return "The grid exactly fills the GPU that it was recorded on, as a persistent kernel's does: "
           "the program would resize it for another number of blocks per SM, while the replay keeps it.";
  }
  return std::nullopt;
}

}  // namespace

std::optional<arch::Gpu> recordedGpu(const Input& input) {
  if (input.described) return std::nullopt;
  try {
    return scenarioFor(input).gpu;
  } catch (const Error&) {
    return std::nullopt;  // Such an input replays with --gpu alone.
  }
}

std::vector<std::string> whatIfCaveats(const std::optional<arch::Gpu>& recorded, const Shape& shape,
                                       const Scenario& scenario) {
  std::vector<std::string> caveats;
  const Shape changed = scenario.launch.applyTo(shape);
  if (changed.registers < shape.registers) {
    caveats.push_back(
        "With fewer registers than it was compiled for, the kernel would spill or recompute "
        "values. The replay adds neither, so its time is optimistic.");
  }
  if (changed.sharedBytes() < shape.sharedBytes()) {
    caveats.push_back(
        "With less shared memory the kernel would need smaller tiles or more passes. The replay "
        "keeps the recorded work, so its time is optimistic.");
  }
  if (!recorded) return caveats;
  if (auto caveat = gridCaveat(*recorded, shape, scenario)) caveats.push_back(std::move(*caveat));
  if (scenario.gpu.architecture != recorded->architecture) {
    caveats.push_back(
        fmt::format("The code was compiled for sm_{}. For another generation the compiler would "
                    "choose other instructions and registers, and a library other kernels.",
                    recorded->architecture));
  }
  return caveats;
}

std::optional<std::string> evidenceCaveat(const Scenario& scenario) {
  const arch::Gpu& gpu = scenario.gpu;
  if (gpu.isMeasured()) {
    if (!scenario.hypothetical) return std::nullopt;
    return "A GPU with changed parameters does not exist, so no hardware was held against its times.";
  }
  // Their FP32 lanes outnumber what single issue can feed.
  const bool dualIssue = gpu.architecture == 21 || gpu.architecture / 10 == 3;
  return fmt::format(
      "Times on {} were never checked against hardware: they follow from documents and assumptions.{}",
      gpu.name,
      dualIssue ? " Its dual issue is not modelled, so arithmetic can come out half as long again." : "");
}

std::optional<std::string> droppedSettingsCaveat(const Input& input, const std::optional<std::string>& gpu) {
  if (!gpu || input.settings.empty() || isOwnGpu(input, *gpu)) return std::nullopt;
  return "The description's `set` is for its own GPU, and was left out.";
}

std::optional<std::string> clockCaveat(const Input& input, const Scenario& scenario) {
  constexpr double kNotableShare = 0.05;
  const auto counted = arch::findGpuName(input.countersGpu);
  if (!counted || !input.conditions.smMhz || scenario.gpu.timing.clocks.smMhz == input.conditions.smMhz)
    return std::nullopt;
  const double usualMhz = arch::loadGpu(*counted).timing.clocks.smMhz;
  if (std::abs(*input.conditions.smMhz / usualMhz - 1) < kNotableShare) return std::nullopt;
  return fmt::format(
      "The {} was counted at {:.0f} MHz, not at its usual {:.0f}, and replays at that clock. Beside it, "
      "another "
      "GPU or clock gains or loses by that difference too.",
      *counted, *input.conditions.smMhz, usualMhz);
}

std::vector<std::string> unlikeCountersCaveats(const Input& input, const Scenario& scenario, L2Start l2) {
  std::vector<std::string> caveats;
  const auto measured =
      std::ranges::find_if(input.launches, [](const auto& one) { return one.measured.has_value(); });
  if (measured == input.launches.end()) return caveats;
  if (!scenario.asMeasured) {
    caveats.push_back(
        fmt::format("The measured figures are of the real run, on {} and with nothing changed; the simulated "
                    "ones are not.",
                    input.countersGpu.empty() ? "its own GPU" : "the " + input.countersGpu));
  }
  if (auto caveat = clockCaveat(input, scenario)) caveats.push_back(std::move(*caveat));
  const bool byNsightCompute = measured->measured->profiler == Profiler::NsightCompute;
  if (l2 != L2Start::Cold && byNsightCompute) {
    caveats.emplace_back(
        "The replay starts with data in L2, while Nsight Compute empties the caches before each launch "
        "unless it "
        "is told not to. The two sides then differ for that reason.");
  }
  const std::string_view profiler = byNsightCompute ? "ncu" : "nvprof";
  const std::string& definition = scenario.gpu.counter.name;
  if (byNsightCompute ? definition != profiler : !definition.starts_with(profiler)) {
    caveats.push_back(fmt::format(
        "The simulated figures are counted as {} does, and the measured ones as {} does: they are different "
        "quantities.",
        definition, profiler));
  }
  return caveats;
}

}  // namespace warpsim::validation
