// What the model reads from an instruction's modifiers and operands.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <warpsim/sim/decode/code.hpp>

namespace warpsim::sim {

void describeOperands(const traces::Instruction& instruction, traces::Work work, const arch::Timing& timing,
                      OpDetails& details);

/// Bank x 65536 + offset, of an operand such as "c[0x0][0x210]" or "c[0x3][R2+0x10]".
std::optional<uint32_t> constantAddress(std::string_view operands);

/// The index of the instruction that a branch names, if it names one.
std::optional<uint32_t> branchTarget(const traces::Program& program, const Op& op);

}  // namespace warpsim::sim
