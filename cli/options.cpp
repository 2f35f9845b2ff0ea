#include <warpsim/cli/options.hpp>

#include <warpsim/base/parallel.hpp>
#include <warpsim/base/text.hpp>

namespace warpsim::cli {

std::vector<validation::Setting> settingsOf(const Arguments& arguments, std::string_view option) {
  std::vector<validation::Setting> settings;
  for (const std::string& text : arguments.texts(option)) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) failUsage("--{} takes KEY=VALUE, not '{}'", option, text);
    const std::string key(trimBlanks(text.substr(0, equals)));
    if (key == kGpuOption.name && option == kSetOption.name)
      failUsage("--set changes a GPU; to choose one, use --gpu");
    settings.push_back({key, std::string(trimBlanks(text.substr(equals + 1)))});
  }
  return settings;
}

validation::Selection selectionOf(const Arguments& arguments) {
  try {
    return {arguments.text(kKernelOption.name).value_or(""), arguments.counts(kLaunchOption.name)};
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

unsigned jobsOf(const Arguments& arguments) {
  constexpr uint64_t kMostJobs = 4096;
  return static_cast<unsigned>(arguments.count(kJobsOption.name, 1, kMostJobs).value_or(availableCores()));
}

uint64_t seedOf(const Arguments& arguments) { return arguments.count(kSeedOption.name).value_or(0); }

}  // namespace warpsim::cli
