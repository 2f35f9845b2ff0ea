#include <warpsim/traces/capture/selector.hpp>

namespace warpsim::capture {

bool Selector::accepts(const std::string& name) {
  const auto [accepted, isNew] = accepted_.try_emplace(name);
  if (isNew) {
    const bool isNccl = name.starts_with("nccl") || name.starts_with("void nccl");
    accepted->second = (filter_.withNccl || !isNccl) && (!filter_.acceptsName || filter_.acceptsName(name));
  }
  return accepted->second;
}

Choice Selector::choose(const std::string& name) {
  if (!accepts(name)) return {Verdict::SkipKernel};
  if (matches_++ < filter_.skip) return {Verdict::Skip};
  if (filter_.count && matches_ - filter_.skip > *filter_.count) return {Verdict::SkipAll};
  return {Verdict::Trace, traced_++};
}

}  // namespace warpsim::capture
