#include <warpsim/report/format/distinct_names.hpp>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

using Names = std::set<std::string>;

/// Whether cutting a name at this byte could split a word, or a character of UTF-8.
bool isInWord(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
}

size_t commonStart(const std::string& one, const std::string& other) {
  return static_cast<size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
}

/// The start and the end that all have in common, in whole words.
std::pair<size_t, size_t> commonEnds(const Names& names) {
  const std::string& first = *names.begin();
  size_t start = commonStart(first, *names.rbegin());
  while (start > 0 && isInWord(first[start - 1])) --start;
  size_t end = first.size() - start;
  for (const std::string& name : names) {
    const auto differing = std::mismatch(first.rbegin(), first.rend(), name.rbegin(), name.rend()).first;
    end = std::min({end, static_cast<size_t>(differing - first.rbegin()), name.size() - start});
  }
  while (end > 0 && isInWord(first[first.size() - end])) --end;
  return {start, end};
}

/// By name, the part that differs: all of it if it fits in `columns`, and else as much as tells it from its
/// neighbours in sorted order.
void addDifferingParts(const std::string& shortened, const Names& names, size_t columns,
                       std::map<std::string, std::string>& shown) {
  const auto [start, end] = commonEnds(names);
  const std::string lead = start == 0 ? "" : shortened.substr(0, shortened.find("...")) + "...";
  for (auto name = names.begin(); name != names.end(); ++name) {
    size_t stop = start + columns;
    if (name != names.begin()) stop = std::max(stop, commonStart(*name, *std::prev(name)) + 1);
    if (std::next(name) != names.end()) stop = std::max(stop, commonStart(*name, *std::next(name)) + 1);
    stop = std::min(stop, name->size() - end);
    while (stop < name->size() && isInWord((*name)[stop])) ++stop;
    shown[*name] = lead + printable(name->substr(start, stop - start)) + (stop < name->size() ? "..." : "");
  }
}

}  // namespace

std::vector<std::string> distinctShortNames(const std::vector<std::string>& names, size_t columns) {
  std::map<std::string, Names> byShortName;
  for (const std::string& name : names) byShortName[shortName(name, columns)].insert(name);
  std::map<std::string, std::string> shown;
  for (const auto& [shortened, alike] : byShortName) {
    if (alike.size() == 1) {
      shown[*alike.begin()] = shortened;
    } else {
      addDifferingParts(shortened, alike, columns, shown);
    }
  }
  std::vector<std::string> result;
  for (const std::string& name : names) result.push_back(shown.at(name));
  return result;
}

}  // namespace warpsim::report
