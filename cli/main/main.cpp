#include <algorithm>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include <warpsim/base/text.hpp>
#include <warpsim/base/version.hpp>
#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/manual/help.hpp>
#include <warpsim/cli/signals.hpp>

namespace warpsim::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

int execute(const Command& command, const std::vector<std::string>& words) {
  try {
    const Arguments arguments = parseArguments(command, words);
    if (!arguments.has("help")) return command.run(arguments);
    printText(commandHelp(command, outputColumns()));
    return 0;
  } catch (const UsageError& error) {
    failUsage("{}\nTry 'warpsim {} --help'.", error.what(), command.name);
  }
}

int dispatch(std::vector<std::string> words) {
  const std::vector<Command> commands = allCommands();
  if (words.empty()) failUsage("name a command\n\n{}", overviewHelp(commands));
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") {
    print("{}\n", overviewHelp(commands));
    return 0;
  }
  if (name == "--version") {
    print("warpsim {}\n", version());
    return 0;
  }
  for (const Command& command : commands) {
    if (command.name == name) return execute(command, {words.begin() + 1, words.end()});
  }
  std::vector<std::string_view> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Command::name);
  failUsage("unknown command '{}'{}\nTry 'warpsim --help'.", name, suggestNearest(name, names));
}

int exitStatusOf(const std::vector<std::string>& words) {
  try {
    return dispatch(words);
  } catch (const UsageError& error) {
    printNotice(error.what());
    return kBadUsage;
  } catch (const std::bad_alloc&) {
    printNotice("out of memory; fewer --jobs need less");
  } catch (const std::exception& error) {
    printNotice(error.what());
  }
  return kFailed;
}

}  // namespace
}  // namespace warpsim::cli

int main(int argc, char** argv) {
  warpsim::cli::handleSignals();
  return warpsim::cli::exitStatusOf({argv + 1, argv + argc});
}
