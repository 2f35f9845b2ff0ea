// A replay without instructions: the work distributor and the SMs' slots, for warps of given lifetimes.
#include <algorithm>
#include <optional>

#include <warpsim/sim/device_setup.hpp>
#include <warpsim/sim/event_log.hpp>
#include <warpsim/sim/policies/dispatch_policies.hpp>

namespace warpsim::sim {

Result replayLifetimes(const arch::Gpu& gpu, const Shape& shape,
                       const std::function<Lifetime(uint64_t block, uint32_t warp)>& lifetimeOf,
                       const std::vector<Observer*>& observers) {
  const BlockNeeds needs(gpu, shape);
  const Cycle latency = gpu.timing.dispatch.latency;
  WorkDistributor distributor(gpu, makeLeftoverPolicy(gpu));
  distributor.add(0, {&needs, shape.grid.count(), static_cast<uint32_t>(shape.cluster.count())}, -latency);
  EventLog log;
  log.watch(0, observers);
  for (Observer* observer : observers) observer->begin(gpu, shape, needs.capacity);

  std::vector<RoomNotice> notices;
  std::vector<Event> events;
  std::vector<WarpSlots> sms;
  sms.reserve(gpu.chip.sms);
  for (uint32_t sm = 0; sm < gpu.chip.sms; ++sm) {
    sms.emplace_back(
        gpu, slotCountsOf(needs.capacity), sm,
        WarpSlots::Listeners{&distributor.freedWarpsOf(sm), &notices, log.isWatched() ? &events : nullptr});
  }

  std::vector<BlockAssignment> assignments;
  for (Cycle end = 0; distributor.endOf(0) == kNever;) {
    for (WarpSlots& sm : sms) sm.settleBefore(end);
    for (const RoomNotice& notice : notices) distributor.hear(notice);
    notices.clear();
    assignments.clear();
    distributor.dispatchBefore(end, assignments);
    log.take(events);
    log.add(assignments);
    log.publish();
    for (const BlockAssignment& assignment : assignments) {
      WarpSlots& sm = sms[assignment.sm];
      const Placement placement = sm.admit(assignment, needs.warps);
      for (uint32_t warp = 0; warp < needs.warps; ++warp) {
        const Lifetime lifetime = lifetimeOf(assignment.block, warp);
        const Cycle exited = placement.warps[warp].start + std::max<Cycle>(0, lifetime.running);
        sm.bookExit(placement.warps[warp].slot, exited);
        sm.bookRetirement(placement.warps[warp].slot, exited + std::max<Cycle>(0, lifetime.draining));
      }
    }
    Cycle next = distributor.nextEvent();
    for (const WarpSlots& sm : sms) next = std::min(next, sm.nextChange());
    end = std::max(end, next) + latency;
  }
  log.end(0);

  Result result = resultOfSpan(gpu, needs.capacity, 0, distributor.endOf(0));
  for (uint32_t sm = 0; sm < gpu.chip.sms; ++sm) result.sms[sm] = sms[sm].takeResidency(0);
  return result;
}

}  // namespace warpsim::sim
