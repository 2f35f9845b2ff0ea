#include <warpsim/validation/caveats.hpp>

#include <fmt/format.h>

#include <bit>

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

}  // namespace warpsim::validation
