#include <warpsim/sim/tally.hpp>

#include <algorithm>
#include <utility>

namespace warpsim::sim {
namespace {

uint64_t& at(StallCycles& stalls, Stall reason) { return stalls[static_cast<size_t>(reason)]; }

/// The issue loop knows how long each instruction waited once it was ready, and how often any warp was passed
/// over, but not where. Where the unit is never busy, all the wait is that; the rest is shared out by length
/// of wait.
void splitContention(LaunchState& launch) {
  const uint64_t issueInterval = launch.gpu.timing.issue.interval;
  const auto canThrottle = [&](const Op& op) {
    return op.unit == kMemoryUnit || op.interval > issueInterval;
  };
  uint64_t passedOver = launch.passedOver * issueInterval;
  uint64_t mixed = 0;
  for (const Op& op : launch.code.ops) {
    if (canThrottle(op)) {
      mixed += op.contentionCycles;
    } else {
      passedOver -= std::min(passedOver, op.contentionCycles);
    }
  }
  const double throttledShare =
      passedOver >= mixed ? 0 : 1 - static_cast<double>(passedOver) / static_cast<double>(mixed);
  for (const Op& op : launch.code.ops) {
    StallCycles& stalls = launch.profiles[op.index].stalls;
    const uint64_t throttled =
        canThrottle(op) ? static_cast<uint64_t>(throttledShare * static_cast<double>(op.contentionCycles))
                        : 0;
    at(stalls, op.unit == kMemoryUnit ? Stall::MemoryThrottle : Stall::MathPipeThrottle) += throttled;
    at(stalls, Stall::NotSelected) += op.contentionCycles - throttled;
  }
}

void addUtilisation(const LaunchState& launch, double cycles, Result& result) {
  std::array<double, kUnits> busy{};
  constexpr auto kTensor = static_cast<Unit>(arch::Pipe::Tensor);
  for (const Op& op : launch.code.ops) {
    const bool group = op.work == traces::Work::GroupMma;
    busy[group ? kTensor : op.unit] +=
        static_cast<double>(op.executed) * (group ? launch.code.details[op.index].number : op.interval);
  }
  const double capacity = cycles * launch.gpu.chip.sms * launch.gpu.timing.issue.schedulers;
  result.utilisation.issue =
      static_cast<double>(result.warpInstructions) * launch.gpu.timing.issue.interval / capacity;
  result.utilisation.tensor = std::min(1.0, std::exchange(busy[kTensor], 0) / capacity);
  result.utilisation.arithmetic =
      std::min(1.0, *std::max_element(busy.begin(), busy.begin() + kMemoryUnit) / capacity);
}

}  // namespace

void tallyInstructions(LaunchState& launch, double cycles, Result& result) {
  splitContention(launch);
  at(result.stalls, Stall::Drain) = launch.drainWithoutInstructions;
  for (const Op& op : launch.code.ops) {
    InstructionProfile& profile = launch.profiles[op.index];
    profile.executed = op.executed;
    at(profile.stalls, Stall::Selected) = op.executed;
    const uint16_t resolving = launch.code.details[op.index].resolving;
    at(profile.stalls, Stall::Wait) += (op.executed - profile.exits) * (op.stall - resolving - 1U);
    at(profile.stalls, Stall::BranchResolving) = (op.executed - profile.exits) * resolving;
    at(profile.stalls, launch.code.details[op.index].dependence) += op.dependenceCycles;
    result.warpInstructions += op.executed;
    for (size_t reason = 0; reason < result.stalls.size(); ++reason)
      result.stalls[reason] += profile.stalls[reason];
  }
  addUtilisation(launch, cycles, result);
}

}  // namespace warpsim::sim
