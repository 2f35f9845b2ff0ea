// The words and numbers of one line. The importer spends most of its time here.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>

namespace warpsim::traces::accelsim {

constexpr bool isSpace(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

/// Inline, unlike trimBlanks, since every line passes through it.
constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && isSpace(text.back())) text.remove_suffix(1);
  while (!text.empty() && isSpace(text.front())) text.remove_prefix(1);
  return text;
}

/// Each reading method takes the name of what it expects, for the Error that it throws otherwise.
class Tokens {
 public:
  explicit Tokens(std::string_view line) : next_(line.data()), end_(line.data() + line.size()) {}

  bool done() const { return next_ == end_; }
  std::string_view rest() const { return {next_, end_}; }

  /// Passes over `words` if the line goes on with them.
  bool skip(std::string_view words) {
    if (!rest().starts_with(words) || !endsWord(next_ + words.size())) return false;
    advance(next_ + words.size());
    return true;
  }

  std::string_view word(const char* what) {
    const char* last = next_;
    while (!endsWord(last)) ++last;
    if (last == next_) refuse(what);
    const std::string_view found(next_, last);
    advance(last);
    return found;
  }

  uint64_t hexadecimal(const char* what, uint64_t most = UINT64_MAX) {
    return number<16>(rest().starts_with("0x") ? next_ + 2 : next_, what, most);
  }
  uint64_t decimal(const char* what, uint64_t most = UINT64_MAX) { return number<10>(next_, what, most); }
  /// Negative numbers wrap, so that they can be added to an address.
  uint64_t difference(const char* what) {
    if (rest().starts_with('-')) return 0 - number<10>(next_ + 1, what, UINT64_MAX);
    return decimal(what);
  }

 private:
  static constexpr std::array<uint8_t, 256> kDigitValues = [] {
    std::array<uint8_t, 256> values{};
    values.fill(UINT8_MAX);
    for (uint8_t digit = 0; digit < 10; ++digit) values['0' + digit] = digit;
    for (uint8_t digit = 0; digit < 6; ++digit) values['a' + digit] = values['A' + digit] = 10 + digit;
    return values;
  }();

  bool endsWord(const char* place) const { return place == end_ || isSpace(*place); }

  void advance(const char* place) {
    while (place != end_ && isSpace(*place)) ++place;
    next_ = place;
  }

  template <unsigned Base>
  uint64_t number(const char* first, const char* what, uint64_t most) {
    constexpr ptrdiff_t kMaxDigits = Base == 16 ? 16 : 19;  // So the value cannot overflow.
    uint64_t value = 0;
    const char* last = first;
    for (; last != end_; ++last) {
      const unsigned digit = kDigitValues[static_cast<uint8_t>(*last)];
      if (digit >= Base) break;
      value = value * Base + digit;
    }
    if (last == first || last - first > kMaxDigits || value > most || !endsWord(last)) refuse(what);
    advance(last);
    return value;
  }

  [[noreturn, gnu::cold, gnu::noinline]] void refuse(const char* what) const {
    if (done()) fail("the line ends where {} should be", what);
    fail("expected {}, found {}", what, quotedInput(rest().substr(0, rest().find(' '))));
  }

  const char* next_;
  const char* end_;
};

}  // namespace warpsim::traces::accelsim
