#include <warpsim/sim/decode/stall_counts.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <tuple>
#include <vector>

#include <warpsim/arch/compiler_timing.hpp>
#include <warpsim/sim/cycle.hpp>
#include <warpsim/sim/decode/operand_text.hpp>
#include <warpsim/sim/decode/pipes.hpp>

namespace warpsim::sim {
namespace {

using traces::Work;

constexpr uint32_t kNoProducer = ~0U;
/// The most that the compiler adds to a latency, as for a predicate on its way to a branch.
constexpr Cycle kLongestForwarding = 9;
/// How many instructions after a branch's target are searched for consumers.
constexpr uint32_t kTargetReach = 64;

/// An instruction's figures on the GPU that it was compiled for, and on the one that runs it.
struct Schedule {
  Cycle issue = 0;    ///< In a straight run from the program's start.
  Cycle latency = 0;  ///< 0 if a dependence barrier guards its result.
  Cycle interval = 1;
};

bool hasFixedLatency(const Op& op) {
  constexpr std::array kWorks = {Work::Fp32,    Work::Fp16,  Work::Fp64, Work::Integer, Work::IntegerMultiply,
                                 Work::Uniform, Work::Tensor};
  return op.write == kNeverAwaited && std::ranges::count(kWorks, op.work) != 0;
}

class Retimer {
 public:
  Retimer(const traces::Program& program, const arch::Timing& compiledFor, Code& code)
      : program_(program), ops_(code.ops), compiled_(ops_.size() + 1), actual_(ops_.size() + 1) {
    for (const Op& op : ops_) {
      compiled_[op.index + 1].issue = compiled_[op.index].issue + op.stall;
      const auto use = pipeUseOf(op.work, program.instructions[op.index].opcode, compiledFor);
      if (!use) continue;
      compiled_[op.index].interval = use->interval - use->freeze;
      actual_[op.index].interval = op.interval - op.freeze;
      if (op.work != Work::Branch && !hasFixedLatency(op)) continue;
      // A wide multiply's second turn is added to its stall count elsewhere.
      compiled_[op.index].latency = use->latency - use->freeze;
      actual_[op.index].latency = op.latency - op.freeze;
    }
  }

  void retime() {
    forEachInstruction([&](uint32_t index) { placeAfterProducers(index); });
    for (Op& op : ops_) setStall(op, actual_[op.index + 1].issue - actual_[op.index].issue);
    forEachInstruction([&](uint32_t index) {
      if (const auto target = index < ops_.size() ? branchTarget(program_, ops_[index]) : std::nullopt)
        coverTarget(ops_[index], *target);
    });
  }

 private:
  static void setStall(Op& op, Cycle cycles) {
    constexpr Cycle kLongest = std::numeric_limits<uint16_t>::max() / 2;
    op.stall = static_cast<uint16_t>(std::clamp<Cycle>(cycles, 1, kLongest));
  }

  /// In program order, and once more for the end. `producers_` is as it stands before each.
  template <class Visit>
  void forEachInstruction(Visit visit) {
    producers_.assign(traces::kRegisterCount, kNoProducer);
    for (const Op& op : ops_) {
      visit(op.index);
      for (const traces::Register written : program_.instructions[op.index].destinations)
        producers_[written] = hasFixedLatency(op) ? op.index : kNoProducer;
    }
    visit(static_cast<uint32_t>(ops_.size()));
  }

  Cycle changeOf(uint32_t producer) const { return actual_[producer].latency - compiled_[producer].latency; }

  /// The stall before an instruction either waits for one producer, or has another reason and stays.
  void placeAfterProducers(uint32_t index) {
    if (index == 0) return;
    const uint32_t before = index - 1;
    uint32_t awaited = kNoProducer;
    Cycle leastSlack = kLongestForwarding + 1;
    Cycle earliest = 0;
    for (const traces::Register read : sourcesOf(index)) {
      const uint32_t producer = producers_[read];
      if (producer == kNoProducer) continue;
      const Cycle distance = compiled_[index].issue - compiled_[producer].issue;
      const Cycle slack = distance - compiled_[producer].latency;
      earliest = std::max(earliest, actual_[producer].issue +
                                        std::min(distance, compiled_[producer].latency) + changeOf(producer));
      if (slack < leastSlack) std::tie(awaited, leastSlack) = std::pair(producer, slack);
    }
    Cycle stall = compiled_[index].issue - compiled_[before].issue;
    const Cycle interval = compiled_[before].interval;
    if (ops_[before].work == Work::Branch) {
      stall += changeOf(before);
    } else if (awaited != kNoProducer && (stall > interval || leastSlack <= 0)) {
      earliest = std::max(earliest, actual_[awaited].issue + actual_[awaited].latency + leastSlack);
      stall = 1;
    } else if (stall <= interval) {
      stall = std::min(stall, actual_[before].interval);
    }
    actual_[index].issue = std::max(actual_[before].issue + std::max<Cycle>(1, stall), earliest);
  }

  /// A taken branch skips the stalls that would cover a longer latency, so it has to wait in their place.
  void coverTarget(Op& branch, uint32_t target) {
    std::vector<uint32_t> pending = producers_;
    const auto end = static_cast<uint32_t>(std::min<size_t>(ops_.size(), target + kTargetReach));
    for (uint32_t index = target; index < end; ++index) {
      for (const traces::Register read : sourcesOf(index)) {
        const uint32_t producer = pending[read];
        if (producer == kNoProducer || changeOf(producer) <= 0) continue;
        const auto distanceIn = [&](const std::vector<Schedule>& times) {
          return times[branch.index].issue - times[producer].issue + times[index].issue - times[target].issue;
        };
        const Cycle compiledStall = compiled_[branch.index + 1].issue - compiled_[branch.index].issue;
        const Cycle needed = std::min(distanceIn(compiled_) + compiledStall, compiled_[producer].latency);
        setStall(branch, std::max<Cycle>(branch.stall, needed + changeOf(producer) - distanceIn(actual_)));
      }
      for (const traces::Register written : program_.instructions[index].destinations)
        pending[written] = kNoProducer;
      if (index == branch.index) break;
    }
  }

  const std::vector<traces::Register>& sourcesOf(uint32_t index) const {
    static const std::vector<traces::Register> kNone;
    return index < ops_.size() ? program_.instructions[index].sources : kNone;
  }

  const traces::Program& program_;
  std::vector<Op>& ops_;
  std::vector<Schedule> compiled_;  ///< By instruction, and one for the end.
  std::vector<Schedule> actual_;
  std::vector<uint32_t> producers_;  ///< By register, the latest fixed-latency instruction to write it.
};

}  // namespace

void retimeStallCounts(const traces::Program& program, const arch::Gpu& gpu, Code& code) {
  if (const auto compiledFor = arch::timingCompiledFor(program.architecture, gpu))
    Retimer(program, *compiledFor, code).retime();
}

}  // namespace warpsim::sim
