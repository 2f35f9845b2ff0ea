#include <warpsim/validation/profiles/quantity.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include <warpsim/base/text.hpp>
#include <warpsim/base/unicode.hpp>
#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::validation {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestNumber = 64;

/// Spaces and apostrophes that some locales put between thousands.
constexpr std::array<std::string_view, 6> kGroupMarks = {" ",      "'",      kNoBreakSpace,
                                                         "\u202f", "\u2009", "\u2019"};

/// Takes the leading digits, points and commas off `text`.
std::string takeDigits(std::string_view& text) {
  std::string digits;
  while (!text.empty()) {
    if (isDigit(text[0]) || text[0] == '.' || text[0] == ',') {
      digits += text[0];
      text.remove_prefix(1);
      continue;
    }
    const auto mark =
        std::ranges::find_if(kGroupMarks, [&](std::string_view m) { return text.starts_with(m); });
    if (mark == kGroupMarks.end()) break;
    const std::string_view group = text.substr(mark->size(), 4);
    if (std::ranges::find_if_not(group, isDigit) - group.begin() != 3) break;
    text.remove_prefix(mark->size());
  }
  return digits;
}

std::string_view takeExponent(std::string_view& text) {
  if (!text.starts_with('e') && !text.starts_with('E')) return {};
  const std::string_view exponent = text.substr(0, text.find_first_not_of("+-0123456789", 1));
  text.remove_prefix(exponent.size());
  return exponent;
}

/// Whether these digits and marks are groups of thousands, or India's lakhs.
bool isGrouped(std::string_view digits, char mark) {
  if (digits.empty() || digits[0] == '0' || !isDigit(digits[0]) || digits.find(mark) > 3) return false;
  for (size_t at = digits.find(mark); at != kNone;) {
    const size_t next = digits.find(mark, at + 1);
    const size_t length = std::min(next, digits.size()) - at - 1;
    if (length != 3 && (length != 2 || next == kNone)) return false;
    at = next;
  }
  return true;
}

/// Leaves plain digits with a decimal point, and says what the marks were. False if they make no number.
bool settleMarks(std::string& digits, bool hasExponent, Quantity& quantity) {
  const size_t last = digits.find_last_of(".,");
  if (last == kNone) return true;
  const char mark = digits[last];
  const char other = mark == '.' ? ',' : '.';
  const bool repeats = digits.find(mark) != last;
  const bool mixed = digits.find(other) != kNone;
  if (!mixed && !hasExponent && isGrouped(digits, mark)) {
    (repeats ? quantity.decimalMark : quantity.doubtfulMark) = repeats ? other : mark;
    std::erase(digits, mark);
    return true;
  }
  if (repeats || (mixed && !isGrouped(std::string_view(digits).substr(0, last), other))) return false;
  quantity.decimalMark = mark;
  quantity.decimals = static_cast<int>(digits.size() - last - 1);
  std::erase(digits, other);
  std::ranges::replace(digits, mark, '.');
  return true;
}

std::optional<double> nanosecondsIn(std::string_view unit) {
  for (const auto& [prefix, ns] : {std::pair<std::string_view, double>("n", 1),
                                   {"u", 1e3},
                                   {"\u00b5", 1e3},
                                   {"\u03bc", 1e3},
                                   {"m", 1e6},
                                   {"", 1e9}}) {
    if (!unit.starts_with(prefix)) continue;
    const std::string_view rest = unit.substr(prefix.size());
    if (rest == "s" || rest == "sec" || rest == "second") return ns;
  }
  return std::nullopt;
}

double prefixScale(std::string_view unit, bool binaryKilobytes) {
  const size_t power = unit.empty() ? kNone : std::string_view("kmgt").find(unit[0]);
  if (power == kNone) return 1;
  const std::string_view base = unit.substr(1);
  const bool binary = base == "ib" || (base == "b" && binaryKilobytes);
  if (!binary && base != "b" && base != "byte" && base != "hz" && base != "cycle") return 1;
  return std::pow(binary ? 1024.0 : 1000.0, static_cast<double>(power + 1));
}

}  // namespace

std::optional<Quantity> parseQuantity(std::string_view text) {
  text = trimBlanks(text);
  if (const size_t open = text.find(" ("); open != kNone && text.ends_with(')')) {
    // Either a level's name before its number, or a total before its instances.
    text = isDigit(text[0]) ? text.substr(0, open) : text.substr(open + 2, text.size() - open - 3);
  }
  if (text.size() > kLongestNumber) return std::nullopt;
  Quantity quantity;
  std::string digits = takeDigits(text);
  if (digits.empty()) return std::nullopt;
  const std::string_view exponent = takeExponent(text);
  if (!settleMarks(digits, !exponent.empty(), quantity)) return std::nullopt;
  const std::optional<double> value = parseNumber(digits.append(exponent));
  quantity.unit = trimBlanks(text);
  if (!value || *value > kLargestNumber || std::ranges::any_of(quantity.unit, isDigit)) return std::nullopt;
  quantity.value = *value;
  return quantity;
}

bool meansNoValue(std::string_view text) {
  constexpr std::array<std::string_view, 9> kWords = {"na",   "nan",    "nanind",   "inf",    "null",
                                                      "none", "nodata", "overflow", "invalid"};
  return text.empty() || text == "-" || std::ranges::find(kWords, folded(text)) != kWords.end();
}

bool isUnitOfTime(std::string_view unit) { return nanosecondsIn(lowered(unit)).has_value(); }

bool isUnitOfBytes(std::string_view unit) {
  const std::string amount = lowered(unit.substr(0, unit.find('/')));
  return amount == "b" || amount == "byte" || amount == "bytes" || prefixScale(amount, false) != 1;
}

double unitScale(std::string_view unit, bool binaryKilobytes) {
  const std::string text = lowered(unit);
  const size_t slash = text.find('/');
  const std::string_view amount = std::string_view(text).substr(0, slash);
  if (slash == kNone) return nanosecondsIn(amount).value_or(prefixScale(amount, binaryKilobytes));
  const std::optional<double> period = nanosecondsIn(std::string_view(text).substr(slash + 1));
  return prefixScale(amount, binaryKilobytes) * (period ? 1e9 / *period : 1);
}

}  // namespace warpsim::validation
