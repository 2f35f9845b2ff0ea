// Policies from outside the library, for the caches and for the work distributor.
#include <warpsim/sim/dispatch/dispatch_policy.hpp>
#include <warpsim/sim/memory/cache_policy.hpp>
#include <warpsim/sim/policies/cache_policies.hpp>

#include <set>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;
using namespace warpsim::sim;

namespace {

using OnMiss =
    std::function<CachePolicy::Decision(const CacheAccess&, const CacheSet&, CachePolicy::Decision usual)>;

/// The shipped policy, with each of its decisions changed by `onMiss`.
CachePolicyFactory changing(const OnMiss& onMiss) {
  struct Changed : CachePolicy {
    Decision onMiss(const CacheAccess& access, const CacheSet& set) override {
      return change(access, set, usual->onMiss(access, set));
    }
    std::unique_ptr<CachePolicy> usual;
    OnMiss change;
  };
  return [onMiss](const arch::Gpu& gpu) {
    auto policy = std::make_unique<Changed>();
    policy->usual = makeLeastRecentlyUsed(gpu);
    policy->change = onMiss;
    return policy;
  };
}

/// One warp reads 64 lines, one after another, and then the same again.
const traces::Trace& twice() {
  static const traces::Trace trace = described(
      "{grid: 1, block: 32, body: [{loop: 128, body: [{load: 'a[i % 64 * 32 + lane]', from: acc}, int: "
      "1]}]}");
  return trace;
}

struct OnlySm : DispatchPolicy {
  std::optional<Choice> choose(std::span<const WaitingKernel> waiting, Cycle) override {
    return insists || waiting[0].room.of(7) != 0 ? std::optional(Choice{0, 7}) : std::nullopt;
  }
  bool insists = false;
};

}  // namespace

TEST_CASE("A cache's policy can keep lines out, and sees on whose behalf they are read") {
  std::set<uint32_t> instructions;
  const CachePolicyFactory bypass = changing([&](const CacheAccess& access, const CacheSet&, auto) {
    instructions.insert(access.requester->instruction);
    return CachePolicy::Decision{};
  });
  CHECK(replay(gpuWith(), twice()).traffic.l1LoadHits == 64 * 4);
  const MemoryTraffic pastL1 = replay(gpuWith(), twice(), {.l1Policy = bypass}).traffic;
  CHECK(pastL1.l1LoadHits == 0);
  CHECK(pastL1.dramReadBytes == 64 * 128);
  CHECK(replay(gpuWith(), twice(), {.l1Policy = bypass, .l2Policy = bypass}).traffic.dramReadBytes ==
        128 * 128);
  REQUIRE(instructions.size() == 1);
  CHECK(twice().program->instructions[*instructions.begin()].opcode.starts_with("LDG"));
}

TEST_CASE("A cache's policy can prefetch") {
  uint64_t next = 0;
  const CachePolicyFactory ahead =
      changing([&](const CacheAccess& access, const CacheSet&, CachePolicy::Decision usual) {
        next = access.line + 1;
        usual.prefetch = {&next, 1};
        return usual;
      });
  const auto usual = static_cast<double>(cyclesOf(gpuWith(), twice()));
  CHECK(static_cast<double>(cyclesOf(gpuWith(), twice(), {.l1Policy = ahead})) < 0.7 * usual);
  CHECK(static_cast<double>(cyclesOf(gpuWith(), twice(), {.l2Policy = ahead})) < 0.9 * usual);
}

TEST_CASE("A cache's policy chooses the victim, within the rules") {
  const auto choosing = [](uint32_t way) {
    return Options{.l1Policy = changing([way](const CacheAccess&, const CacheSet&, auto) {
                     return CachePolicy::Decision{way};
                   })};
  };
  const arch::Gpu oneSet = gpuWith({"l1.shares_carveout=false", "l1.bytes=4096", "l1.ways=32"});
  const traces::Trace cyclic = described(
      "{grid: 1, block: 32, body: [{loop: 400, body: [{load: 'a[i % 40 * 32 + lane]', from: acc}, int: "
      "1]}]}");
  const Options keeping{
      .l1Policy = changing([](const CacheAccess&, const CacheSet& set, CachePolicy::Decision usual) {
        return set.age(usual.way) >= static_cast<int32_t>(set.now) ? usual : CachePolicy::Decision{0};
      })};
  CHECK(replay(oneSet, cyclic).traffic.l1LoadHits == 0);
  CHECK(replay(oneSet, cyclic, keeping).traffic.l1LoadHits == 9 * 31 * 4);
  CHECK_THROWS_WITH(replay(gpuWith(), twice(), choosing(8)), containsText("chose way 8"));
}

TEST_CASE("A dispatch policy chooses the SM, within the rules") {
  const traces::Trace trace = described("{grid: 20, block: 1024, body: [int: 1]}");
  const auto options = [](bool insists) {
    return Options{.dispatchPolicy = [insists](const arch::Gpu&) {
      auto policy = std::make_unique<OnlySm>();
      policy->insists = insists;
      return policy;
    }};
  };
  CHECK(replay(gpuWith(), trace, options(false)).sms[7].blocks == 20);
  CHECK_THROWS_WITH(replay(gpuWith(), trace, options(true)), containsText("where there is no room"));
}
