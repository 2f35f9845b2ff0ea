#pragma once

#include <filesystem>
#include <string>

#include <warpsim/traces/trace.hpp>

namespace warpsim::traces {

/// Reads and checks a trace file's index. The file stays closed until Launch::open.
Launch openTraceFile(const std::filesystem::path& path);

/// The same for a trace file's bytes, with the program embedded. `source` names them in messages.
Launch openTraceBytes(std::string bytes, const std::string& source);

}  // namespace warpsim::traces
