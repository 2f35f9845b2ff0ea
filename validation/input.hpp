// INPUT, of whichever kind: a capture folder, a trace, an Accel-Sim trace or a kernel description.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <warpsim/traces/description/description.hpp>
#include <warpsim/traces/trace.hpp>
#include <warpsim/validation/conditions.hpp>
#include <warpsim/validation/profiles/measured.hpp>
#include <warpsim/validation/selection.hpp>

namespace warpsim::validation {

struct InputLaunch : traces::Launch {
  uint64_t index = 0;  ///< Among all of the input's launches.
  std::optional<MeasuredLaunch> measured;
};

struct Input {
  std::filesystem::path path;
  uint64_t hash = 0;       ///< Of all its launches and their weights, selected or not.
  std::string gpu;         ///< The one that it names; may be empty.
  bool described = false;  ///< It is a kernel description, and no recording.
  std::vector<traces::DescribedSetting> settings;  ///< A description's changes to that GPU.
  std::vector<std::string> definitions;  ///< The counter definitions that a description asks to see.
  std::string countersSource;            ///< Empty without counters.
  std::string countersGpu;               ///< The one that the counters' file names; may be empty.
  uint64_t countersHash = 0;
  Conditions conditions;
  std::vector<InputLaunch> launches;  ///< The selected ones, in order; never empty.
  std::vector<std::string> notes;     ///< Such as launches that could not be paired with counters.
};

/// Whether openInput is the reader for this path; if not, it may be a profiler's file.
bool holdsTraces(const std::filesystem::path& path);

/// Reads indexes only, and no launch's work. `counters` takes the place of a capture's own counters file.
Input openInput(const std::filesystem::path& path, const Selection& selection = {},
                const std::optional<std::filesystem::path>& counters = {});

}  // namespace warpsim::validation
