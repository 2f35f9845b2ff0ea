// Scales the replay of a miniature (miniature.hpp) back up to the whole launch, by counting each wave that
// was left out as a copy of its steady state.
#pragma once

#include <array>
#include <span>

#include <warpsim/explain/miniature.hpp>

namespace warpsim::explain {

struct ModelOutcome {
  CausePoints points;
  double achievedPct = 0;
  double activeCycles = 0;  ///< The mean over the SMs that get blocks.
  double spanCycles = 0;
};

class SteadyLedger : public sim::SlotLedger {
 public:
  explicit SteadyLedger(const Miniature& model) : model_(model) {}

  void observe(std::span<const sim::Event> events) override;
  void end(sim::Cycle last) override { last_ = last; }

  ModelOutcome outcome() const;

 private:
  const Miniature& model_;
  /// The ledger's sums at the start and at the end of the steady waves.
  std::array<sim::SlotSums, 2> sumsAtMarks_;
  std::array<sim::Cycle, 2> cyclesAtMarks_{};
  size_t marksPassed_ = 0;
  sim::Cycle last_ = 0;
};

}  // namespace warpsim::explain
