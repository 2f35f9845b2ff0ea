#include <warpsim/sim/decode/register_banks.hpp>

#include <algorithm>
#include <array>
#include <bitset>

#include <warpsim/traces/sass/operand_widths.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace warpsim::sim {
namespace {

constexpr size_t kSourceSlots = 3;
constexpr std::array kWorksThatRead = {traces::Work::Fp32, traces::Work::Fp16, traces::Work::Fp64,
                                       traces::Work::Integer, traces::Work::IntegerMultiply};

/// By source slot, the registers that wait in the reuse cache. The compiler marks only those that will stay.
using Kept = std::array<std::bitset<traces::kFirstUniformRegister>, kSourceSlots>;

/// The register of "-|R4|.reuse".
std::optional<traces::Register> generalRegister(std::string_view operand) {
  operand.remove_prefix(std::min(operand.size(), operand.find_first_not_of("-|~")));
  const auto number = traces::parseRegister(operand.substr(0, operand.find_first_of(".|")));
  return number < traces::kFirstUniformRegister ? number : std::nullopt;
}

/// The registers that an instruction finds in the reuse cache.
std::vector<traces::Register> reusedBy(const traces::Instruction& instruction, Kept& kept) {
  auto operands = traces::splitOperands(instruction.operands);
  if (!operands.empty()) operands.erase(operands.begin());
  std::erase_if(operands, [](std::string_view operand) {
    return operand.starts_with('P') || operand.starts_with("!P");
  });
  const traces::OperandWidths widths = traces::operandWidths(instruction.opcode);
  std::vector<traces::Register> reused;
  for (size_t slot = 0; slot < std::min(kSourceSlots, operands.size()); ++slot) {
    const auto number = generalRegister(operands[slot]);
    if (!number) continue;
    for (uint32_t part = 0; kept[slot][*number] && part < widths.source(slot); ++part)
      reused.push_back(static_cast<traces::Register>(*number + part));
    kept[slot][*number] = operands[slot].find(".reuse") != std::string_view::npos;
  }
  return reused;
}

}  // namespace

void addRegisterReads(const traces::Program& program, uint32_t banks, Code& code) {
  banks = std::min(banks, kRegisterBanks);
  if (banks == 0) return;
  Kept kept;
  for (Op& op : code.ops) {
    // The others read theirs while the banks are idle, or over many cycles.
    if (std::ranges::count(kWorksThatRead, op.work) == 0) continue;
    const traces::Instruction& instruction = program.instructions[op.index];
    for (const traces::Register number : instruction.sources) {
      if (number < traces::kFirstUniformRegister) ++op.reads[0][number % banks];
    }
    op.reads[1] = op.reads[0];
    for (const traces::Register number : reusedBy(instruction, kept)) {
      uint8_t& reads = op.reads[1][number % banks];
      if (reads > 0) --reads;
    }
  }
}

}  // namespace warpsim::sim
