#include <warpsim/report/format/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <sstream>

namespace warpsim::report {
namespace {

bool startsCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

/// Not a control character, nor one that turns the direction of writing round.
bool isPrintable(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  return within(0x20, 0x7e) || (within(0xa0, 0x10ffff) && !within(0x2028, 0x202e) &&
                                !within(0x2066, 0x2069) && !within(0xfffe, 0xffff));
}

std::string escaped(std::string_view text, bool keepLineEnds) {
  std::string result;
  while (!text.empty()) {
    auto end = text.begin();
    const char32_t code = boost::locale::utf::utf_traits<char>::decode(end, text.end());
    if (isPrintable(code) || (keepLineEnds && code == '\n')) {
      result.append(text.begin(), end);
      text = {end, text.end()};
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      text.remove_prefix(1);
    }
  }
  return result;
}

std::string withoutSignature(std::string name) {
  if (name.starts_with("void ")) name.erase(0, 5);
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (size_t at = name.size() - 1; at > 0; --at) {
    if (name[at] == ')') ++depth;
    if (name[at] == '(' && --depth == 0) return name.substr(0, at);
  }
  return name;
}

std::string withoutTemplateArguments(const std::string& name) {
  std::string result;
  int depth = 0;
  for (const char character : name) {
    if (character == '>' && depth > 0) --depth;
    if (depth == 0) result += character;
    if (character == '<' && depth++ == 0) result += "...";
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) { return escaped(text, false); }
std::string printableLines(std::string_view text) { return escaped(text, true); }

size_t columnsOf(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, startsCharacter));
}

std::string shortName(std::string_view name, size_t columns) {
  std::string result = printable(name);
  if (columnsOf(result) > columns) result = withoutSignature(result);
  if (columnsOf(result) > columns) result = withoutTemplateArguments(result);
  if (const size_t scope = result.rfind("::"); columnsOf(result) > columns && scope != std::string::npos)
    result.erase(0, scope + 2);
  if (columnsOf(result) <= columns) return result;
  size_t end = 0;
  for (size_t kept = 3; kept < columns;) kept += startsCharacter(result[++end]) ? 1 : 0;
  return result.substr(0, end) + "...";
}

std::string wrapped(std::string_view text, size_t columns, std::string_view lead) {
  const size_t indent = columnsOf(lead);
  std::string result(lead);
  size_t column = indent;
  std::istringstream words{std::string(text)};
  for (std::string word; words >> word;) {
    if (column > indent && column + 1 + columnsOf(word) > columns) {
      result += '\n' + std::string(indent, ' ');
      column = indent;
    }
    if (column > indent) word.insert(0, 1, ' ');
    result += word;
    column += columnsOf(word);
  }
  return result + '\n';
}

std::string inWords(std::string_view id) {
  std::string words(id);
  std::ranges::replace(words, '_', ' ');
  return words;
}

}  // namespace warpsim::report
