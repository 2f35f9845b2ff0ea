#include <warpsim/sim/policies/dispatch_policies.hpp>

#include <algorithm>

namespace warpsim::sim {
namespace {

std::optional<uint32_t> roomiestPlace(const WaitingKernel& kernel) {
  const ReportedRoom& room = kernel.room;
  if (room.most() == 0) return std::nullopt;
  // The GPC of the roomiest SM goes first if a cluster fits there, so that a small GPC gets its share.
  uint32_t sm = room.roomiestSm();
  if (room.inGpcOf(sm) < kernel.clusterBlocks) sm = room.roomiestSmInGpc(room.roomiestGpc());
  return room.inGpcOf(sm) >= kernel.clusterBlocks ? std::optional(sm) : std::nullopt;
}

class LeftoverPolicy final : public DispatchPolicy {
 public:
  std::optional<Choice> choose(std::span<const WaitingKernel> waiting, Cycle) override {
    if (const auto sm = roomiestPlace(waiting.front())) return Choice{0, *sm};
    if (waiting.size() == 1) return std::nullopt;
    std::vector<bool> claimed = waiting.front().mayUse;
    for (size_t place = 1; place < waiting.size() && std::ranges::count(claimed, false) != 0; ++place) {
      const WaitingKernel& kernel = waiting[place];
      std::optional<uint32_t> best;
      for (uint32_t sm = 0; sm < claimed.size(); ++sm) {
        const bool fits = !claimed[sm] && kernel.room.inGpcOf(sm) >= kernel.clusterBlocks;
        if (fits && kernel.room.of(sm) > (best ? kernel.room.of(*best) : 0)) best = sm;
        claimed[sm] = claimed[sm] || kernel.mayUse[sm];
      }
      if (best) return Choice{place, *best};
    }
    return std::nullopt;
  }
};

}  // namespace

std::unique_ptr<DispatchPolicy> makeLeftoverPolicy(const arch::Gpu&) {
  return std::make_unique<LeftoverPolicy>();
}

}  // namespace warpsim::sim
