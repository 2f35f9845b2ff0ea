#include <warpsim/sim/decode/operand_text.hpp>

#include <algorithm>
#include <vector>

#include <warpsim/base/text.hpp>
#include <warpsim/sim/decode/tensor_core.hpp>
#include <warpsim/traces/sass/operand_widths.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace warpsim::sim {
namespace {

using traces::hasModifier;
using traces::Instruction;
using traces::Work;

std::optional<uint32_t> immediate(const std::vector<std::string_view>& operands, size_t index) {
  const auto number = index < operands.size() ? parseCount(operands[index]) : std::nullopt;
  return number ? std::optional(static_cast<uint32_t>(*number)) : std::nullopt;
}

void describeAccess(std::string_view opcode, OpDetails& details) {
  details.floating =
      opcode.find(".F") != std::string_view::npos || opcode.find(".BF") != std::string_view::npos;
  details.lanesTogether = hasModifier(opcode, "POPC") || hasModifier(opcode, "SPIN");
  details.narrowOrVolatile =
      opcode.starts_with("ST") &&
      (hasModifier(opcode, "STRONG") || hasModifier(opcode, "U8") || hasModifier(opcode, "S8") ||
       hasModifier(opcode, "U16") || hasModifier(opcode, "S16"));
  details.uniform = opcode.starts_with("S2UR");
  details.afterCopies = opcode.starts_with("ARRIVES");
  if (opcode.starts_with("LDSM") || opcode.starts_with("STSM"))
    details.matrices = opcode.ends_with(".4") ? 4 : opcode.ends_with(".2") ? 2 : 1;
}

/// Of "STL.64 [R1+0x58], R2".
void describeSpill(const Instruction& instruction, OpDetails& details) {
  const std::string_view mnemonic = traces::mnemonicOf(instruction.opcode);
  if ((mnemonic != "LDL" && mnemonic != "STL") || !instruction.guard.empty()) return;
  const std::string_view address =
      std::string_view(instruction.operands).substr(0, instruction.operands.rfind(']'));
  details.spillOffset = static_cast<uint32_t>(parseCount(address.substr(address.rfind('+') + 1)).value_or(0));
  details.spillBytes =
      static_cast<uint8_t>(sizeof(uint32_t) * traces::operandWidths(instruction.opcode).destination);
}

}  // namespace

void describeOperands(const Instruction& instruction, Work work, const arch::Timing& timing,
                      OpDetails& details) {
  const std::string_view opcode = instruction.opcode;
  const auto operands = traces::splitOperands(instruction.operands);
  switch (work) {
    case Work::Barrier:
      details.waits = !hasModifier(opcode, "ARV");
      details.barrierAndThreads =
          immediate(operands, 0).value_or(0) % 16 + 16 * immediate(operands, 1).value_or(0);
      details.valueInTrace = instruction.operands.find('R') != std::string::npos;
      break;
    case Work::Sleep:
      details.sleepNs = immediate(operands, 0).value_or(0);
      // The trace knows better where the sleep is guarded, or ends early with its mbarrier.
      details.valueInTrace =
          !immediate(operands, 0) || !instruction.guard.empty() || hasModifier(opcode, "SYNCS");
      break;
    case Work::DependenceWait:
    case Work::GroupWait:
      details.pendingGroups = immediate(operands, 1).value_or(0);
      break;
    case Work::SetRegisters:
      details.waits = !hasModifier(opcode, "DEALLOC");
      details.registers = immediate(operands, operands.size() - 1).value_or(0);
      break;
    case Work::Fence:
      details.waits = !hasModifier(opcode, "CTA") && !hasModifier(opcode, "SM");
      break;
    case Work::GroupMma:
      details.tensorCycles = wgmmaCycles(matrixProductOf(opcode),
                                         operands.size() < 2 || operands[1].starts_with("gdesc"), timing);
      details.commits = operands.empty() || operands.back().starts_with("gsb");
      break;
    default:
      describeAccess(opcode, details);
      describeSpill(instruction, details);
  }
}

std::optional<uint32_t> branchTarget(const traces::Program& program, const Op& op) {
  if (op.work != Work::Branch) return std::nullopt;
  const Instruction& branch = program.instructions[op.index];
  const auto address = traces::branchAddress(branch);
  if (!address) return std::nullopt;
  const uint64_t index = op.index + *address / kInstructionBytes - branch.pc / kInstructionBytes;
  return index < program.instructions.size() ? std::optional(static_cast<uint32_t>(index)) : std::nullopt;
}

std::optional<uint32_t> constantAddress(std::string_view operands) {
  const size_t at = operands.find("c[0x");
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = operands.substr(at + 2);
  const size_t bankEnd = rest.find("][");
  if (bankEnd == std::string_view::npos) return std::nullopt;
  const std::string_view index = rest.substr(bankEnd + 2, rest.find(']', bankEnd + 2) - bankEnd - 2);
  const uint64_t offset = parseCount(index.substr(index.find('+') + 1)).value_or(0);
  return static_cast<uint32_t>(parseCount(rest.substr(0, bankEnd)).value_or(0) << 16 | (offset & 0xffff));
}

}  // namespace warpsim::sim
