#include <warpsim/arch/compiler_timing.hpp>

#include <fmt/format.h>

#include <map>
#include <mutex>

namespace warpsim::arch {
namespace {

/// Each generation is loaded once, however many launches ask for it.
const std::optional<Timing>& timingOfGeneration(uint32_t architecture) {
  static std::mutex mutex;
  static std::map<uint32_t, std::optional<Timing>> loaded;
  const std::lock_guard lock(mutex);
  const auto [entry, isNew] = loaded.try_emplace(architecture);
  if (isNew) {
    if (const auto name = findGpuName(fmt::format("sm_{}", architecture)))
      entry->second = loadGpu(*name).timing;
  }
  return entry->second;
}

/// What probes measured on a user's own card is what its compiler knew, where the generation's file guesses.
void takeMeasuredPipes(const Gpu& gpu, Pipes& pipes) {
  for (size_t pipe = 0; pipe < kPipeNames.size(); ++pipe) {
    const auto measured = [&](std::string_view figure) {
      return gpu.provenanceOf(fmt::format("pipe.{}.{}", kPipeNames[pipe], figure)).origin == Origin::Measured;
    };
    if (measured("interval")) pipes.timings[pipe].interval = gpu.timing.pipes.timings[pipe].interval;
    if (measured("latency")) pipes.timings[pipe].latency = gpu.timing.pipes.timings[pipe].latency;
  }
}

}  // namespace

std::optional<Timing> timingCompiledFor(uint32_t architecture, const Gpu& gpu) {
  const auto matches = [&](const Timing& timing) {
    return timing.pipes == gpu.timing.pipes && timing.tensor == gpu.timing.tensor;
  };
  const std::optional<Timing>& generation = timingOfGeneration(architecture);
  if (!generation || matches(*generation)) return std::nullopt;
  Timing timing = *generation;
  if (gpu.architecture == architecture && !findGpuName(gpu.name)) takeMeasuredPipes(gpu, timing.pipes);
  return matches(timing) ? std::nullopt : std::optional(timing);
}

}  // namespace warpsim::arch
