// Reads what Nsight Compute, nvprof, Nsight Systems and the PyTorch profiler write.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/validation/profiles/measured.hpp>

namespace warpsim::validation {

struct Profile {
  std::string source;                    ///< The file that it came from.
  std::string form;                      ///< "Nsight Compute raw CSV".
  uint64_t hash = 0;                     ///< Of the file's bytes.
  std::vector<MeasuredLaunch> launches;  ///< In the order in which they ran; never empty.
  std::vector<std::string> notes;        ///< Errors that the profiler printed, and rows that were left out.
};

/// A file of any of the forms in docs/profiles.md, told by its content; "-" is standard input.
/// Throws an Error that says what the file lacks.
Profile readProfile(const std::filesystem::path& path);

/// The same from memory, for every form but .ncu-rep and .nsys-rep. `source` names the bytes in messages.
Profile parseProfile(std::string_view bytes, const std::string& source);

/// Files that describe the same launches, such as nvprof's metrics and its GPU trace, become one.
std::vector<Profile> joinProfiles(std::vector<Profile> profiles);

}  // namespace warpsim::validation
