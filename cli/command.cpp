#include <warpsim/cli/command.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <sstream>

#include <warpsim/base/text.hpp>
#include <warpsim/cli/value_lists.hpp>

namespace warpsim::cli {
namespace {

namespace po = boost::program_options;

std::vector<po::option> splitWords(const Command& command, const std::vector<std::string>& words) {
  const std::vector<Option> options = command.allOptions();
  po::options_description known;
  for (const Option& option : options) {
    std::string names(option.name);
    if (option.letter != 0) names += {',', option.letter};
    known.add_options()(names.c_str(), new po::untyped_value(option.value.empty()));
  }
  // An abbreviation that works today would break a script once another option shares it.
  constexpr int kStyle = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  try {
    return po::command_line_parser(words).options(known).style(kStyle).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string_view> names(options.size());
    std::ranges::transform(options, names.begin(), &Option::name);
    const std::string given = error.get_option_name();
    const std::string nearest = suggestNearest(given.substr(given.starts_with("--") ? 2 : 1), names);
    failUsage("unknown option '{}'{}{}", given, nearest,
              command.operands.usage.starts_with("--")
                  ? "\nIf it is the program's, put -- before the program."
                  : "");
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

/// Each points into `options`, which are the command's.
std::vector<Word> wordsOf(const Command& command, const std::vector<Option>& options,
                          const std::vector<std::string>& typed) {
  std::vector<Word> words;
  for (const po::option& word : splitWords(command, typed)) {
    const auto option = std::ranges::find(options, word.string_key, &Option::name);
    words.push_back(
        {option == options.end() ? nullptr : &*option, word.value.empty() ? "" : word.value.front()});
  }
  const auto fromTerminator = static_cast<size_t>(typed.end() - std::ranges::find(typed, "--"));
  for (size_t back = 1; back < fromTerminator && back <= words.size(); ++back)
    words[words.size() - back].afterTerminator = true;
  return words;
}

void checkRange(std::string_view name, uint64_t value, uint64_t least, uint64_t most) {
  if (value < least) failUsage("--{} must be at least {}, not {}", name, least, value);
  if (value > most) failUsage("--{} must be at most {}, not {}", name, most, value);
}

void checkOption(const Option& option, const Arguments& arguments) {
  const auto values = arguments.texts(option.name);
  if (values.empty() && option.required) failUsage("--{} {} is required", option.name, option.value);
  if (values.size() > 1 && !option.repeats) failUsage("--{} can be given only once", option.name);
  const auto choices = option.choices();
  for (const std::string& value : values) {
    if (value.empty() && !option.value.empty()) failUsage("--{} has an empty value", option.name);
    const bool joined = std::ranges::count(arguments.words, fmt::format("--{}={}", option.name, value)) > 0;
    if (value.starts_with("--") && !joined)
      failUsage("--{0} needs its {1} before {2}; if that is the {1}, write --{0}={2}", option.name,
                option.value, value);
    if (!choices.empty() && std::ranges::count(choices, value) == 0) {
      failUsage("--{} takes one of {}, not '{}'", option.name, fmt::join(choices, ", "), value);
    }
  }
}

}  // namespace

std::vector<std::string> Option::choices() const {
  if (value.empty() || value.front() < 'a' || value.front() > 'z') return {};
  std::vector<std::string> words;
  std::istringstream stream{std::string(value)};
  for (std::string word; std::getline(stream, word, '|');) words.push_back(word);
  return words;
}

std::vector<Option> Command::allOptions() const {
  std::vector<Option> all = options;
  all.push_back({"json", "", "print the result as JSON"});
  all.push_back({"help", "", "print this help", 'h'});
  return all;
}

std::optional<std::string> Arguments::text(std::string_view name) const {
  auto values = texts(name);
  return values.empty() ? std::nullopt : std::optional(std::move(values.back()));
}

std::vector<std::string> Arguments::texts(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [given, value] : options) {
    if (given == name) values.push_back(value);
  }
  return values;
}

std::optional<uint64_t> Arguments::count(std::string_view name, uint64_t least, uint64_t most) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto value = parseCount(*given);
  if (!value) failUsage("--{} takes a whole number, not '{}'", name, *given);
  checkRange(name, *value, least, most);
  return value;
}

std::vector<uint64_t> Arguments::counts(std::string_view name, uint64_t least, uint64_t most) const {
  std::vector<uint64_t> values;
  for (const std::string& given : texts(name)) appendNumbers(name, given, values);
  for (const uint64_t value : values) checkRange(name, value, least, most);
  return values;
}

std::optional<double> Arguments::real(std::string_view name) const {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto value = parseNumber(*given);
  if (!value) failUsage("--{} takes a number, not '{}'", name, *given);
  return value;
}

Arguments parseArguments(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments{.words = words};
  const std::vector<Option> options = command.allOptions();
  std::vector<Word> parts = wordsOf(command, options, words);
  attachLists(command.operands, parts);
  for (const Word& word : parts) {
    if (word.option == nullptr) {
      arguments.operands.push_back(word.text);
      continue;
    }
    for (std::string& value : splitList(*word.option, word.text))
      arguments.options.emplace_back(word.option->name, std::move(value));
  }
  if (arguments.has("help")) return arguments;

  for (const Option& option : options) checkOption(option, arguments);
  if (arguments.operands.size() < command.operands.least) failUsage("missing {}", command.operands.usage);
  if (arguments.operands.size() > command.operands.most) {
    failUsage("unexpected argument '{}'", arguments.operands[command.operands.most]);
  }
  return arguments;
}

}  // namespace warpsim::cli
