#include <warpsim/traces/sass/operand_widths.hpp>

#include <charconv>
#include <vector>

#include <warpsim/traces/sass/opcodes.hpp>

namespace warpsim::traces {
namespace {

constexpr uint32_t kBitsInWarpRegister = 32 * 32;
constexpr uint32_t kLargestDimension = 256;

bool hasAny(std::string_view opcode, std::initializer_list<std::string_view> modifiers) {
  return std::ranges::any_of(modifiers,
                             [opcode](std::string_view each) { return hasModifier(opcode, each); });
}

OperandWidths allOf(uint32_t width) { return {width, {width, width, width, width}}; }

OperandWidths memoryWidths(std::string_view opcode) {
  uint32_t data = hasAny(opcode, {"64", "U64", "S64", "F64", "F32x2", "2"}) ? 2 : 1;
  if (hasAny(opcode, {"128", "F32x4", "4"})) data = 4;
  if (hasModifier(opcode, "256")) data = 8;
  OperandWidths widths = allOf(mnemonicOf(opcode) == "LDGSTS" ? 1 : data);
  widths.address = hasModifier(opcode, "E") ? 2 : 1;
  widths.takesAddress = true;
  return widths;
}

struct MatrixShape {
  uint32_t m = 16;
  uint32_t n = 8;
  uint32_t k = 16;
};

/// "64x128x16", or without separators "16816" and "884", where n is always 8.
MatrixShape shapeOf(std::string_view opcode) {
  size_t begin = opcode.find('.');
  while (begin != std::string_view::npos && opcode.find_first_of("123456789", begin) != begin + 1) {
    begin = opcode.find('.', begin + 1);
  }
  if (begin == std::string_view::npos) return {};
  std::string_view text = mnemonicOf(opcode.substr(begin + 1));
  const bool separated = text.find('x') != std::string_view::npos;
  const auto take = [&](size_t digits) {
    const std::string_view part = text.substr(0, separated ? text.find('x') : digits);
    text.remove_prefix(std::min(text.size(), part.size() + separated));
    uint32_t number = 0;
    std::from_chars(part.data(), part.data() + part.size(), number);
    return std::min(number, kLargestDimension);
  };
  return {take(text.starts_with("16") ? 2 : 1), take(1), take(text.size())};
}

uint32_t inputBits(std::string_view opcode) {
  switch (opcode.front()) {
    case 'D':
      return 64;
    case 'H':
      return hasModifier(opcode, "TF32") ? 32 : 16;
    case 'B':
      return 1;
    case 'O':
      return 4;
    default:
      return hasAny(opcode, {"S4", "U4"}) ? 4 : 8;
  }
}

OperandWidths matrixWidths(std::string_view opcode, uint32_t warps) {
  const auto [m, n, k] = shapeOf(opcode);
  if (opcode.starts_with("HMMA.884")) return allOf(2);  // Volta's product comes in steps of two registers.
  const bool halves = hasModifier(opcode, "F16") && !hasModifier(opcode, "F32");
  const uint32_t bits = inputBits(opcode), resultBits = bits == 64 ? 64 : halves ? 16 : 32;
  const auto registers = [warps](uint32_t total) {
    return std::max(total / kBitsInWarpRegister / warps, 1u);
  };
  const uint32_t result = registers(m * n * resultBits);
  const uint32_t a = registers(m * k * bits / (hasModifier(opcode, "SP") ? 2 : 1));
  // A warpgroup's product has its accumulator right after the descriptor, which may stand for A and B.
  if (warps > 1) return {result, {a, result, result, 1}};
  return {result, {a, registers(n * k * bits), result, 1}};
}

/// F2F and I2I name the result's type first. The others are told apart by the type's letter.
OperandWidths conversionWidths(std::string_view opcode) {
  const std::string_view mnemonic = mnemonicOf(opcode);
  const uint32_t real = hasModifier(opcode, "F64") ? 2 : 1, integer = hasAny(opcode, {"S64", "U64"}) ? 2 : 1;
  if (mnemonic == "F2I") return {integer, {real, 1, 1, 1}};
  if (mnemonic == "I2F") return {real, {integer, 1, 1, 1}};
  if (mnemonic != "F2F" || real == 1) return allOf(real);
  const size_t narrow = std::min(opcode.find("F32"), opcode.find("F16"));
  if (narrow == std::string_view::npos) return allOf(2);
  return narrow < opcode.find("F64") ? OperandWidths{1, {2, 1, 1, 1}} : OperandWidths{2};
}

OperandWidths otherWidths(std::string_view opcode) {
  const std::string_view mnemonic = mnemonicOf(opcode);
  if (mnemonic.ends_with("IMAD") && hasAny(opcode, {"WIDE", "HI"})) {
    return {hasModifier(opcode, "WIDE") ? 2u : 1u, {1, 1, 2, 1}};
  }
  if (mnemonic == "CS2R" || mnemonic == "LEPC") return {hasModifier(opcode, "32") ? 1u : 2u};
  if (mnemonic == "RET" || mnemonic == "CALL" || mnemonic == "BRX") return allOf(2);
  return allOf(hasModifier(opcode, "128") ? 4 : hasModifier(opcode, "64") ? 2 : 1);
}

}  // namespace

OperandWidths operandWidths(std::string_view opcode) {
  switch (describeOpcode(opcode).work) {
    case Work::Load:
    case Work::Store:
    case Work::Atomic:
    case Work::Reduction:
    case Work::Constant:
    case Work::AsyncCopy:
      return memoryWidths(opcode);
    case Work::Fp64:
      return allOf(2);
    case Work::Conversion:
      return conversionWidths(opcode);
    case Work::Tensor:
      return matrixWidths(opcode, 1);
    case Work::GroupMma:
      return matrixWidths(opcode, 4);
    default:
      return otherWidths(opcode);
  }
}

}  // namespace warpsim::traces
