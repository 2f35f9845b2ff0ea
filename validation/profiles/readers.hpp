// One reader for each family of forms. Each skips whatever is not its own, such as the program's output.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/validation/profiles/database.hpp>
#include <warpsim/validation/profiles/profile.hpp>

namespace warpsim::validation {

/// The details, raw and summary pages as text.
Profile readNcuText(std::string_view text, const std::string& source);

/// "Metric result" and "Event result" as text.
Profile readNvprofSummary(std::string_view text, const std::string& source);

/// Anything with a line of headings: every profiler's CSV, and GPU traces in columns. One for each kind
/// found.
std::vector<Profile> readTables(std::string_view text, const std::string& source);

Profile readPyTorchTrace(std::string_view text, const std::string& source);

bool isCommandLineProfilerLog(std::string_view text);
Profile readCommandLineProfilerLog(std::string_view text, const std::string& source);

Profile readNsysDatabase(const Database& database);

// Only NVIDIA's tools can open their reports.

/// A .ncu-rep file's raw and source pages as CSV, from ncu --import.
std::string importNcuReport(const std::filesystem::path& report, const std::string& source);

/// Has nsys export a .nsys-rep or .qdrep file to a new database.
void exportNsysReport(const std::filesystem::path& report, const std::filesystem::path& database,
                      const std::string& source);

}  // namespace warpsim::validation
