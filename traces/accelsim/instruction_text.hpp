// The part of a line from the destination count to the width, and how it differs from our Instruction.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include <warpsim/traces/accelsim/tokens.hpp>
#include <warpsim/traces/program.hpp>

namespace warpsim::traces::accelsim {

/// How the addresses after the width are written.
enum class AddressMode : uint8_t { List, Stride, Deltas, BulkList, BulkDeltas };

inline bool isAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

inline bool isBulkCopy(std::string_view mnemonic) {
  return isAmong(mnemonic, {"UTMALDG", "UTMASTG", "UTMAPF", "UTMAREDG", "UBLKCP", "UBLKPF", "UBLKRED"});
}

/// Its addresses may lie in the window of shared or of local memory.
inline bool isGeneric(std::string_view mnemonic) { return isAmong(mnemonic, {"LD", "ST", "ATOM"}); }

struct ListedInstruction {
  Instruction instruction;  ///< With the first register of each operand.
  uint32_t width = 0;       ///< Bytes per lane, or 0 without an address.
};

ListedInstruction readInstruction(Tokens& tokens, uint32_t tracerVersion);

/// Adds the registers that the format leaves out: the rest of wide operands, and a guessed predicate.
void completeRegisters(Instruction& instruction);

/// "1 R2 LDG.E 1 R4": general registers only, the first of each operand, as many as Accel-Sim takes.
std::string listInstruction(const Instruction& instruction, std::string_view opcode);

}  // namespace warpsim::traces::accelsim
