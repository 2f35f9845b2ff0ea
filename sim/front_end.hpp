#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include <warpsim/sim/code.hpp>
#include <warpsim/sim/cycle.hpp>

namespace warpsim::sim {

/// When the lines of code and of constants first reach the chip.
class CodeOnChip {
 public:
  CodeOnChip(const arch::Fetch& fetch, const Code& code, Cycle dramTrip);

  Cycle instructionLine(uint32_t line, Cycle asked);
  Cycle constantLine(uint32_t line, Cycle asked);

 private:
  Cycle bring(Cycle& arrival, Cycle asked) const;

  Cycle dramTrip_;
  std::vector<Cycle> instructionLines_;
  std::vector<uint32_t> pageOfConstantLine_;
  std::vector<Cycle> constantPages_;
};

/// One SM's instruction and constant caches, cold at a launch's start.
class FrontEnd {
 public:
  FrontEnd(const arch::Fetch& fetch, const Code& code, CodeOnChip& chip);

  /// Whether it and its constants are surely at hand, so that nothing here need be asked.
  bool isWarm(const Op& op) const { return warm_[op.index] != 0; }
  bool arrivedBy(const Op& op, Cycle cycle) const;
  void markWarm(const Op& op) { warm_[op.index] = 1; }

  /// When an instruction that is wanted at `cycle` is there.
  Cycle instructionReady(const Op& op, Cycle cycle);
  Cycle constantReady(const Op& op, Cycle cycle);

 private:
  /// Unless the line is there or on its way.
  void request(uint32_t line, Cycle cycle, Cycle latency);

  const arch::Fetch& fetch_;
  const Code& code_;
  CodeOnChip& chip_;
  uint32_t opsPerLine_;
  std::vector<uint8_t> warm_;
  std::vector<Cycle> instructionLines_;  ///< When each arrives; kNever if it is not in the cache.
  std::vector<Cycle> constantLines_;
  std::deque<uint32_t> cachedLines_;  ///< Oldest first.
};

}  // namespace warpsim::sim
