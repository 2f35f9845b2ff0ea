#include <warpsim/validation/selection.hpp>

#include <algorithm>
#include <regex>
#include <utility>

#include <warpsim/base/error.hpp>

namespace warpsim::validation {
namespace {

/// libstdc++'s usual matcher recurses at every character, and a template's name can be longer than the stack
/// allows. Its other one does not, and with the skip inside the pattern it reads a name once.
std::regex searcherFor(const std::string& pattern) {
  constexpr auto kSyntax = std::regex::ECMAScript | std::regex_constants::__polynomial;
  const std::regex validAlone(pattern, kSyntax);
  return std::regex("[^]*(?:" + pattern + ")", kSyntax);
}

}  // namespace

Selection::Selection(const std::string& kernelPattern, std::vector<uint64_t> launches)
    : kernelPattern_(kernelPattern), launches_(std::move(launches)) {
  std::ranges::sort(launches_);
  if (kernelPattern.empty()) return;
  try {
    matches_ = [kernelPattern, searcher = searcherFor(kernelPattern)](const std::string& name) {
      // A name that is pasted with its parameters does not match itself as an expression.
      return name.find(kernelPattern) != std::string::npos ||
             std::regex_search(name, searcher, std::regex_constants::match_continuous);
    };
  } catch (const std::regex_error&) {
    fail("kernels are selected by a regular expression such as 'gemm|soft.*x', not '{}'", kernelPattern);
  }
}

bool Selection::contains(uint64_t index, const std::string& kernelName) const {
  return (launches_.empty() || std::ranges::binary_search(launches_, index)) &&
         (!matches_ || matches_(kernelName));
}

void Selection::checkFound(const std::string& source, uint64_t total, uint64_t selected) const {
  if (total == 0) fail("{}: it holds no launch", source);
  if (!launches_.empty() && launches_.back() >= total) {
    fail("{}: there is no launch {}; its launches are 0 to {}", source, launches_.back(), total - 1);
  }
  if (selected == 0) fail("{}: no launch matches the kernel pattern '{}'", source, kernelPattern_);
}

}  // namespace warpsim::validation
