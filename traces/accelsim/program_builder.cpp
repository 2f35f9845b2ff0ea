#include <warpsim/traces/accelsim/program_builder.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <warpsim/traces/accelsim/instruction_text.hpp>
#include <warpsim/traces/sass/opcodes.hpp>

namespace warpsim::traces::accelsim {
namespace {

constexpr size_t kMaxSlots = 1 << 18;  // A PC further out gets the next free index.
constexpr size_t kMaxInstructions = 1 << 20;

uint32_t groupWordsOf(uint32_t architecture) {
  if (architecture >= 70) return 0;
  return architecture >= 50 ? 4 : 8;
}

void describeAccess(KnownLine& known, std::string_view opcode, uint32_t width) {
  const std::string_view mnemonic = mnemonicOf(opcode);
  // The tracer takes the width from a modifier that is a number, or U and a number.
  known.bytes = hasModifier(opcode, "S8") ? 1 : hasModifier(opcode, "S16") ? 2 : width;
  if (isAmong(mnemonic, {"LDSM", "STSM"})) known.bytes = 16;  // A matrix's row.
  known.tail = Tail::Addresses;
  if (isBulkCopy(mnemonic)) known.tail = Tail::BulkCopy;
  if (isGeneric(mnemonic)) known.tail = Tail::GenericAddresses;
  if (isAmong(mnemonic, {"LDL", "STL"})) known.space = Space::Local;
  if (isAmong(mnemonic, {"LDS", "STS", "LDSM", "STSM", "ATOMS", "SYNCS", "ARRIVES", "STAS", "REDAS"})) {
    known.space = Space::Shared;
  }
}

}  // namespace

ProgramBuilder::ProgramBuilder(const Header& header)
    : tracerVersion_(header.tracerVersion), groupWords_(groupWordsOf(header.architecture)) {
  program_.architecture = header.architecture;
  if (header.hasLineNumbers) program_.files = {"source"};  // The trace does not name the file.
}

const KnownLine& ProgramBuilder::identifyElsewhere(uint32_t pc, uint32_t sourceLine, Tokens& tokens) {
  if (!lines_.empty() && skips(lines_[latest_].follower, pc, tokens))
    return lines_[latest_ = lines_[latest_].follower];
  const std::optional<uint32_t> index = indexByText(pc, sourceLine, tokens);
  if (!index) return marker_;
  lines_[latest_].follower = *index;
  return lines_[latest_ = *index];
}

std::optional<uint32_t> ProgramBuilder::indexByText(uint32_t pc, uint32_t sourceLine, Tokens& tokens) {
  const std::string_view rest = tokens.rest();
  auto [instruction, width] = readInstruction(tokens, tracerVersion_);
  if (instruction.opcode.starts_with("REPLAY_")) return std::nullopt;
  const std::string_view text = trimmed(rest.substr(0, rest.size() - tokens.rest().size()));

  // An export does not know the width of an access without lanes, so the width is no part of the identity.
  const std::string_view withoutWidth = text.substr(0, text.find_last_of(" \t"));
  const auto [entry, isNew] = indices_.try_emplace(fmt::format("{} {} {}", pc, withoutWidth, width > 0));
  if (isNew) entry->second = claimIndex(pc);
  const uint32_t index = entry->second;
  lines_[index] = {.text = std::string(text), .pc = pc, .index = index, .follower = lines_[index].follower};
  if (width > 0) describeAccess(lines_[index], instruction.opcode, width);
  if (!isNew) return index;

  instruction.pc = pc;
  instruction.line = sourceLine;
  if (mnemonicOf(instruction.opcode) == "DEPBAR" && width == 0 && !tokens.done()) {
    instruction.operands = fmt::format("SB0, {:#x}", tokens.difference("an immediate"));
  }
  completeRegisters(instruction);
  program_.instructions[index] = std::move(instruction);
  return index;
}

uint32_t ProgramBuilder::claimIndex(uint32_t pc) {
  size_t index = slotOf(pc);
  if (index >= kMaxSlots || (index < lines_.size() && !lines_[index].text.empty())) index = lines_.size();
  if (index >= kMaxInstructions) fail("the kernel has over {} distinct instructions", kMaxInstructions);
  if (index >= lines_.size()) {
    lines_.resize(index + 1);
    program_.instructions.resize(index + 1);
  }
  return static_cast<uint32_t>(index);
}

std::shared_ptr<const Program> ProgramBuilder::finish() {
  uint32_t nextPc = 0;
  for (Instruction& instruction : program_.instructions) {
    if (instruction.opcode.empty()) instruction = {.pc = nextPc, .opcode = "NOP"};  // No warp ran it.
    nextPc = instruction.pc + (groupWords_ == 0 ? 16 : 8);
  }
  return std::make_shared<const Program>(std::move(program_));
}

}  // namespace warpsim::traces::accelsim
