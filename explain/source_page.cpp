#include <warpsim/explain/source_page.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/traces/sass/sass.hpp>
#include <warpsim/validation/profiles/lines.hpp>

namespace warpsim::explain {
namespace {

using traces::Work;

size_t stallIndexOf(std::string_view reason) {
  if (reason.ends_with("_throttle") && reason != "math_pipe_throttle")
    return static_cast<size_t>(sim::Stall::MemoryThrottle);
  const auto known = std::ranges::find(sim::kStallNames, reason);
  return known == sim::kStallNames.end() ? static_cast<size_t>(sim::Stall::Wait)
                                         : static_cast<size_t>(known - sim::kStallNames.begin());
}

std::vector<sim::InstructionProfile> profilesOf(const SourcePage& page) {
  std::vector<sim::InstructionProfile> profiles(page.rows.size());
  for (size_t i = 0; i < profiles.size(); ++i) {
    const validation::MeasuredInstruction& row = page.rows[i];
    profiles[i].executed = row.executed;
    // A warp that has exited is sampled at the instruction after its EXIT.
    const bool drains = row.stall == "drain" && i > 0;
    profiles[drains ? i - 1 : i].stalls[stallIndexOf(row.stall)] += row.samples;
    const traces::Instruction& instruction = page.program->instructions[i];
    if (traces::describeOpcode(instruction.opcode).work != Work::Exit) continue;
    const uint64_t passing =
        instruction.guard.empty() || i + 1 == profiles.size() ? 0 : page.rows[i + 1].executed;
    profiles[i].exits = row.executed - std::min(row.executed, passing);
  }
  return profiles;
}

/// A loop that repeats, or a branch that some warps take and others do not.
bool variesTheWork(const SourcePage& page, size_t row) {
  const Work work = traces::describeOpcode(page.program->instructions[row].opcode).work;
  if (work != Work::Exit && work != Work::Branch) return false;
  const uint64_t reaching = page.rows[row].executed;
  const uint64_t passing = page.rows[row + 1].executed;
  return passing > 0 && passing < reaching - reaching / 50;
}

/// Follows the thread and block indices through the registers, in program order.
WorkDependsOn indicesBehindWork(const SourcePage& page) {
  constexpr auto kThread = static_cast<uint8_t>(WorkDependsOn::Thread);
  constexpr auto kBlock = static_cast<uint8_t>(WorkDependsOn::Block);
  std::array<uint8_t, traces::kRegisterCount> taints{};
  uint8_t indices = 0;
  for (size_t row = 0; row < page.rows.size(); ++row) {
    const traces::Instruction& instruction = page.program->instructions[row];
    if (page.rows[row].executed == 0) continue;
    uint8_t taint = (validation::contains(instruction.operands, "SR_TID") ? kThread : 0) |
                    (validation::contains(instruction.operands, "SR_CTAID") ? kBlock : 0);
    // What an atomic returns differs from warp to warp, whatever its address.
    if (traces::describeOpcode(instruction.opcode).work == Work::Atomic) taint = kThread | kBlock;
    for (const traces::Register source : instruction.sources) taint |= taints[source];
    for (const traces::Register destination : instruction.destinations) {
      taints[destination] = taint | (instruction.guard.empty() ? 0 : taints[destination]);
    }
    if (row + 1 < page.rows.size() && variesTheWork(page, row)) indices |= taint;
  }
  return static_cast<WorkDependsOn>(indices);
}

/// The page has addresses in memory, where a program has offsets from its start.
traces::Instruction instructionOf(const validation::MeasuredInstruction& row, uint64_t first, uint64_t last) {
  traces::Instruction instruction = traces::parseSass(row.text);
  instruction.pc = static_cast<uint32_t>(row.address - first);
  const std::optional<uint64_t> target = traces::branchAddress(instruction);
  if (traces::describeOpcode(instruction.opcode).work == Work::Branch && target >= first && target <= last) {
    instruction.operands.replace(instruction.operands.rfind("0x"), std::string::npos,
                                 fmt::format("{:#x}", *target - first));
  }
  return instruction;
}

}  // namespace

std::optional<size_t> branchTarget(const SourcePage& page, size_t row) {
  const std::vector<traces::Instruction>& instructions = page.program->instructions;
  const std::optional<uint64_t> pc = traces::branchAddress(instructions[row]);
  if (traces::mnemonicOf(instructions[row].opcode) != "BRA" || !pc) return std::nullopt;
  const auto target = std::ranges::lower_bound(instructions, *pc, {}, &traces::Instruction::pc);
  if (target == instructions.end() || target->pc != *pc) return std::nullopt;
  return static_cast<size_t>(target - instructions.begin());
}

SourcePage readSourcePage(std::span<const validation::MeasuredInstruction> rows) {
  auto program = std::make_shared<traces::Program>();
  for (const validation::MeasuredInstruction& row : rows) {
    program->instructions.push_back(instructionOf(row, rows.front().address, rows.back().address));
  }
  SourcePage page{rows, std::move(program)};
  page.profiles = profilesOf(page);
  page.workDependsOn = indicesBehindWork(page);
  return page;
}

}  // namespace warpsim::explain
