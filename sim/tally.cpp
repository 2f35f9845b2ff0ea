#include <warpsim/sim/tally.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace warpsim::sim {
namespace {

uint64_t& at(StallCycles& stalls, Stall reason) { return stalls[static_cast<size_t>(reason)]; }

Stall throttleOf(const Op& op) {
  return op.unit == kMemoryUnit ? Stall::MemoryThrottle : Stall::MathPipeThrottle;
}

/// Moves the cycles in which a ready warp was only passed over from the waits for its unit to `not_selected`.
void countAsNotSelected(StallCycles& stalls, Stall throttle, uint64_t cycles) {
  cycles = std::min(cycles, at(stalls, throttle));
  at(stalls, throttle) -= cycles;
  at(stalls, Stall::NotSelected) += cycles;
}

void addUtilisation(const KernelPart& whole, double cycles, Result& result) {
  const arch::Gpu& gpu = whole.run.gpu;
  std::array<double, kUnits> busy{};
  constexpr auto kTensor = static_cast<Unit>(arch::Pipe::Tensor);
  for (const Op& op : whole.ops) {
    const bool group = op.work == traces::Work::GroupMma;
    busy[group ? kTensor : op.unit] +=
        static_cast<double>(op.executed) * (group ? whole.details[op.index].tensorCycles : op.interval);
  }
  const double capacity = cycles * gpu.chip.sms * gpu.timing.issue.schedulers;
  result.utilisation.issue =
      static_cast<double>(result.warpInstructions) * gpu.timing.issue.interval / capacity;
  result.utilisation.tensor = std::min(1.0, std::exchange(busy[kTensor], 0) / capacity);
  result.utilisation.arithmetic =
      std::min(1.0, *std::max_element(busy.begin(), busy.begin() + kMemoryUnit) / capacity);
}

}  // namespace

void tallyInstructions(KernelPart& whole, double cycles, Result& result) {
  const uint64_t issueInterval = whole.run.gpu.timing.issue.interval;
  at(result.stalls, Stall::Drain) = whole.drainWithoutInstructions;
  for (const Op& op : whole.ops) {
    const OpDetails& details = whole.details[op.index];
    InstructionProfile& profile = whole.profiles[op.index];
    StallCycles& stalls = profile.stalls;
    profile.executed = at(stalls, Stall::Selected) = op.executed;
    at(stalls, Stall::Wait) += (op.executed - profile.exits) * (op.stall - details.resolving - 1U);
    at(stalls, Stall::BranchResolving) = (op.executed - profile.exits) * details.resolving;
    at(stalls, details.dependence) += op.dependenceCycles;
    at(stalls, throttleOf(op)) = op.contentionCycles;
    countAsNotSelected(stalls, throttleOf(op),
                       std::exchange(at(stalls, Stall::NotSelected), 0) * issueInterval);
    result.warpInstructions += op.executed;
    for (size_t reason = 0; reason < stalls.size(); ++reason) result.stalls[reason] += stalls[reason];
  }
  const auto [all, forMemory] = whole.passedOver;
  countAsNotSelected(result.stalls, Stall::MemoryThrottle, forMemory * issueInterval);
  countAsNotSelected(result.stalls, Stall::MathPipeThrottle, (all - forMemory) * issueInterval);
  addUtilisation(whole, cycles, result);
  if (whole.run.profiled) result.instructions = std::move(whole.profiles);
}

}  // namespace warpsim::sim
