#include <warpsim/validation/selection.hpp>

#include <algorithm>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/validation/name_pattern.hpp>

namespace warpsim::validation {

Selection::Selection(const std::string& kernelPattern, std::vector<uint64_t> launches)
    : kernelPattern_(kernelPattern), launches_(std::move(launches)) {
  std::ranges::sort(launches_);
  if (kernelPattern.empty()) return;
  matches_ = [kernelPattern, matches = compileNamePattern(kernelPattern)](const std::string& name) {
    // A name that is pasted with its parameters does not match itself as an expression.
    return name.find(kernelPattern) != std::string::npos || matches(name);
  };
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
