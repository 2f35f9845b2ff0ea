#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace warpsim::validation {

/// Which of an input's launches are wanted: by default, all.
class Selection {
 public:
  Selection() = default;
  /// `kernelPattern` is a regular expression (name_pattern.hpp), sought anywhere in a
  /// name, also as plain text. A faulty one is an Error.
  Selection(const std::string& kernelPattern, std::vector<uint64_t> launches);

  /// The numbers that were asked for, in order; empty for all.
  const std::vector<uint64_t>& launches() const { return launches_; }
  bool contains(uint64_t index, const std::string& kernelName) const;
  /// Throws an Error if a launch that was asked for is not among the `total` of `source`, or none was
  /// selected.
  void checkFound(const std::string& source, uint64_t total, uint64_t selected) const;

 private:
  std::string kernelPattern_;
  std::function<bool(const std::string&)> matches_;
  std::vector<uint64_t> launches_;
};

}  // namespace warpsim::validation
