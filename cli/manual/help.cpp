#include <warpsim/cli/manual/help.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include <warpsim/base/version.hpp>
#include <warpsim/cli/value_lists.hpp>
#include <warpsim/report/format/table.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::cli {
namespace {

constexpr std::string_view kPurpose =
    "simulate a CUDA GPU's SM scheduler, and explain its occupancy counters";
constexpr std::string_view kConventions =
    "An option with ... after its value takes several: repeat it, or list them with spaces or commas. "
    "Results go to standard output. Progress goes to standard error, on a terminal only. "
    "The exit status is 0 when done, 1 for bad input or a failed run, and 2 for bad usage. "
    "A file that warpsim writes appears whole or not at all.";

std::string spelling(const Option& option) {
  std::string text = option.letter == 0 ? "" : fmt::format("-{}, ", option.letter);
  text += fmt::format("--{}", option.name);
  if (!option.value.empty()) text += fmt::format(" {}", option.value);
  return takesList(option) && !text.ends_with("...") ? text + "..." : text;
}

std::string synopsis(const Command& command) {
  std::string text = fmt::format("warpsim {}", command.name);
  for (const Option& option : command.options) {
    if (!option.required) continue;
    text += option.letter == 0 ? fmt::format(" --{} {}", option.name, option.value)
                               : fmt::format(" -{} {}", option.letter, option.value);
  }
  text += " [OPTION]...";
  return command.operands.usage.empty() ? text : fmt::format("{} {}", text, command.operands.usage);
}

std::vector<Option> shownOptions(const Command& command) {
  std::vector<Option> options = command.allOptions();
  std::erase_if(options, [](const Option& option) { return option.hidden; });
  return options;
}

std::vector<std::string> paragraphs(const Command& command) {
  std::vector<std::string> result;
  std::istringstream lines{std::string(command.description)};
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty()) result.push_back(line);
  }
  return result;
}

std::string backslashed(std::string_view text, std::string_view special) {
  std::string result;
  for (const char character : text) {
    if (special.find(character) != std::string_view::npos) result += '\\';
    result += character;
  }
  return result;
}

std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char character : backslashed(text, "\\-"))
    result += character == '\'' ? "\\(aq" : std::string(1, character);
  return result;
}

std::string markdown(std::string_view text) { return backslashed(text, "\\|*<"); }

}  // namespace

std::string overviewHelp(const std::vector<Command>& commands) {
  report::Table table{{"<", "<"}};
  for (const Command& command : commands)
    table.add({std::string(command.name), std::string(command.summary)});
  return fmt::format(
      "warpsim: {}\n\nUsage: warpsim COMMAND [OPTION]...\n       warpsim --version\n\nCommands:\n{}\n"
      "Examples:\n  warpsim capture -o run1 -- ./app\n  warpsim run run1\n"
      "  warpsim explain report.ncu-rep\n\n"
      "'warpsim COMMAND --help' gives a command's options and more examples.",
      kPurpose, table.text("  "));
}

std::string commandHelp(const Command& command, size_t columns) {
  columns = std::min(columns, report::kUsualColumns);
  std::string text =
      fmt::format("warpsim {}: {}\n\nUsage: {}\n\n", command.name, command.summary, synopsis(command));
  for (const std::string& paragraph : paragraphs(command)) text += report::wrapped(paragraph, columns) + '\n';
  text += "Options:\n";
  size_t width = 0;
  for (const Option& option : shownOptions(command)) width = std::max(width, spelling(option).size());
  for (const Option& option : shownOptions(command)) {
    text += report::wrapped(option.help, columns, fmt::format("  {:{}}  ", spelling(option), width));
  }
  text += "\nExamples:\n";
  for (const Example& example : command.examples) {
    text += fmt::format("  {}\n{}", example.line, report::wrapped(example.purpose, columns, "      "));
  }
  return text;
}

std::string manPage(const std::vector<Command>& commands) {
  std::string text = fmt::format(
      ".TH WARPSIM 1 \"\" \"warpsim {}\"\n.SH NAME\nwarpsim \\- {}\n.SH SYNOPSIS\n.B warpsim\n"
      "COMMAND [OPTION]...\n.SH DESCRIPTION\n{}\n.SH COMMANDS\n",
      version(), kPurpose, roff(kConventions));
  for (const Command& command : commands) {
    text += fmt::format(".SS {}\n{}\n", roff(synopsis(command)), roff(command.summary));
    for (const std::string& paragraph : paragraphs(command))
      text += fmt::format(".PP\n{}\n", roff(paragraph));
    for (const Option& option : shownOptions(command)) {
      text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(spelling(option)), roff(option.help));
    }
    text += ".PP\nExamples:\n";
    for (const Example& example : command.examples) {
      text += fmt::format(".TP\n{}\n{}\n", roff(example.line), roff(example.purpose));
    }
  }
  return text;
}

std::string markdownManual(const std::vector<Command>& commands) {
  std::string text = fmt::format(
      "<!-- Written by 'warpsim manual markdown' from the declarations in cli/commands/. -->\n"
      "# Commands\n\n{}\n\n| Command | Purpose |\n|---|---|\n",
      kConventions);
  for (const Command& command : commands) {
    text += fmt::format("| [{0}](#{0}) | {1} |\n", command.name, markdown(command.summary));
  }
  for (const Command& command : commands) {
    text += fmt::format("\n## {}\n\n```\n{}\n```\n\n", command.name, synopsis(command));
    for (const std::string& paragraph : paragraphs(command)) text += markdown(paragraph) + "\n\n";
    text += "| Option | Meaning |\n|---|---|\n";
    for (const Option& option : shownOptions(command)) {
      text += fmt::format("| `{}` | {} |\n", backslashed(spelling(option), "|"), markdown(option.help));
    }
    text += "\n```sh\n";
    for (const Example& example : command.examples)
      text += fmt::format("# {}\n{}\n", example.purpose, example.line);
    text += "```\n";
  }
  return text;
}

}  // namespace warpsim::cli
