#include <warpsim/explain/steady_ledger.hpp>

#include <algorithm>

namespace warpsim::explain {
namespace {

/// The waves after the first that are taken for the steady state.
constexpr uint64_t kSteadyWaves = 2;

}  // namespace

void SteadyLedger::observe(std::span<const sim::Event> events) {
  size_t from = 0;
  for (size_t i = 0; i < events.size() && marksPassed_ < cyclesAtMarks_.size(); ++i) {
    const uint64_t mark = model_.blocksPerWave * (1 + marksPassed_ * kSteadyWaves);
    if (events[i].kind != sim::EventKind::BlockAssigned || events[i].block != mark) continue;
    SlotLedger::observe(events.subspan(from, i - from));
    from = i;
    sumsAtMarks_[marksPassed_] = sumsAt(events[i].cycle);
    cyclesAtMarks_[marksPassed_++] = events[i].cycle;
  }
  SlotLedger::observe(events.subspan(from));
}

ModelOutcome SteadyLedger::outcome() const {
  const double copies = model_.wavesLeftOut / kSteadyWaves;
  const sim::SlotSums& before = sumsAtMarks_[0];
  const sim::SlotSums& after = sumsAtMarks_[1];
  const auto whole = [&](uint64_t sim::SlotSums::*sum) {
    return static_cast<double>(sums().*sum) + copies * static_cast<double>(after.*sum - before.*sum);
  };
  const double active = std::max(whole(&sim::SlotSums::activeCycles), 1.0);
  const double pointsPerSlotCycle = 100 / (active * model_.gpu.sm.maxWarps);
  ModelOutcome outcome{.achievedPct = whole(&sim::SlotSums::resident) * pointsPerSlotCycle,
                       .activeCycles = active / model_.gpu.chip.sms,
                       .spanCycles = static_cast<double>(last_) +
                                     copies * static_cast<double>(cyclesAtMarks_[1] - cyclesAtMarks_[0])};
  CausePoints steady = validation::slotCycles(after);
  steady.add(validation::slotCycles(before), -1);
  outcome.points.add(validation::slotCycles(sums()), pointsPerSlotCycle);
  outcome.points.add(steady, copies * pointsPerSlotCycle);
  return outcome;
}

}  // namespace warpsim::explain
