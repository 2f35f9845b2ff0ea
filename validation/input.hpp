// INPUT, of whichever kind: a capture folder, a trace, an Accel-Sim trace or a kernel description.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/traces/description/description.hpp>
#include <warpsim/traces/trace.hpp>
#include <warpsim/validation/conditions.hpp>
#include <warpsim/validation/profiles/measured.hpp>
#include <warpsim/validation/selection.hpp>

namespace warpsim::validation {

struct InputLaunch : traces::Launch {
  uint64_t index = 0;  ///< Its `number`, by which users select it. It is no position in Input::launches.
  std::optional<MeasuredLaunch> measured;
  /// The counters of the `weight - 1` later launches that it stands for; empty without `measured`.
  std::vector<MeasuredLaunch> measuredRepeats;
  /// Why its results may mislead although its trace is right, a sentence each.
  std::vector<std::string> notes;
};

struct Input {
  std::filesystem::path path;
  uint64_t hash = 0;  ///< Of all its launches and their weights, selected or not.
  std::string gpu;    ///< The one that it names for its first selected launch; may be empty.
  /// Of that GPU. A capture by warpsim 0.1 has only what its own counters say: no clocks and no bus.
  std::optional<traces::DeviceAttributes> device;
  bool interrupted = false;                        ///< It is a capture that was cut short.
  bool described = false;                          ///< It is a kernel description, and no recording.
  std::vector<traces::DescribedSetting> settings;  ///< A description's changes to that GPU.
  std::vector<std::string> definitions;  ///< The counter definitions that a description asks to see.
  /// How a description's launches run together. Empty if it does not say, or only some of them are selected.
  traces::LaunchOrder order;
  std::string countersSource;  ///< Empty without counters.
  std::string countersGpu;     ///< The one that the counters' file names; may be empty.
  uint64_t countersHash = 0;
  Conditions conditions;
  std::vector<InputLaunch> launches;  ///< The selected ones, in order; never empty.
  std::vector<std::string> notes;     ///< Such as launches that could not be paired with counters.

  /// The selected launch with this number. An Error if there is none.
  const InputLaunch& launchNumbered(uint64_t number) const;
};

/// For a use that takes launches one by one: removes the input's order, if it has one, and says so in a note.
/// `from` follows "left out of", as "a sweep" does.
void dropOrder(Input& input, std::string_view from);

/// Whether openInput is the reader for this path; if not, it may be a profiler's file.
bool holdsTraces(const std::filesystem::path& path);

/// Reads indexes only, and no launch's work. `counters` takes the place of a capture's own counters file.
Input openInput(const std::filesystem::path& path, const Selection& selection = {},
                const std::optional<std::filesystem::path>& counters = {});

}  // namespace warpsim::validation
