#include <warpsim/validation/profiles/lines.hpp>

#include <algorithm>
#include <array>
#include <charconv>

#include <warpsim/base/text.hpp>

namespace warpsim::validation {
namespace {

constexpr size_t kNone = std::string_view::npos;

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

size_t closingQuote(std::string_view line, size_t open) {
  size_t quote = line.find('"', open + 1);
  while (quote != kNone && quote + 1 < line.size() && line[quote + 1] == '"')
    quote = line.find('"', quote + 2);
  return quote;
}

std::vector<std::string_view> splitAtSpaces(std::string_view line) {
  std::vector<std::string_view> cells;
  for (line = trimBlanks(line); !line.empty();) {
    const size_t end = std::min(line.find("  "), line.size());
    cells.push_back(line.substr(0, end));
    line = trimBlanks(line.substr(end));
  }
  return cells;
}

}  // namespace

bool Lines::next() {
  if (rest_.empty()) return false;
  const auto end = std::find_if(rest_.begin(), rest_.end(), [](char c) { return c == '\n' || c == '\r'; });
  line_ = rest_.substr(0, static_cast<size_t>(end - rest_.begin()));
  rest_.remove_prefix(line_.size());
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(1, rest_.size()));
  ++number_;
  return true;
}

std::string lowered(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

std::string folded(std::string_view text) {
  std::string result = lowered(text);
  std::erase_if(result, [](char c) { return !isDigit(c) && (c < 'a' || c > 'z'); });
  return result;
}

std::vector<std::string_view> wordsOf(std::string_view line) {
  const auto isBlank = [](char c) { return c == ' ' || c == '\t'; };
  std::vector<std::string_view> words;
  for (auto at = line.begin(); (at = std::find_if_not(at, line.end(), isBlank)) != line.end();) {
    const auto end = std::find_if(at, line.end(), isBlank);
    words.emplace_back(at, end);
    at = end;
  }
  return words;
}

std::string_view withoutRemark(std::string_view line) {
  const size_t start = line.find_first_not_of(" \t");
  if (start == kNone) return line;
  for (const std::string_view mark : {"#", "//", "<-", "<=", "\u2190"})
    line = line.substr(0, line.find(mark, start + 1));
  return line;
}

std::vector<std::string_view> splitCells(std::string_view line, char delimiter) {
  if (delimiter == kSpaces) return splitAtSpaces(line);
  std::vector<std::string_view> cells;
  for (size_t at = 0; at <= line.size();) {
    while (at < line.size() && line[at] == ' ') ++at;
    const bool quoted = at < line.size() && line[at] == '"';
    const size_t close = quoted ? closingQuote(line, at) : at;
    if (close == kNone) break;
    const size_t end = std::min(line.find(delimiter, close), line.size());
    cells.push_back(trimBlanks(quoted ? line.substr(at + 1, close - at - 1) : line.substr(at, end - at)));
    at = end + 1;
  }
  return cells;
}

std::string undoubleQuotes(std::string_view cell) {
  std::string result;
  for (size_t i = 0; i < cell.size(); ++i) {
    result += cell[i];
    if (cell.substr(i).starts_with("\"\"")) ++i;
  }
  return result;
}

size_t figuresAmong(const std::vector<std::string_view>& cells) {
  return static_cast<size_t>(
      std::ranges::count_if(cells, [](std::string_view cell) { return !cell.empty() && isDigit(cell[0]); }));
}

std::optional<Dim3> parseDim3(std::string_view text) {
  constexpr std::string_view kPunctuation = "(), \t";
  std::array<uint32_t, 3> sizes{};
  for (uint32_t& size : sizes) {
    text.remove_prefix(std::min(text.find_first_not_of(kPunctuation), text.size()));
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (error != std::errc()) return std::nullopt;
    text.remove_prefix(static_cast<size_t>(end - text.data()));
  }
  if (text.find_first_not_of(kPunctuation) != kNone) return std::nullopt;
  return Dim3{sizes[0], sizes[1], sizes[2]};
}

}  // namespace warpsim::validation
