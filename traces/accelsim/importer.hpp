// Reads Accel-Sim's traces: tracer versions 1.2 to 6, as .traceg, .traceg.xz or .tracez.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <warpsim/traces/trace.hpp>

namespace warpsim::traces {

class TraceWriter;

/// By name: a kernelslist, one kernel's file, or a folder that has either.
bool isAccelSimInput(const std::filesystem::path& path);

/// The launches of such an input, in order. Only their headers are read before Launch::open.
std::vector<Launch> openAccelSim(const std::filesystem::path& path);

/// Streams one kernel's file, a Launch::source, into `writer`.
Launch importAccelSimKernel(const std::filesystem::path& path, TraceWriter& writer);

/// The same from memory. The ending of `name` says how `bytes` are packed.
Launch importAccelSimBytes(const std::string& bytes, const std::string& name);

}  // namespace warpsim::traces
