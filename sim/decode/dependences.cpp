#include <warpsim/sim/decode/dependences.hpp>

#include <algorithm>
#include <map>

#include <warpsim/base/text.hpp>
#include <warpsim/sim/decode/operand_text.hpp>
#include <warpsim/sim/decode/stall_counts.hpp>

namespace warpsim::sim {
namespace {

using traces::ControlBits;
using traces::Instruction;
using traces::Work;

void setWaits(const std::vector<Mark>& marks, Op& op, OpDetails& details) {
  const auto inlined = static_cast<ptrdiff_t>(std::min(marks.size(), op.waits.size()));
  std::copy_n(marks.begin(), inlined, op.waits.begin());
  details.moreWaits.assign(marks.begin() + inlined, marks.end());
  op.hasMoreWaits = !details.moreWaits.empty();
}

Mark markOfBarrier(uint32_t barrier) {
  return barrier < ControlBits::kBarriers ? static_cast<Mark>(kFirstMark + barrier) : kNeverAwaited;
}

/// The barrier of "SB0, 0x1".
uint32_t awaitedBarrier(const Instruction& instruction) {
  const size_t at = instruction.operands.find("SB");
  return at == std::string::npos
             ? 0
             : static_cast<uint32_t>(parseCount(instruction.operands.substr(at + 2, 1)).value_or(0));
}

void fromControlBits(const traces::Program& program, Code& code) {
  code.marks = kFirstMark + ControlBits::kBarriers;
  uint32_t groupBarriers = 0;
  for (const Op& op : code.ops) {
    if (op.work == Work::AsyncCommit || op.work == Work::BulkCommit)
      groupBarriers |= 1U << program.instructions[op.index].control->writeBarrier |
                       1U << program.instructions[op.index].control->readBarrier;
  }
  for (Op& op : code.ops) {
    const Instruction& instruction = program.instructions[op.index];
    const ControlBits& control = *instruction.control;
    op.stall = std::max<uint16_t>(1, control.stall);
    op.yields = control.yield;
    op.write = markOfBarrier(control.writeBarrier);
    op.read = markOfBarrier(control.readBarrier);
    uint32_t mask = control.waitMask;
    if (const uint32_t barrier = awaitedBarrier(instruction);
        op.work == Work::DependenceWait && (groupBarriers >> barrier & 1) == 0) {
      // Only groups of copies are followed one by one; a count of other pending results becomes a wait for
      // all.
      mask |= 1U << barrier;
      code.details[op.index].waits = false;
    }
    std::vector<Mark> waits;
    for (uint32_t barrier = 0; barrier < ControlBits::kBarriers; ++barrier) {
      if ((mask >> barrier & 1) != 0) waits.push_back(markOfBarrier(barrier));
    }
    setWaits(waits, op, code.details[op.index]);
    op.plain = op.plain && op.read == kNeverAwaited;
  }
}

void fromRegisters(const traces::Program& program, const arch::Gpu& gpu, Code& code) {
  std::vector<Mark> markOf(traces::kRegisterCount, kAlwaysReady);
  for (const Instruction& instruction : program.instructions) {
    for (const traces::Register number : instruction.destinations) {
      if (markOf[number] == kAlwaysReady) markOf[number] = static_cast<Mark>(code.marks++);
    }
  }
  const auto marksOf = [&](const std::vector<traces::Register>& registers) {
    std::vector<Mark> marks;
    for (const traces::Register number : registers) {
      if (markOf[number] != kAlwaysReady && std::ranges::count(marks, markOf[number]) == 0)
        marks.push_back(markOf[number]);
    }
    return marks;
  };
  for (Op& op : code.ops) {
    // A wgmma's registers are guarded by the waits for its group.
    if (op.work == Work::GroupMma) continue;
    const Instruction& instruction = program.instructions[op.index];
    OpDetails& details = code.details[op.index];
    if (op.work == Work::Branch || op.work == Work::Exit)
      op.stall = static_cast<uint16_t>(gpu.timing.pipes[arch::Pipe::Branch].latency);
    setWaits(marksOf(instruction.sources), op, details);
    details.moreWrites = marksOf(instruction.destinations);
    if (details.moreWrites.empty()) continue;
    op.write = details.moreWrites.back();
    details.moreWrites.pop_back();
    op.hasMoreWrites = !details.moreWrites.empty();
    op.plain = op.plain && !op.hasMoreWrites;
  }
}

Stall stallOnResultOf(const Op& op, const Instruction& instruction) {
  switch (op.work) {
    case Work::Load:
    case Work::Store:
    case Work::Atomic:
    case Work::Reduction: {
      const std::string_view mnemonic = traces::mnemonicOf(instruction.opcode);
      return mnemonic.ends_with('S') || mnemonic.ends_with("SM") ? Stall::ShortScoreboard
                                                                 : Stall::LongScoreboard;
    }
    case Work::Texture:
    case Work::AsyncCopy:
    case Work::AsyncCommit:
    case Work::BulkCommit:
    case Work::BarrierAwait:
      return Stall::LongScoreboard;
    case Work::Special:
    case Work::Conversion:
    case Work::Constant:
    case Work::Shuffle:
    case Work::SpecialRegister:
      return Stall::ShortScoreboard;
    default:
      return instruction.control && instruction.control->writeBarrier != ControlBits::kNoBarrier
                 ? Stall::ShortScoreboard
                 : Stall::Wait;
  }
}

/// A warp waits for a branch, taken or not, and longer where its lanes may have to be regrouped.
uint32_t cyclesToResolve(const Op& op, std::string_view mnemonic, const arch::Issue& issue) {
  if (op.work == Work::Exit || mnemonic == "BSYNC")
    return static_cast<uint32_t>(issue.reconvergence * issue.branchLatency);
  if (mnemonic == "RET") return issue.branchLatency + issue.returnLatency;
  return op.work == Work::Branch && mnemonic != "BSSY" && mnemonic != "BMOV" ? issue.branchLatency : 0;
}

/// A wait is put down to the slowest kind of instruction that last set one of its marks, in program order. In
/// the second round the start of a loop also sees what its end left.
void nameStalls(const traces::Program& program, Code& code) {
  static_assert(Stall::Wait < Stall::ShortScoreboard && Stall::ShortScoreboard < Stall::LongScoreboard);
  std::vector<Stall> pending(code.marks, Stall::Wait);
  std::map<uint32_t, std::vector<Stall>> atLoopStart;
  for (int round = 0; round < 2; ++round) {
    // Where branches have no targets, the whole program stands for the loop.
    if (!atLoopStart.empty()) std::ranges::fill(pending, Stall::Wait);
    for (const Op& op : code.ops) {
      if (const auto loop = atLoopStart.find(op.index); loop != atLoopStart.end()) {
        for (size_t mark = 0; mark < pending.size(); ++mark)
          pending[mark] = std::max(pending[mark], loop->second[mark]);
      }
      OpDetails& details = code.details[op.index];
      for (const Mark mark : op.waits) details.dependence = std::max(details.dependence, pending[mark]);
      for (const Mark mark : details.moreWaits)
        details.dependence = std::max(details.dependence, pending[mark]);
      const Stall own = stallOnResultOf(op, program.instructions[op.index]);
      pending[op.write] = pending[op.read] = own;
      for (const Mark mark : details.moreWrites) pending[mark] = own;
      if (const auto target = branchTarget(program, op); target && *target <= op.index)
        atLoopStart[*target] = pending;
    }
  }
}

}  // namespace

void addDependences(const traces::Program& program, const arch::Gpu& gpu, bool useControlBits, Code& code) {
  if (useControlBits && std::ranges::all_of(program.instructions,
                                            [](const Instruction& one) { return one.control.has_value(); })) {
    fromControlBits(program, code);
    retimeStallCounts(program, gpu, code);
  } else {
    fromRegisters(program, gpu, code);
  }
  nameStalls(program, code);
  for (Op& op : code.ops) {
    op.stall += op.freeze;
    constexpr uint32_t kLongest = 1000;
    const std::string_view mnemonic = traces::mnemonicOf(program.instructions[op.index].opcode);
    code.details[op.index].resolving =
        static_cast<uint16_t>(std::min(kLongest, cyclesToResolve(op, mnemonic, gpu.timing.issue)));
    op.stall += code.details[op.index].resolving;
  }
}

}  // namespace warpsim::sim
