#include <warpsim/traces/accelsim/instruction_text.hpp>

#include <fmt/format.h>

#include <optional>
#include <vector>

#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace warpsim::traces::accelsim {
namespace {

constexpr uint64_t kMaxListed = 32;
constexpr uint64_t kMaxWidth = 4096;
constexpr size_t kMaxOpcodeLetters = 200;
constexpr size_t kMaxWrittenSources = 4;
constexpr uint32_t kFirstTracerWithCommitFlag = 6;
constexpr Register kZeroRegister = 255;

/// The constant registers come back unset, so that the others keep their places.
std::vector<std::optional<Register>> readRegisters(Tokens& tokens, const char* what) {
  std::vector<std::optional<Register>> registers(tokens.decimal(what, kMaxListed));
  for (auto& known : registers) {
    const std::string_view name = tokens.word("a register");
    if (name.find_first_of("RUP") != 0) fail("expected a register, found {}", quotedInput(name));
    if (!isAmong(name, {"R255", "UR63", "P7", "UP7"})) known = parseRegister(name);
  }
  return registers;
}

std::vector<Register> realOnes(const std::vector<std::optional<Register>>& registers) {
  std::vector<Register> real;
  for (const auto& known : registers) {
    if (known) real.push_back(*known);
  }
  return real;
}

/// The tracer counts only operand 0 as a destination, and here that is a predicate.
bool hidesDestination(std::string_view mnemonic) {
  return isAmong(mnemonic, {"SHFL", "ATOM", "ATOMG", "LOP3", "LOP", "MATCH"});
}

std::vector<Register> generalOnes(std::vector<Register> registers) {
  std::erase_if(registers, [](Register known) { return known >= kFirstUniformRegister; });
  return registers;
}

/// Drops each source that widening would bring back.
std::vector<Register> narrowSources(const Instruction& instruction,
                                    const std::vector<Register>& destinations) {
  std::vector<Register> narrow;
  std::vector<Register> covered;
  for (const Register source : generalOnes(instruction.sources)) {
    if (std::ranges::find(covered, source) != covered.end()) continue;
    narrow.push_back(source);
    Instruction trial{.opcode = instruction.opcode, .destinations = destinations, .sources = narrow};
    widenRegisters(trial);
    covered = trial.sources;
  }
  narrow.resize(std::min(narrow.size(), kMaxWrittenSources));
  return narrow;
}

std::string listRegisters(const std::vector<Register>& registers) {
  std::string text = fmt::to_string(registers.size());
  for (const Register known : registers) text += fmt::format(" R{}", known);
  return text;
}

}  // namespace

ListedInstruction readInstruction(Tokens& tokens, uint32_t tracerVersion) {
  auto destinations = readRegisters(tokens, "the number of destinations");
  const std::string_view opcode = tokens.word("an opcode");
  if (opcode.size() > kMaxOpcodeLetters || opcode[0] < 'A' || opcode[0] > 'Z') {
    fail("expected an opcode, found {}", quotedInput(opcode));
  }
  auto sources = readRegisters(tokens, "the number of sources");
  if (destinations.empty() && !sources.empty() && hidesDestination(mnemonicOf(opcode))) {
    destinations.push_back(sources.front());
    sources.erase(sources.begin());
  }
  if (tracerVersion >= kFirstTracerWithCommitFlag && opcode.find("GMMA") != std::string_view::npos)
    tokens.decimal("the commit flag", 1);
  const auto width = static_cast<uint32_t>(tokens.decimal("the width of the access", kMaxWidth));
  return {
      {.opcode = std::string(opcode), .destinations = realOnes(destinations), .sources = realOnes(sources)},
      width};
}

void completeRegisters(Instruction& instruction) {
  widenRegisters(instruction);
  // Most branches wait for the comparison before them.
  const std::string_view mnemonic = mnemonicOf(instruction.opcode);
  if (instruction.destinations.empty() && mnemonic.ends_with("SETP"))
    instruction.destinations = {kFirstPredicate};
  if (instruction.sources.empty() && isAmong(mnemonic, {"BRA", "EXIT"}))
    instruction.sources = {kFirstPredicate};
}

std::string listInstruction(const Instruction& instruction, std::string_view opcode) {
  std::vector<Register> destinations = generalOnes(instruction.destinations);
  destinations.resize(std::min<size_t>(destinations.size(), 1));
  const std::vector<Register> sources = narrowSources(instruction, destinations);
  if (destinations.empty() && hidesDestination(mnemonicOf(opcode))) destinations = {kZeroRegister};
  return fmt::format("{} {} {}", listRegisters(destinations), opcode, listRegisters(sources));
}

}  // namespace warpsim::traces::accelsim
