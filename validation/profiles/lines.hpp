// Lines, words and cells of a profiler's text.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/base/shape.hpp>

namespace warpsim::validation {

/// Walks over lines that end in LF, CRLF or CR.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  /// False at the end of the text.
  bool next();
  std::string_view text() const { return line_; }
  size_t number() const { return number_; }
  /// Whether only blanks follow this line.
  bool isLast() const { return rest_.find_first_not_of(" \t\r\n") == std::string_view::npos; }
  /// False where the text stops in this line, as a file that was cut short does.
  bool isEnded() const { return rest_.data() != line_.data() + line_.size(); }

 private:
  std::string_view rest_;
  std::string_view line_;
  size_t number_ = 0;
};

constexpr bool isDigit(char c) { return c >= '0' && c <= '9'; }
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string lowered(std::string_view text);
/// Letters and digits only, in lower case, so that "Grid X" and "grid.x" are one name.
std::string folded(std::string_view text);

/// What stands between blanks.
std::vector<std::string_view> wordsOf(std::string_view line);
/// From one word of a line to a later one, with both.
inline std::string_view spanOf(std::string_view first, std::string_view last) {
  return {first.begin(), last.end()};
}
/// Without what a reader wrote behind "#", "//" or an arrow. It may not start the line.
std::string_view withoutRemark(std::string_view line);

/// As a delimiter: two or more spaces.
inline constexpr char kSpaces = ' ';

/// Trimmed, and without their quotes; inner quotes are still doubled. A cell that the line ends in before its
/// closing quote is left out.
std::vector<std::string_view> splitCells(std::string_view line, char delimiter);
std::string undoubleQuotes(std::string_view cell);
/// How many cells start with a digit.
size_t figuresAmong(const std::vector<std::string_view>& cells);

/// "(128, 2, 1)", "(128 2 1)" or "128 2 1". Sizes may be 0, as in a failed launch.
std::optional<Dim3> parseDim3(std::string_view text);

}  // namespace warpsim::validation
