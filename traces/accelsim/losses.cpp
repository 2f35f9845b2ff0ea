#include <warpsim/traces/accelsim/losses.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <warpsim/base/quantities.hpp>
#include <warpsim/traces/accelsim/older_opcodes.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace warpsim::traces::accelsim {
namespace {

constexpr std::string_view kLostClusters =
    "The text has no clusters: each block is placed alone, and waits for no other at a cluster's barrier.";
constexpr std::string_view kLostSpins =
    "The text does not say what its spin waits waited for: they pass at once, so the time is too short.";
constexpr std::string_view kPossibleSpins =
    "The kernel reads global memory as a spin wait does. If it waits there, the text does not say for what, "
    "and the time can be far off.";
constexpr std::string_view kLostSizes =
    "The text has no sizes or addresses of bulk copies: they move nothing, so the time is too short.";

void addOnce(std::vector<std::string>& sentences, std::string_view sentence) {
  if (!sentence.empty() && std::ranges::count(sentences, sentence) == 0) sentences.emplace_back(sentence);
}

bool copiesInBulk(Work work) { return work == Work::BulkLoad || work == Work::BulkStore; }

/// A volatile or acquiring load, or a compare-and-swap, that other blocks can answer.
bool couldPoll(const Instruction& instruction, Work work) {
  const std::string& opcode = instruction.opcode;
  if (work == Work::Atomic) return hasModifier(opcode, "CAS") && mnemonicOf(opcode) != "ATOMS";
  return work == Work::Load && hasModifier(opcode, "STRONG") &&
         (hasModifier(opcode, "GPU") || hasModifier(opcode, "SYS"));
}

/// Whether it names a barrier other than 0, or only some of the block's threads.
bool isNamedBarrier(const Instruction& barrier) {
  return hasModifier(barrier.opcode, "ARV") ||
         std::ranges::any_of(splitOperands(barrier.operands), [](std::string_view operand) {
           return operand != "0x0" && operand.find('P') == std::string_view::npos;
         });
}

/// What no tracer version records of this instruction; empty for most.
std::string_view lossOf(const Instruction& instruction, Work work) {
  if (instruction.spin == SpinRole::Await) return kLostSpins;
  switch (work) {
    case Work::BarrierAwait:
      return "The text does not say what its mbarrier waits waited for: they pass at once, so the time is "
             "too "
             "short, and can be so by several times.";
    case Work::Barrier:
      return isNamedBarrier(instruction)
                 ? "The kernel uses named barriers, which the text cannot tell apart: "
                   "warps wait for the wrong ones, or for none."
                 : "";
    case Work::GroupWait:
      return "The text does not say how many wgmma groups a wait leaves running: each waits for all.";
    case Work::Sleep:
      return "The text does not say how long warps sleep: they wake at once.";
    case Work::SetRegisters:
      return "The text has no register counts of setmaxnreg: no warp waits for registers.";
    case Work::Texture:
      return "The text has no addresses of textures and surfaces: their accesses never miss.";
    default:
      return "";
  }
}

/// A program also holds code that this launch never reached.
std::vector<bool> executedInstructions(const Trace& trace) {
  std::vector<bool> executed(trace.program->instructions.size());
  for (size_t index = 0; index < trace.chunkCount; ++index) {
    const auto chunk = trace.readChunk(index);
    for (const Step& step : chunk->steps) {
      if (!step.endsLoop()) std::fill_n(executed.begin() + step.first, step.count, true);
    }
  }
  return executed;
}

void addReplacedOpcodes(const std::vector<const Instruction*>& instructions,
                        std::vector<std::string>& losses) {
  std::set<std::string_view> dropped;
  for (const Instruction* instruction : instructions) {
    if (describeOpcode(instruction->opcode).work == Work::GroupMma)
      addOnce(losses, "Each wgmma became one HMMA, which is far less work, so the time is too short.");
    if (olderOpcode(instruction->opcode) == "NOP" && instruction->opcode != "NOP")
      dropped.insert(mnemonicOf(instruction->opcode));
  }
  if (!dropped.empty())
    losses.push_back(fmt::format("These newer opcodes became NOP: {}.", fmt::join(dropped, ", ")));
}

/// The warp's last instruction. Its path must not be empty.
uint32_t lastInstruction(std::span<const Step> steps) {
  const auto last = std::find_if(steps.rbegin(), steps.rend(), [](Step step) { return !step.endsLoop(); });
  return last->first + last->count - 1;
}

}  // namespace

