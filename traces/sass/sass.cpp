#include <warpsim/traces/sass/sass.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include <warpsim/base/error.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/traces/sass/operand_widths.hpp>

namespace warpsim::traces {
namespace {

constexpr Register kPredicates = 7;

/// Without its semicolon, and the braces around instructions that issue together.
std::string_view withoutFrame(std::string_view text) {
  constexpr std::string_view kFrame = " \t\r\n{}";
  text = text.substr(0, text.find(';'));
  text.remove_prefix(std::min(text.find_first_not_of(kFrame), text.size()));
  return text.substr(0, text.find_last_not_of(kFrame) + 1);
}

std::string_view takeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n"));
  text = trimBlanks(text.substr(word.size()));
  return word;
}

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool isPredicate(std::string_view operand) {
  return isOneOf(operand, {"PT", "UPT"}) || parseRegister(operand).value_or(0) >= kFirstPredicate;
}

bool isDataRegister(std::string_view operand) {
  const std::string_view name = mnemonicOf(operand);
  return isOneOf(name, {"RZ", "URZ"}) || parseRegister(name).value_or(kFirstPredicate) < kFirstPredicate;
}

bool writesNothing(std::string_view opcode) {
  const std::string_view mnemonic = mnemonicOf(opcode);
  const Work work = describeOpcode(opcode).work;
  return (work == Work::Branch && mnemonic != "BMOV") || work == Work::Exit || work == Work::Sleep ||
         work == Work::Barrier || isOneOf(mnemonic, {"R2B", "SETCTAID", "SETLMEMBASE", "USETSHMSZ"});
}

/// Results come first: predicates, a register, and then the predicates of a carry.
size_t countDestinations(std::string_view opcode, const std::vector<std::string_view>& operands) {
  const std::string_view mnemonic = mnemonicOf(opcode);
  if (operands.empty() || writesNothing(opcode)) return 0;
  if (isOneOf(mnemonic, {"R2P", "UR2UP"})) return 1;
  if (isOneOf(mnemonic, {"VOTE", "VOTEU"})) return operands.size() - 1;
  size_t count = 0;
  const auto take = [&](auto wanted, size_t most) {
    for (; most > 0 && count < operands.size() && wanted(operands[count]); --most) ++count;
  };
  take(isPredicate, 2);
  if (mnemonic.find("SETP") != std::string_view::npos || mnemonic == "FCHK") return count;
  const bool startsWithRegister = count == 0;
  take(isDataRegister, isOneOf(mnemonic, {"TEX", "TLD", "TLD4", "TXD"}) ? 2 : 1);
  if (startsWithRegister && count == 1) take(isPredicate, 2);
  return count;
}

void addRegisters(std::vector<Register>& list, Register first, uint32_t width) {
  const Register end = first < kFirstUniformRegister ? kFirstUniformRegister - 1 : kFirstPredicate;
  const uint32_t count = first < kFirstPredicate ? std::min<uint32_t>(width, std::max(end - first, 1)) : 1;
  for (Register each = first; each < first + count; ++each) {
    if (std::ranges::find(list, each) == list.end()) list.push_back(each);
  }
}

/// The registers that a token stands for, from what is written around it: "R2.64", "desc[UR4]".
uint32_t writtenWidth(std::string_view before, std::string_view after, uint32_t otherwise) {
  if (before.ends_with("gdesc[")) return 4;
  if (before.ends_with("desc[") || after.starts_with(".64")) return 2;
  return after.starts_with(".U32") ? 1 : otherwise;
}

void addOperand(std::vector<Register>& list, std::string_view operand, uint32_t width) {
  if (operand == "PR" || operand == "UPR") {
    const Register first = operand == "PR" ? kFirstPredicate : kFirstUniformPredicate;
    for (Register each = 0; each < kPredicates; ++each) addRegisters(list, first + each, 1);
  }
  operand = operand.substr(0, operand.find_first_of("`("));  // Labels and symbols follow.
  for (size_t begin = 0, end = 0; begin < operand.size(); begin = end + 1) {
    end = begin;
    while (end < operand.size() &&
           (std::isalnum(static_cast<unsigned char>(operand[end])) || operand[end] == '_'))
      ++end;
    if (const auto first = parseRegister(operand.substr(begin, end - begin))) {
      addRegisters(list, *first, writtenWidth(operand.substr(0, begin), operand.substr(end), width));
    }
  }
}

void listRegisters(Instruction& instruction) {
  const std::vector<std::string_view> operands = splitOperands(instruction.operands);
  const size_t destinations = countDestinations(instruction.opcode, operands);
  const OperandWidths widths = operandWidths(instruction.opcode);
  for (size_t i = 0; i < destinations; ++i)
    addOperand(instruction.destinations, operands[i], widths.destination);
  size_t position = 0;
  for (size_t i = destinations; i < operands.size(); ++i) {
    const std::string_view operand = operands[i];
    uint32_t width = widths.source(position++);
    if (operand.find('[') != std::string_view::npos) {
      const bool isShared = mnemonicOf(instruction.opcode) == "LDGSTS" && i == 0;
      width = operand.find("c[") == 0 || isShared ? 1 : widths.address;
    }
    addOperand(instruction.sources, operand, width);
  }
  addOperand(instruction.sources, instruction.guard, 1);
}

}  // namespace

