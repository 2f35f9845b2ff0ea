#include <warpsim/sim/decode/tensor_core.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <warpsim/base/shape.hpp>
#include <warpsim/base/text.hpp>
#include <warpsim/sim/decode/code.hpp>

namespace warpsim::sim {
namespace {

using arch::Pipe;
using arch::TensorType;
using traces::hasModifier;

/// The multiply-adds of the mma that the tensor pipe's parameters describe.
constexpr double kReferenceProducts = 16 * 8 * 16;
/// The issue loop keeps a unit's interval in 14 bits.
constexpr double kLongestInterval = 16000;

double bitsOf(TensorType type) {
  constexpr std::array<double, arch::kTensorTypeNames.size()> kBits = {16, 32, 8, 4, 8, 4, 1, 16, 64};
  return kBits[static_cast<size_t>(type)];
}

TensorType typeOf(std::string_view opcode) {
  switch (opcode.front()) {
    case 'D':
      return TensorType::Fp64;
    case 'Q':
      return TensorType::Fp8;
    case 'O':
      return TensorType::Fp4;
    case 'B':
      return TensorType::Binary;
    case 'I':
      return hasModifier(opcode, "S4") || hasModifier(opcode, "U4") ? TensorType::Int4 : TensorType::Int8;
    default:
      return hasModifier(opcode, "TF32")   ? TensorType::Tf32
             : hasModifier(opcode, "BF16") ? TensorType::Bf16
                                           : TensorType::Fp16;
  }
}

uint32_t sizeOr(std::string_view digits, uint32_t usual) {
  constexpr uint64_t kLargest = 512;
  return static_cast<uint32_t>(std::clamp<uint64_t>(parseCount(digits).value_or(usual), 1, kLargest));
}

/// The shape is the first modifier that is a number: "64x128x16", or run together, "16816" and "884".
void readShape(std::string_view opcode, MatrixProduct& product) {
  std::string_view shape =
      traces::mnemonicOf(opcode.substr(std::min(opcode.size(), opcode.find_first_of("0123456789"))));
  if (!hasModifier(opcode, shape)) return;
  const size_t first = shape.find('x'), second = shape.rfind('x');
  if (first != second) {
    product.rows = sizeOr(shape.substr(0, first), product.rows);
    product.columns = sizeOr(shape.substr(first + 1, second - first - 1), product.columns);
    product.depth = sizeOr(shape.substr(second + 1), product.depth);
  } else if (shape.starts_with("168") || shape.starts_with("88")) {
    product.rows = shape.starts_with("168") ? 16 : 8;
    product.depth = sizeOr(shape.substr(product.rows == 16 ? 3 : 2), product.depth);
  }
}

/// Multiply-adds a cycle, where the tensor core does `fp16Rate` of them in FP16.
double rateOf(const MatrixProduct& product, double fp16Rate, const arch::Timing& timing) {
  const arch::TensorRates& rates = timing.tensor;
  if (product.type == TensorType::Fp64) {
    return rates.fp64PerCycle > 0 ? rates.fp64PerCycle
                                  : static_cast<double>(kWarpSize) / timing.pipes[Pipe::Fp64].interval;
  }
  const bool byWidth = product.type == TensorType::Fp16 || lacksType(rates, product.type);
  double rate = fp16Rate * (byWidth ? bitsOf(TensorType::Fp16) / bitsOf(product.type)
                                    : rates.byType[static_cast<size_t>(product.type)]);
  if (product.sumsInFp32 && product.type != TensorType::Fp4) rate *= rates.fp32Accumulate;
  return product.sparse && rates.sparse > 0 ? rate * rates.sparse : rate;
}

uint32_t wholeCycles(double cycles) {
  constexpr double kRoundingError = 1e-6;
  return static_cast<uint32_t>(std::clamp(std::ceil(cycles - kRoundingError), 1.0, kLongestInterval));
}

}  // namespace

MatrixProduct matrixProductOf(std::string_view opcode) {
  MatrixProduct product{
      .type = typeOf(opcode), .sumsInFp32 = hasModifier(opcode, "F32"), .sparse = hasModifier(opcode, "SP")};
  const bool byWarpgroup = traces::mnemonicOf(opcode).ends_with("GMMA");
  // What an opcode without a shape is taken for: 32 bytes of depth, as in the usual forms of all types.
  product.depth = static_cast<uint32_t>(32 * 8 / bitsOf(product.type));
  if (byWarpgroup) product.columns = 128;
  readShape(opcode, product);
  if (byWarpgroup) product.rows = 16;
  // Volta's mma is four products of 8 x 8 x 4, done in four steps, or in two where the sums are in FP16.
  if (opcode.find(".STEP") != std::string_view::npos && !product.sumsInFp32) product.depth *= 2;
  return product;
}

bool lacksType(const arch::TensorRates& rates, TensorType type) {
  return type < TensorType::Fp16 && rates.byType[static_cast<size_t>(type)] == 0;
}

arch::Pipes::Timing mmaTiming(const MatrixProduct& product, const arch::Timing& timing) {
  const auto [interval, latency] = timing.pipes[Pipe::Tensor];
  const double fp16Rate = std::max(timing.pipes.groupMmaPerCycle, kReferenceProducts / interval);
  // Where wgmma is faster than mma, the tensor core idles for this long while an mma's registers are read.
  // An H100 takes twice that for a sparse product, and hides it behind the slow ones in FP64.
  const double gap = product.type == TensorType::Fp64
                         ? 0
                         : (interval - kReferenceProducts / fp16Rate) * (product.sparse ? 2 : 1);
  const double products =
      1.0 * std::max(product.rows, timing.tensor.leastRows) * product.columns * product.depth;
  const uint32_t cycles = wholeCycles(products / rateOf(product, fp16Rate, timing) + gap);
  // A smaller product passes through the pipe sooner; a longer one comes out later by its extra cycles.
  return {cycles, cycles < interval ? divideUp(latency * cycles, interval) : latency + cycles - interval};
}

uint32_t wgmmaCycles(const MatrixProduct& product, bool bothShared, const arch::Timing& timing) {
  const arch::Pipes& pipes = timing.pipes;
  const double fp16Rate =
      pipes.groupMmaPerCycle > 0 ? pipes.groupMmaPerCycle : kReferenceProducts / pipes[Pipe::Tensor].interval;
  const double products = 1.0 * product.rows * product.columns * product.depth;
  // The warpgroup's four warps read the second matrix together, and each its own rows of the first.
  const double storedRows = bothShared ? kWarpgroupWarps * product.rows / (product.sparse ? 2.0 : 1.0) : 0;
  const double sharedBytes = (product.columns + storedRows) * product.depth * bitsOf(product.type) / 8;
  const arch::LoadStore& lsu = timing.lsu;
  return wholeCycles(std::max(products / rateOf(product, fp16Rate, timing),
                              sharedBytes * lsu.bankCycles / (lsu.sharedBanks * lsu.bankBytes)));
}

}  // namespace warpsim::sim
