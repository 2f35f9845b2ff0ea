#include <warpsim/cli/manual/completion.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <warpsim/arch/gpu.hpp>

namespace warpsim::cli {
namespace {

/// The words that may follow an option; empty where it takes a file or anything.
std::string valuesOf(const Option& option) {
  std::vector<std::string> values = option.choices();
  if (option.name == "gpu") {
    for (const arch::Gpu& gpu : arch::shippedGpus()) values.push_back(gpu.name);
  } else if (option.name == "definition") {
    for (const arch::Preset& preset : arch::presetDefinitions()) values.push_back(preset.name);
  }
  return fmt::format("{}", fmt::join(values, " "));
}

/// Text inside a single-quoted specification of zsh's _arguments.
std::string zshText(std::string_view text) {
  std::string result;
  for (const char character : text) {
    if (character == '[' || character == ']' || character == ':') result += '\\';
    result += character == '\'' ? "'\\''" : std::string(1, character);
  }
  return result;
}

std::string zshSpecification(const Option& option) {
  std::string text = fmt::format("'{}--{}[{}]", option.repeats ? "*" : "", option.name, zshText(option.help));
  if (option.value.empty()) return text + '\'';
  const std::string values = valuesOf(option);
  return fmt::format("{}:{}:{}'", text, zshText(option.value),
                     values.empty() ? "_files" : "{compadd " + values + " || _files}");
}

}  // namespace

std::string bashCompletion(const std::vector<Command>& commands) {
  std::string names;
  std::string valueCases;
  std::string optionCases;
  for (const Command& command : commands) {
    names += fmt::format("{} ", command.name);
    std::string options;
    for (const Option& option : command.allOptions()) {
      if (option.hidden) continue;
      options += fmt::format("--{} ", option.name);
      if (const std::string values = valuesOf(option); !values.empty()) {
        valueCases += fmt::format("    '{} --{} '*) words='{}' ;;\n", command.name, option.name, values);
      }
    }
    optionCases += fmt::format("    '{} '*' -'*) words='{}' ;;\n", command.name, options);
  }
  return fmt::format(R"script(_warpsim() {{
  local words=
  case "${{COMP_WORDS[1]}} $3 $2" in
{}{}  esac
  if ((COMP_CWORD == 1)); then words='{}--help --version'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _warpsim warpsim
)script",
                     valueCases, optionCases, names);
}

std::string zshCompletion(const std::vector<Command>& commands) {
  std::string summaries;
  std::string cases;
  for (const Command& command : commands) {
    summaries += fmt::format("    '{}:{}'\n", command.name, zshText(command.summary));
    cases += fmt::format("  {}) _arguments -S \\\n", command.name);
    for (const Option& option : command.allOptions()) {
      if (!option.hidden) cases += fmt::format("    {} \\\n", zshSpecification(option));
    }
    cases += "    '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef warpsim
if ((CURRENT == 2)); then
  local -a summaries=(
{}  )
  _describe command summaries
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     summaries, cases);
}

}  // namespace warpsim::cli
