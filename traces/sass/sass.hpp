// Reads SASS, the machine code's text form, and works out which registers each instruction uses.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <warpsim/traces/program.hpp>

namespace warpsim::traces {

/// One instruction as nvdisasm or Nsight Compute prints it: "@!P0 LDG.E.64 R2, desc[UR4][R6.64] ;".
/// Sets the guard, opcode, operands and registers. Throws an Error if there is no opcode.
Instruction parseSass(std::string_view text);

/// For sources that list only each operand's first register, in operand order: adds the others of wide
/// operands and matrix fragments, as far as the opcode tells.
void widenRegisters(Instruction& instruction);

/// "R4", "UR4", "P0" or "UP0". Nothing for the constant registers and for any other text.
std::optional<Register> parseRegister(std::string_view name);

/// The operands of Instruction::operands, without the spaces around them.
std::vector<std::string_view> splitOperands(std::string_view operands);

/// The address that a branch goes to: its last operand, as in "BRA P0, 0x1a0". Nothing for a label or a
/// register.
std::optional<uint64_t> branchAddress(const Instruction& branch);

}  // namespace warpsim::traces
