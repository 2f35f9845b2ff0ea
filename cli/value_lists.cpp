#include <warpsim/cli/value_lists.hpp>

#include <algorithm>
#include <filesystem>

#include <warpsim/base/text.hpp>

namespace warpsim::cli {
namespace {

constexpr uint64_t kMostNumbers = 1 << 22;

bool exists(const std::string& path) {
  std::error_code missing;
  return path == "-" || std::filesystem::exists(path, missing);
}

bool startsWithKey(std::string_view text) {
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.");
  return end != 0 && end != std::string_view::npos && text[end] == '=';
}

bool takesKeys(const Option& option) { return option.value.starts_with("KEY="); }

bool hasFormOf(const Option& option, std::string_view text) {
  if (text.empty() || text == "-") return false;
  if (option.value == "N") return text.find_first_not_of("0123456789,-") == std::string_view::npos;
  return !takesKeys(option) || startsWithKey(text);
}

std::vector<std::string_view> splitAtCommas(std::string_view text) {
  std::vector<std::string_view> parts;
  for (size_t begin = 0; begin <= text.size(); begin += parts.back().size() + 1)
    parts.push_back(text.substr(begin, text.find(',', begin) - begin));
  return parts;
}

}  // namespace

bool takesList(const Option& option) { return option.repeats && option.value != "OPTION"; }

void attachLists(const Operands& operands, std::vector<Word>& words) {
  // Without "--", a program's name could not be told from one more value.
  if (operands.usage.starts_with("--") && std::ranges::none_of(words, &Word::afterTerminator)) return;
  std::vector<Word*> attached;
  const Option* open = nullptr;
  for (Word& word : words) {
    if (word.option != nullptr) {
      open = takesList(*word.option) ? word.option : nullptr;
    } else if (open != nullptr && !word.afterTerminator && hasFormOf(*open, word.text)) {
      word.option = open;
      attached.push_back(&word);
    } else {
      open = nullptr;
    }
  }
  auto count = static_cast<size_t>(std::ranges::count(words, nullptr, &Word::option));
  const auto giveBack = [&](size_t enough, auto suits) {
    for (auto word = attached.rbegin(); word != attached.rend() && count < enough; ++word) {
      if ((*word)->option == nullptr || !suits((*word)->text)) continue;
      (*word)->option = nullptr;
      ++count;
    }
  };
  giveBack(operands.most, exists);
  giveBack(operands.least, [](const std::string&) { return true; });
}

std::vector<std::string> splitList(const Option& option, const std::string& text) {
  const bool ofNames = option.value == "NAME|FILE" && !exists(text);
  if (!takesList(option) || !(ofNames || takesKeys(option))) return {text};
  std::vector<std::string> values;
  for (const std::string_view part : splitAtCommas(text)) {
    if (values.empty() || ofNames || startsWithKey(part)) {
      values.emplace_back(part);
    } else {
      values.back().append(",").append(part);
    }
  }
  return values;
}

void appendNumbers(std::string_view name, std::string_view text, std::vector<uint64_t>& numbers) {
  std::vector<std::string_view> parts = splitAtCommas(text);
  if (parts.size() > 1 && parts.back().empty()) parts.pop_back();  // As in "0, 2".
  for (const std::string_view part : parts) {
    const size_t dash = part.find('-');
    const auto first = parseCount(part.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parseCount(part.substr(dash + 1));
    if (!first || !last || *first > *last)
      failUsage("--{} takes whole numbers and rising ranges, as in 0,2,5-9, not '{}'", name, text);
    if (*last - *first >= kMostNumbers - numbers.size())
      failUsage("--{} takes at most {} numbers", name, kMostNumbers);
    for (uint64_t step = 0; step <= *last - *first; ++step) numbers.push_back(*first + step);
  }
}

}  // namespace warpsim::cli