Instruction parseSass(std::string_view text) {
  std::string_view rest = withoutFrame(text);
  Instruction instruction;
  if (rest.starts_with('@')) instruction.guard = takeWord(rest).substr(1);
  instruction.opcode = takeWord(rest);
  if (instruction.opcode.empty() || !std::isupper(static_cast<unsigned char>(instruction.opcode.front()))) {
    fail("'{}' is not a SASS instruction", text.substr(0, 80));
  }
  instruction.operands = rest;
  listRegisters(instruction);
  return instruction;
}

void widenRegisters(Instruction& instruction) {
  const OperandWidths widths = operandWidths(instruction.opcode);
  std::vector<Register> destinations, sources;
  for (const Register first : instruction.destinations) addRegisters(destinations, first, widths.destination);
  const size_t addressPosition = mnemonicOf(instruction.opcode) == "LDGSTS" ? 1 : 0;
  for (size_t position = 0; position < instruction.sources.size(); ++position) {
    const bool isAddress = widths.takesAddress && position == addressPosition;
    addRegisters(sources, instruction.sources[position],
                 isAddress ? widths.address : widths.source(position));
  }
  instruction.destinations = std::move(destinations);
  instruction.sources = std::move(sources);
}

std::optional<Register> parseRegister(std::string_view name) {
  struct RegisterClass {
    std::string_view prefix;
    Register first;
    Register count;
  };
  static constexpr std::array<RegisterClass, 4> kClasses{{{"R", 0, 255},
                                                          {"UR", kFirstUniformRegister, 255},
                                                          {"P", kFirstPredicate, kPredicates},
                                                          {"UP", kFirstUniformPredicate, kPredicates}}};
  for (const auto& [prefix, first, count] : kClasses) {
    if (!name.starts_with(prefix)) continue;
    Register number = 0;
    const char* last = name.data() + name.size();
    const auto [end, error] = std::from_chars(name.data() + prefix.size(), last, number);
    if (error == std::errc() && end == last && number < count) return first + number;
  }
  return std::nullopt;
}

std::vector<std::string_view> splitOperands(std::string_view operands) {
  std::vector<std::string_view> parts;
  int depth = 0;
  size_t begin = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    depth += (operands[i] == '(' || operands[i] == '{') - (operands[i] == ')' || operands[i] == '}');
    if (operands[i] != ',' || depth > 0) continue;
    parts.push_back(trimBlanks(operands.substr(begin, i - begin)));
    begin = i + 1;
  }
  if (const std::string_view last = trimBlanks(operands.substr(begin)); !last.empty()) parts.push_back(last);
  return parts;
}

std::optional<uint64_t> branchAddress(const Instruction& branch) {
  const std::string_view last =
      std::string_view(branch.operands).substr(branch.operands.find_last_of(", ") + 1);
  return last.starts_with("0x") ? parseCount(last) : std::nullopt;
}

}  // namespace warpsim::traces
