// Writes launches as Accel-Sim's grouped text, tracer version 5.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <warpsim/traces/trace.hpp>

namespace warpsim::traces {

inline constexpr uint32_t kNewestOfAccelSim1 = 86;

struct AccelSimExport {
  uint64_t id = 1;  ///< The launch's number, from 1.
  /// Names an older architecture than the program's, and replaces the opcodes that came after sm_86 by
  /// the nearest older ones: Accel-Sim 1.x reads nothing newer.
  std::optional<uint32_t> architecture;
  std::string gpu;  ///< In words, the GPU that the launch is meant for; may be empty.
};

struct ExportedKernel {
  uint32_t architecture = 0;        ///< As its header names it.
  std::vector<std::string> losses;  ///< What the text cannot hold, a sentence each.
};

/// "kernel-1.traceg"
std::string accelSimFileName(uint64_t id);

/// Writes the file of that name in `folder`. Its header lists the losses and the launch's own approximations,
/// under a key that Accel-Sim ignores, so that they are reported whenever the text is replayed.
ExportedKernel exportAccelSimKernel(const Launch& launch, const std::filesystem::path& folder,
                                    const AccelSimExport& options);

/// Writes kernelslist.g, which Accel-Sim is given, for the launches with these numbers.
void writeAccelSimList(const std::filesystem::path& folder, const std::vector<uint64_t>& ids);

}  // namespace warpsim::traces
