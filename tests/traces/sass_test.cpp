#include <fmt/format.h>

#include <warpsim/base/error.hpp>
#include <warpsim/traces/sass/sass.hpp>

#include "support/catch.hpp"

using namespace warpsim::traces;

namespace {

/// "R4-7 P0", in the list's order.
std::string ranges(const std::vector<Register>& registers) {
  std::string text;
  for (size_t first = 0, last = 0; first < registers.size(); first = ++last) {
    while (last + 1 < registers.size() && registers[last + 1] == registers[last] + 1) ++last;
    const Register number = registers[first];
    const auto [prefix, base] = number >= kFirstUniformPredicate  ? std::pair{"UP", kFirstUniformPredicate}
                                : number >= kFirstPredicate       ? std::pair{"P", kFirstPredicate}
                                : number >= kFirstUniformRegister ? std::pair{"UR", kFirstUniformRegister}
                                                                  : std::pair{"R", Register{0}};
    text += fmt::format("{}{}{}", text.empty() ? "" : " ", prefix, number - base);
    if (last > first) text += fmt::format("-{}", registers[last] - base);
  }
  return text;
}

std::string flow(const Instruction& instruction) {
  return ranges(instruction.destinations) + " <- " + ranges(instruction.sources);
}

}  // namespace

TEST_CASE("A line of SASS has a guard, an opcode and operands") {
  const Instruction instruction = parseSass("  @!P0 LDG.E.64 R2, desc[UR4][R6.64+0x10] ;");
  CHECK(instruction.guard == "!P0");
  CHECK(instruction.opcode == "LDG.E.64");
  CHECK(instruction.operands == "R2, desc[UR4][R6.64+0x10]");
  CHECK(flow(instruction) == "R2-3 <- UR4-5 R6-7 P0");
  CHECK_THROWS_AS(parseSass("@P0 ;"), warpsim::Error);
}

TEST_CASE("Every register that an instruction reads and writes is listed") {
  const auto [text, expected] = GENERATE(table<const char*, const char*>({
      {"FFMA R0, -R2.reuse, |R4|, c[0x0][0x160]", "R0 <- R2 R4"},
      {"IADD3 R4, P0, P1, R8, R10, RZ", "R4 P0-1 <- R8 R10"},
      {"IADD3.X R5, RZ, R9, RZ, P0, !PT", "R5 <- R9 P0"},
      {"IMAD.WIDE.U32 R2, R7, 0x4, R10", "R2-3 <- R7 R10-11"},
      {"ISETP.GE.AND P0, PT, R0, UR4, !P2", "P0 <- R0 UR4 P2"},
      {"PLOP3.LUT P0, PT, P2, PT, UP0, 0x8, 0x0", "P0 <- P2 UP0"},
      {"LOP3.LUT P0, RZ, R3, 0x1, RZ, 0xc0, !PT", "P0 <- R3"},
      {"SHFL.BFLY PT, R3, R0, 0x1, 0x1f", "R3 <- R0"},
      {"VOTE.ANY R0, PT, P1", "R0 <- P1"},
      {"R2P PR, R4, 0x7e", "P0-6 <- R4"},
      {"DFMA R2, R4, R8, R12", "R2-3 <- R4-5 R8-9 R12-13"},
      {"F2F.F32.F64 R0, R2", "R0 <- R2-3"},
      {"F2F.F64.F32 R2, R0", "R2-3 <- R0"},
      {"I2F.S64 R0, R2", "R0 <- R2-3"},
      {"CS2R R4, SRZ", "R4-5 <- "},
      {"S2R R0, SR_TID.X", "R0 <- "},
      {"LDC.64 R2, c[0x3][R6]", "R2-3 <- R6"},
      {"STG.E.128 desc[UR4][R2.64], R8", " <- UR4-5 R2-3 R8-11"},
      {"LDG.E.SYS R0, [R2]", "R0 <- R2-3"},
      {"LDS.128 R4, [R0.X4+UR6]", "R4-7 <- R0 UR6"},
      {"LDSM.16.M88.4 R4, [R0]", "R4-7 <- R0"},
      {"LDGSTS.E.BYPASS.128 [R9+0x400], desc[UR6][R2.64], !P0", " <- R9 UR6-7 R2-3 P0"},
      {"ATOMG.E.ADD.F64.RN.STRONG.GPU PT, R2, desc[UR4][R6.64], R10", "R2-3 <- UR4-5 R6-7 R10-11"},
      {"HMMA.16816.F32.BF16 R4, R12, R20, R4", "R4-7 <- R12-15 R20-21 R4-7"},
      {"HMMA.1688.F16 R4, R12, R20, R4", "R4-5 <- R12-13 R20 R4-5"},
      {"HMMA.1688.F32.TF32 R4, R12, R20, R4", "R4-7 <- R12-15 R20-21 R4-7"},
      {"IMMA.16832.S8.S8 R4, R12.ROW, R20.COL, R4", "R4-7 <- R12-15 R20-21 R4-7"},
      {"DMMA.8x8x4 R4, R12, R20, R4", "R4-7 <- R12-13 R20-21 R4-7"},
      {"HGMMA.64x128x16.F32.BF16 R24, gdesc[UR4].tnspB, R24, gsb0", "R24-87 <- UR4-7 R24-87"},
      {"HGMMA.64x8x16.F32 R24, R4, gdesc[UR4], R24, !UP0", "R24-27 <- R4-7 UR4-7 R24-27 UP0"},
      {"@P1 BRA P0, 0x120", " <- P0-1"},
      {"CALL.REL.NOINC `(R2_helper)", " <- "},
      {"BAR.ARV R7, 0x40", " <- R7"},
      {"SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4+0x8], R3", "P0 <- UR4 R3"},
      {"LDG.E.128 R254, [R2.64]", "R254 <- R2-3"},
  }));
  CAPTURE(text);
  CHECK(flow(parseSass(text)) == expected);
}

TEST_CASE("Bare register lists are widened by their opcode") {
  const auto widened = [](const char* opcode, std::vector<Register> destinations,
                          std::vector<Register> sources) {
    Instruction instruction{.opcode = opcode, .destinations = destinations, .sources = sources};
    widenRegisters(instruction);
    return flow(instruction);
  };
  CHECK(widened("STG.E.128", {}, {2, 8}) == " <- R2-3 R8-11");
  CHECK(widened("LDS.64", {4}, {0}) == "R4-5 <- R0");
  CHECK(widened("HMMA.16816.F32", {4}, {12, 20, 4}) == "R4-7 <- R12-15 R20-21 R4-7");
  CHECK(widened("FADD", {0}, {2, 4}) == "R0 <- R2 R4");
}

TEST_CASE("A branch goes to the address that ends its operands, and an indirect one to none") {
  CHECK(branchAddress(parseSass("@P0 BRA 0x1a0 ;")) == 0x1a0);
  CHECK(branchAddress(parseSass("BRA.U !UP0, 0x40")) == 0x40);
  CHECK_FALSE(branchAddress(parseSass("BRX R4 -0x120")));
  CHECK_FALSE(branchAddress(parseSass("BRA `(.L_x_1)")));
}
