// Reads a miniature's replay as the whole launch: the waves left out are copies of its own steady state.
#pragma once

#include <array>
#include <span>

#include <warpsim/explain/miniature.hpp>

namespace warpsim::explain {

struct ModelOutcome {
  validation::CausePoints points;
  double achievedPct = 0;
  double activeCycles = 0;  ///< Of an SM that gets blocks.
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
  /// At the start and at the end of the steady waves.
  std::array<sim::SlotSums, 2> sumsAtMarks_;
  std::array<sim::Cycle, 2> cyclesAtMarks_{};
  size_t marksPassed_ = 0;
  sim::Cycle last_ = 0;
};

}  // namespace warpsim::explain
