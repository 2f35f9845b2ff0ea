// Decides which launches are traced, over all of a program's processes.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include <warpsim/traces/capture/wire/protocol.hpp>

namespace warpsim::capture {

struct LaunchFilter {
  /// Takes a demangled name. Unset, it accepts all.
  std::function<bool(const std::string&)> acceptsName;
  bool withNccl = false;
  /// These count the launches that pass the other filters, as Nsight Compute does.
  uint64_t skip = 0;
  std::optional<uint64_t> count;
  bool unique = false;  ///< Of launches that did the same work, only the first is kept.
};

/// What the demangled name of one of NCCL's kernels starts with, as a regular expression.
inline constexpr const char* kNcclPattern = "(void )?nccl";

struct Choice {
  Verdict verdict = Verdict::Skip;
  uint64_t number = 0;  ///< Of a launch that is to be traced: its place among those.
};

class Selector {
 public:
  explicit Selector(LaunchFilter filter) : filter_(std::move(filter)) {}

  /// Whether launches of this name can be selected at all.
  bool accepts(const std::string& name);
  Choice choose(const std::string& name);

 private:
  LaunchFilter filter_;
  std::map<std::string, bool> accepted_;
  uint64_t matches_ = 0;
  uint64_t traced_ = 0;
};

}  // namespace warpsim::capture
