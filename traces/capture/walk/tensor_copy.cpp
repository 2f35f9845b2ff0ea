#include <warpsim/traces/capture/walk/tensor_copy.hpp>

#include <algorithm>
#include <array>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace warpsim::capture {
namespace {

constexpr uint32_t kMostDimensions = 5;
/// By the element types of PTX's tensormap.replace.
constexpr std::array<uint32_t, 16> kElementBytes{1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4, 1, 1, 1};

/// The fields lie where the code that ptxas makes of tensormap.replace writes them.
struct TensorMap {
  std::span<const uint64_t> words;

  uint64_t address() const { return words[0] | words[1] << 32; }
  uint32_t dimensions() const { return std::min<uint32_t>((words[2] >> 4 & 7) + 1, kMostDimensions); }
  uint32_t elementBytes() const { return kElementBytes[words[2] >> 7 & 15]; }
  uint64_t size(uint32_t dimension) const { return words[8 + dimension] + 1; }
  uint64_t step(uint32_t dimension) const { return (words[13] >> 3 * dimension & 7) + 1; }
  uint64_t box(uint32_t dimension) const {
    return ((dimension == 0 ? words[13] >> 24 : words[14] >> 8 * (dimension - 1)) & 0xff) + 1;
  }
  /// Of an im2col map, whose word 14 holds the corners; as cuTensorMapEncodeIm2col writes them.
  uint64_t pixels() const { return (words[15] & 0x3ff) + 1; }
};

/// The number of the uniform register in "[UR8]" or "UR8".
uint32_t uniformNumber(std::string_view operand) {
  if (operand.starts_with('[')) operand = operand.substr(1, operand.size() - 2);
  return traces::parseRegister(operand).value_or(0) - traces::kFirstUniformRegister;
}

}  // namespace

TensorCopy decodeTensorCopy(const traces::Instruction& instruction, std::span<const uint64_t> payload) {
  const auto uniform = [payload](uint64_t number) {
    return number < kUniformRegisters ? static_cast<uint32_t>(payload[number]) : 0;
  };
  std::vector<std::string_view> operands = traces::splitOperands(instruction.operands);
  operands.resize(3);
  const TensorMap map{payload.subspan(kUniformRegisters)};
  const bool loads = traces::mnemonicOf(instruction.opcode) == "UTMALDG";
  const bool gathersPixels = traces::hasModifier(instruction.opcode, "IM2COL");

  // The registers hold the shared address, a load's mbarrier, and the coordinates.
  const uint64_t first = uniformNumber(operands[0]), coordinates = first + (loads ? 2 : 1);
  uint64_t bytes = map.elementBytes(), tile = 0, tiles = 1;
  TensorCopy result{.tensor = map.address(), .tensorBytes = map.elementBytes()};
  for (uint32_t dimension = 0; dimension < map.dimensions(); ++dimension) {
    const uint64_t box = gathersPixels && dimension > 0 ? 1 : map.box(dimension);
    const int64_t start = static_cast<int32_t>(uniform(coordinates + dimension));
    tile += std::clamp<int64_t>(start, 0, map.size(dimension) - 1) / box * tiles;
    tiles *= divideUp(map.size(dimension), box);
    bytes *= dimension == 0 ? box : divideUp(box, map.step(dimension));
    result.tensorBytes *= map.size(dimension);
  }
  if (gathersPixels) {
    // Its pixels follow each other, so each slice of channels is laid out on its own.
    const uint64_t slices = divideUp(map.size(0), map.box(0));
    tile = tile / slices + tile % slices * (tiles / slices);
  }
  result.address = map.address() + tile * bytes;
  result.copy.bytes = gathersPixels ? bytes * map.pixels() : bytes;
  if (loads) result.copy.mbarrier = uniform(first + 1);
  if (traces::hasModifier(instruction.opcode, "MULTICAST"))
    result.copy.multicast = uniform(uniformNumber(operands[2])) >> 16;
  return result;
}

}  // namespace warpsim::capture
