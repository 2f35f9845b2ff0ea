#include <warpsim/cli/commands.hpp>
#include <warpsim/cli/console.hpp>
#include <warpsim/cli/manual/completion.hpp>
#include <warpsim/cli/manual/help.hpp>
#include <warpsim/report/format/json.hpp>

namespace warpsim::cli {
namespace {

std::string manualIn(const std::string& form) {
  const std::vector<Command> commands = allCommands();
  if (form == "man") return manPage(commands);
  if (form == "markdown") return markdownManual(commands);
  if (form == "bash") return bashCompletion(commands);
  if (form == "zsh") return zshCompletion(commands);
  failUsage("FORM is man, markdown, bash or zsh, not '{}'", form);
}

int printManual(const Arguments& arguments) {
  const std::string text = manualIn(arguments.operands.front());
  printText(arguments.has("json") ? report::jsonDocument().set("text", text).text() : text);
  return 0;
}

}  // namespace

Command manualCommand() {
  return {
      .name = "manual",
      .summary = "print the man page or a script for shell completion",
      .description = "FORM is man, markdown, bash or zsh. An installed warpsim has these in place already.",
      .operands = {"FORM", 1, 1},
      .examples = {{"source <(warpsim manual bash)", "Complete commands and options in this shell."},
                   {"warpsim manual man | man -l -", "Read the man page without installing it."}},
      .run = printManual,
  };
}

}  // namespace warpsim::cli
