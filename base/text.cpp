#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>

namespace warpsim {
namespace {

constexpr size_t kLongestQuote = 80;

bool sameLetter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

bool sameWord(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, sameLetter); }

size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (sameLetter(letter, b[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

/// Takes a binary suffix off the text, and gives what it multiplies by.
double takeScale(std::string_view& text) {
  static constexpr std::array<std::pair<std::string_view, int>, 7> kSuffixes = {
      {{"KiB", 10}, {"MiB", 20}, {"GiB", 30}, {"K", 10}, {"k", 10}, {"M", 20}, {"G", 30}}};
  for (const auto& [suffix, bits] : kSuffixes) {
    if (!text.ends_with(suffix)) continue;
    text.remove_suffix(suffix.size());
    return std::ldexp(1.0, bits);
  }
  return 1;
}

}  // namespace

std::string_view trimBlanks(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::optional<double> parseNumber(std::string_view text) {
  text = trimBlanks(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<uint64_t> parseCount(std::string_view text) {
  std::string digits(trimBlanks(text));
  std::erase(digits, '_');
  const bool hexadecimal = digits.starts_with("0x");
  const char* last = digits.data() + digits.size();
  uint64_t whole = 0;
  const auto [end, error] =
      std::from_chars(digits.data() + (hexadecimal ? 2 : 0), last, whole, hexadecimal ? 16 : 10);
  if (error == std::errc() && end == last) return whole;

  std::string_view rest = digits;
  const double scale = takeScale(rest);
  const double value = parseNumber(rest).value_or(-1) * scale;
  if (value < 0 || value > 0x1p53 || value != std::floor(value)) return std::nullopt;
  return static_cast<uint64_t>(value);
}

uint64_t countWithin(std::string_view text, uint64_t least, uint64_t most) {
  const auto value = parseCount(text);
  if (value && *value >= least && *value <= most) return *value;
  const bool ambiguous = text.ends_with("KB") || text.ends_with("MB") || text.ends_with("kB");
  fail("expected a whole number from {} to {}, not {}{}", least, most, quotedInput(text),
       ambiguous ? "; write bytes, KiB or MiB" : "");
}

double numberWithin(std::string_view text, double least, double most) {
  const auto value = parseNumber(text);
  if (value && *value >= least && *value <= most) return *value;
  fail("expected a number from {} to {}, not {}", least, most, quotedInput(text));
}

bool flagFrom(std::string_view text) {
  static constexpr std::array<std::string_view, 8> kWords = {"false", "true", "no", "yes",
                                                             "off",   "on",   "0",  "1"};
  for (size_t i = 0; i < kWords.size(); ++i) {
    if (sameWord(trimBlanks(text), kWords[i])) return i % 2 == 1;
  }
  fail("expected true or false, not {}", quotedInput(text));
}

size_t indexAmong(std::string_view text, std::span<const std::string_view> names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (sameWord(trimBlanks(text), names[i])) return i;
  }
  fail("expected one of {}, not {}", fmt::join(names, ", "), quotedInput(text));
}

std::string suggestNearest(std::string_view word, std::span<const std::string_view> known) {
  word = word.substr(0, kLongestQuote);
  std::string_view best;
  size_t bestScore = 100 * std::max<size_t>(2, word.size() / 2) + 99;
  for (const std::string_view candidate : known) {
    // A word that is a part of the candidate ("max_warps" of "sm.max_warps") is nearer than most slips.
    const size_t distance = editDistance(word, candidate);
    const bool contained = word.size() > 2 && candidate.find(word) != std::string_view::npos;
    const size_t score = contained ? std::min(100 * distance, 100 + distance) : 100 * distance;
    if (score < bestScore) std::tie(best, bestScore) = std::pair(candidate, score);
  }
  return best.empty() ? "" : fmt::format("; did you mean '{}'?", best);
}

std::string quotedInput(std::string_view text) {
  size_t end = std::min(text.size(), kLongestQuote);
  while (end > 0 && end < text.size() && (text[end] & 0xc0) == 0x80)
    --end;  // Not within a character of UTF-8.
  std::string shown(text.substr(0, end));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  return fmt::format("'{}{}'", shown, text.size() > kLongestQuote ? "..." : "");
}

}  // namespace warpsim
