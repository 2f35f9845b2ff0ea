// What `warpsim run` found, and its two forms.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <warpsim/report/definitions.hpp>
#include <warpsim/validation/binding.hpp>
#include <warpsim/validation/program_replay.hpp>
#include <warpsim/validation/replayed.hpp>

namespace warpsim::report {

struct RunReport {
  validation::Input input;
  validation::Scenario scenario;
  std::vector<validation::Setting> settings;
  validation::ReplayOptions options;  ///< Without its callbacks.
  std::vector<std::string> notes;     ///< On the whole run, besides the input's.
  std::vector<validation::ReplayedLaunch> replayed;
  std::vector<validation::Binding> bindings;         ///< By launch.
  std::vector<std::vector<std::string>> caveats;     ///< By launch: why the what-if cannot be trusted.
  std::vector<std::optional<Readings>> readings;     ///< By launch, where they were asked for.
  std::optional<validation::ProgramReplay> program;  ///< Where the input says how its launches run together.
  bool interrupted = false;  ///< These are only the launches that had finished, so they have no total.
};

/// A few launches in full, or with `details` any number; otherwise a row for each.
std::string runText(const RunReport& report, bool details, size_t columns);
std::string runJson(const RunReport& report);

}  // namespace warpsim::report
