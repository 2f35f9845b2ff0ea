#include <warpsim/traces/capture/selector.hpp>

#include <warpsim/traces/capture/wire/bytes.hpp>

namespace warpsim::capture {

bool Selector::accepts(const std::string& name) {
  const auto [accepted, isNew] = accepted_.try_emplace(name);
  if (isNew) {
    const bool isNccl = name.starts_with("nccl") || name.starts_with("void nccl");
    accepted->second = (filter_.withNccl || !isNccl) && (!filter_.acceptsName || filter_.acceptsName(name));
  }
  return accepted->second;
}

Choice Selector::choose(uint64_t process, const LaunchOffer& launch, const std::string& name) {
  if (!accepts(name)) return {Verdict::SkipKernel};
  if (matches_++ < filter_.skip) return {Verdict::Skip};
  if (filter_.count && matches_ - filter_.skip > *filter_.count) return {Verdict::SkipAll};
  if (filter_.unique) {
    const std::string kind = std::string(bytesOf(process)).append(bytesOf(launch)).append(name);
    const auto [first, isFirst] = firstOfKind_.try_emplace(kind, traced_);
    if (!isFirst) return {Verdict::Skip, first->second};
  }
  return {Verdict::Trace, traced_++};
}

}  // namespace warpsim::capture
