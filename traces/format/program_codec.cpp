#include <warpsim/traces/format/program_codec.hpp>

#include <warpsim/traces/format/byte_stream.hpp>
#include <warpsim/traces/limits.hpp>

namespace warpsim::traces {
namespace {

void writeRegisters(ByteWriter& out, const std::vector<Register>& registers) {
  out.number(registers.size());
  for (const Register number : registers) out.number(number);
}

std::vector<Register> readRegisters(ByteReader& in) {
  std::vector<Register> registers(in.upTo(2 * kRegisterCount, "an instruction's number of registers"));
  for (Register& number : registers) number = in.upTo<Register>(kRegisterCount - 1, "a register");
  return registers;
}

void writeControl(ByteWriter& out, const std::optional<ControlBits>& control) {
  out.number(control ? 1 : 0);
  if (!control) return;
  out.number(control->stall);
  out.number(control->yield ? 1 : 0);
  out.number(control->writeBarrier);
  out.number(control->readBarrier);
  out.number(control->waitMask);
}

std::optional<ControlBits> readControl(ByteReader& in) {
  if (in.upTo(1, "a flag") == 0) return std::nullopt;
  return ControlBits{.stall = in.upTo<uint8_t>(255, "a stall count"),
                     .yield = in.upTo<bool>(1, "a flag"),
                     .writeBarrier = in.upTo<uint8_t>(ControlBits::kNoBarrier, "a write barrier"),
                     .readBarrier = in.upTo<uint8_t>(ControlBits::kNoBarrier, "a read barrier"),
                     .waitMask = in.upTo<uint8_t>((1 << ControlBits::kBarriers) - 1, "a wait mask")};
}

}  // namespace

std::string encodeProgram(const Program& program) {
  ByteWriter out;
  out.number(program.architecture);
  out.number(program.files.size());
  for (const std::string& file : program.files) out.text(file);
  out.number(program.instructions.size());
  uint64_t pc = 0;
  for (const Instruction& instruction : program.instructions) {
    out.difference(instruction.pc - pc);
    pc = instruction.pc;
    out.text(instruction.guard);
    out.text(instruction.opcode);
    out.text(instruction.operands);
    writeRegisters(out, instruction.destinations);
    writeRegisters(out, instruction.sources);
    writeControl(out, instruction.control);
    out.number(static_cast<uint64_t>(instruction.spin));
    out.number(instruction.file);
    out.number(instruction.line);
  }
  return out.take();
}

Program decodeProgram(std::string_view bytes) {
  ByteReader in(bytes);
  Program program{.architecture = in.word("the architecture")};
  for (uint32_t left = in.upTo(kMaxProgramSize, "the number of source files"); left > 0; --left)
    program.files.push_back(in.text());
  const size_t lastFile = program.files.empty() ? 0 : program.files.size() - 1;
  uint32_t pc = 0;
  for (uint32_t left = in.upTo(kMaxProgramSize, "the number of instructions"); left > 0; --left) {
    program.instructions.push_back(
        {.pc = pc += static_cast<uint32_t>(in.difference()),
         .guard = in.text(),
         .opcode = in.text(),
         .operands = in.text(),
         .destinations = readRegisters(in),
         .sources = readRegisters(in),
         .control = readControl(in),
         .spin = in.upTo<SpinRole>(static_cast<uint64_t>(SpinRole::Await), "a spin role"),
         .file = in.upTo(lastFile, "a source file's number"),
         .line = in.word("a source line")});
  }
  in.expectEnd();
  return program;
}

}  // namespace warpsim::traces