std::vector<std::string> lossesOfExport(const Trace& trace, bool olderOpcodes) {
  std::vector<const Instruction*> instructions;
  const std::vector<bool> executed = executedInstructions(trace);
  for (size_t index = 0; index < executed.size(); ++index) {
    if (executed[index]) instructions.push_back(&trace.program->instructions[index]);
  }
  std::vector<std::string> losses;
  for (const Instruction* instruction : instructions) {
    const Work work = describeOpcode(instruction->opcode).work;
    addOnce(losses, copiesInBulk(work) ? kLostSizes : lossOf(*instruction, work));
  }
  if (olderOpcodes) addReplacedOpcodes(instructions, losses);
  if (trace.shape.cluster.count() > 1) addOnce(losses, kLostClusters);
  if (trace.shape.cooperative)
    addOnce(losses, "The text does not say that the launch is cooperative: its blocks need not fit at once.");
  if (trace.shape.carveout)
    addOnce(losses, fmt::format("The text lacks the kernel's carve-out of {} bytes: the driver's is assumed.",
                                *trace.shape.carveout));
  return losses;
}

GapWatch::GapWatch(const LaunchInfo& info, const Trace& trace) : trace_(trace) {
  if (std::ranges::count(info.approximations, kLossOfAnyText) == 0) return;
  for (const Instruction& instruction : trace.program->instructions)
    works_.push_back(describeOpcode(instruction.opcode).work);
  chunksSeen_.resize(trace.chunkCount);
  trace_.readChunk = [this, read = trace.readChunk](size_t index) {
    auto chunk = read(index);
    const std::lock_guard lock(mutex_);
    if (!chunksSeen_[index]) inspect(*chunk);
    chunksSeen_[index] = true;
    return chunk;
  };
}

void GapWatch::inspect(const Chunk& chunk) {
  const uint32_t warps = trace_.shape.warpsPerBlock();
  for (size_t first = 0; first < chunk.warps.size(); first += warps) {
    uint32_t empty = 0;
    for (const WarpTrace& warp : std::span(chunk.warps).subspan(first, warps)) {
      if (warp.steps.size() == 0) {
        ++empty;
      } else if (works_[lastInstruction(warp.steps.of(chunk.steps))] != Work::Exit) {
        ++unfinishedWarps_;
      }
    }
    emptyBlocks_ += empty == warps ? 1 : 0;
    emptyWarps_ += empty % warps;
  }
  hasSizes_ = hasSizes_ || std::ranges::any_of(chunk.series, [](const Series& series) {
                return series.site == siteOf(series.site / kOperandKinds, Operand::Value);
              });
}

void GapWatch::report(std::vector<std::string>& notes) const {
  const uint64_t blocks = trace_.shape.grid.count();
  const std::string warps = counted(blocks * trace_.shape.warpsPerBlock(), "warp");
  const auto addGap = [&](uint64_t count, const std::string& whole, std::string_view gap) {
    if (count == 0) return;
    notes.push_back(fmt::format("The text {} {} of its {}. Every figure is that of the work that is there.",
                                gap, grouped(static_cast<double>(count)), whole));
  };
  addGap(emptyBlocks_, counted(blocks, "block"), "has no instructions for");
  addGap(emptyWarps_, warps + ", in blocks that it has", "has no instructions for");
  addGap(unfinishedWarps_, warps, "stops before the EXIT of");
  // An imported program holds only what was executed.
  for (size_t index = 0; index < works_.size(); ++index) {
    const Work work = works_[index];
    const Instruction& instruction = trace_.program->instructions[index];
    addOnce(notes, lossOf(instruction, work));
    if (couldPoll(instruction, work) && std::ranges::count(notes, kLostSpins) == 0)
      addOnce(notes, kPossibleSpins);
    if (copiesInBulk(work) && !hasSizes_) addOnce(notes, kLostSizes);
    if (work == Work::ClusterWait && trace_.shape.cluster.count() == 1) addOnce(notes, kLostClusters);
  }
}

}  // namespace warpsim::traces::accelsim
