#include <warpsim/sim/decode/tensor_core.hpp>

#include <map>

#include "sim/kernel.hpp"
#include "support/catch.hpp"

using namespace warpsim;

namespace {

/// The cycles of one scheduler for one such instruction, among many from two warps.
double cyclesEach(const arch::Gpu& gpu, const std::string& opcode,
                  const std::string& operands = "R24, R4, R8, R24") {
  const auto cycles = [&](uint32_t rounds) {
    const std::vector<Line> lines = {{opcode + " " + operands + ", gsb0"}, {"WARPGROUP.DEPBAR.LE gsb0, 0x0"}};
    const Shape shape{.block = {2 * 32 * gpu.timing.issue.schedulers}};
    return cyclesOf(gpu, kernelOf(shape, lines, [&](Script& warp) { warp.run(0, rounds).run(1).run(1); }));
  };
  return static_cast<double>(cycles(600) - cycles(300)) / 600;
}

/// In 10^12 operations a second, with `products` multiply-adds in each instruction of a warp.
double peakOf(const arch::Gpu& gpu, const std::string& opcode, double products, double mhz) {
  return 2 * products / cyclesEach(gpu, opcode) * gpu.timing.issue.schedulers * gpu.chip.sms * mhz / 1e6;
}

struct Form {
  std::string opcode;
  double products;
};

const Form kVoltaFp32{"HMMA.884.F32.F32.STEP0", 256}, kVoltaFp16{"HMMA.884.F16.F16.STEP1", 512},
    kSmallFp32{"HMMA.1688.F32", 1024}, kFp32{"HMMA.16816.F32", 2048}, kFp16{"HMMA.16816.F16", 2048},
    kBf16{"HMMA.16816.F32.BF16", 2048}, kTf32{"HMMA.1688.F32.TF32", 1024}, kSparse{"HMMA.SP.16832.F16", 4096},
    kSmallInt8{"IMMA.8816.S8.S8", 1024}, kInt8{"IMMA.16832.S8.S8", 4096}, kSmallInt4{"IMMA.8832.U4.U4", 2048},
    kInt4{"IMMA.16864.S4.S4", 8192}, kBinary{"BMMA.168256.AND.POPC", 32768}, kSmallFp64{"DMMA.884", 256},
    kFp64{"DMMA.16x8x16", 2048}, kFp8{"QMMA.16832.F16.E4M3.E4M3", 4096},
    kFp8Fp32{"QMMA.16832.F32.E4M3.E4M3", 4096}, kFp4{"OMMA.SF.16864.F32.E2M1.E2M1.E8", 8192},
    kGroupFp16{"HGMMA.64x256x16.F32", 65536}, kGroupBf16{"HGMMA.64x256x16.F32.BF16", 65536},
    kGroupTf32{"HGMMA.64x256x8.F32.TF32", 32768}, kGroupFp8{"QGMMA.64x256x32.F32.E4M3.E4M3", 131072},
    kGroupInt8{"IGMMA.64x256x32.S8.S8", 131072};

struct Peak {
  Form form;
  double teraOps;
  double mhz = 0;  ///< Where the data sheet's figure is for another clock than the file's.
};

std::vector<Peak> hopperPeaks(double fp16, double mhz, double fp64) {
  return {{kGroupFp16, fp16, mhz},    {kGroupBf16, fp16, mhz},     {kGroupTf32, fp16 / 2, mhz},
          {kGroupFp8, 2 * fp16, mhz}, {kGroupInt8, 2 * fp16, mhz}, {kFp64, fp64}};
}

/// NVIDIA's dense peaks, but for kSparse.
std::map<std::string, std::vector<Peak>> dataSheets() {
  const std::vector<Peak> a100 = {{kFp32, 312},   {kFp16, 312},      {kSmallFp32, 312}, {kBf16, 312},
                                  {kTf32, 156},   {kInt8, 624},      {kInt4, 1248},     {kBinary, 4992},
                                  {kSparse, 624}, {kGroupFp16, 312}, {kSmallFp64, 19.5}};
  return {
      {"v100", {{kVoltaFp32, 125}, {kVoltaFp16, 125}, {kFp32, 125}, {kGroupFp16, 125}}},
      {"t4", {{kSmallFp32, 65}, {kSmallInt8, 130}, {kSmallInt4, 260}}},
      {"a100", a100},
      {"a100_80gb", a100},
      {"rtx3070",
       {{kFp16, 81.3}, {kFp32, 40.6}, {kBf16, 40.6}, {kTf32, 20.3}, {kInt8, 162.6}, {kInt4, 325.2}}},
      {"rtx4090",
       {{kFp16, 330.3},
        {kFp32, 165.2},
        {kBf16, 165.2},
        {kTf32, 82.6},
        {kFp8, 660.6},
        {kFp8Fp32, 330.3},
        {kInt8, 660.6},
        {kInt4, 1321.2},
        {kSparse, 660.6},
        {kGroupFp16, 165.2},
        {kSmallFp64, 1.29}}},
      {"l40s", {{kFp32, 362}, {kBf16, 362}, {kTf32, 183}, {kFp8Fp32, 733}, {kInt8, 733}}},
      {"h100", hopperPeaks(989.4, 1830, 66.9)},
      {"h200", hopperPeaks(989.4, 1830, 66.9)},
      {"h100_pcie", hopperPeaks(756, 1620, 51.2)},
      {"b200", hopperPeaks(2250, 0, 37)},
      {"rtx5090",
       {{kFp16, 419},
        {kFp32, 209.5},
        {kBf16, 209.5},
        {kTf32, 104.8},
        {kFp8, 838},
        {kFp8Fp32, 419},
        {kInt8, 838},
        {kFp4, 1676}}},
  };
}

}  // namespace

TEST_CASE("Each product's tensor cores reach its data sheet's peak, in every type") {
  const auto sheets = dataSheets();
  for (const arch::Gpu& gpu : arch::shippedGpus()) {
    if (gpu.isGeneration() || gpu.architecture < 70) continue;
    for (const auto& [form, teraOps, mhz] : sheets.at(gpu.name)) {
      INFO(gpu.name << " " << form.opcode);
      CHECK(peakOf(gpu, form.opcode, form.products, mhz > 0 ? mhz : gpu.timing.clocks.smMhz) ==
            Approx(teraOps).epsilon(0.05));
    }
  }
  // No instruction that the model knows has the B200's shape for FP4, so it is given as wgmma would spell it.
  CHECK(peakOf(gpuWith({}, "b200"), "HGMMA.64x256x16.F32", 65536, 1965) *
            gpuWith({}, "b200").timing.tensor.byType[static_cast<size_t>(arch::TensorType::Fp4)] ==
        Approx(9000).epsilon(0.05));
}

TEST_CASE("Each form of mma and wgmma takes the cycles that were timed on an H100") {
  const arch::Gpu gpu = gpuWith();
  const std::map<std::string, double> timed = {
      {"HMMA.16816.F32", 6},       {"HMMA.16816.F16", 6},       {"HMMA.1688.F32", 4},
      {"HMMA.16816.F32.BF16", 6},  {"HMMA.1688.F32.TF32", 6},   {"HMMA.1684.F32.TF32", 4},
      {"IMMA.16832.S8.S8", 6},     {"IMMA.16816.S8.S8", 4},     {"IMMA.8816.S8.S8", 4},
      {"BMMA.168256.AND.POPC", 6}, {"BMMA.168128.AND.POPC", 4}, {"DMMA.8x8x4", 16},
      {"DMMA.16x8x4", 16},         {"DMMA.16x8x8", 32},         {"DMMA.16x8x16", 64},
      {"HMMA.SP.16832.F32", 8},    {"HMMA.SP.16816.F32", 6},    {"IMMA.SP.16864.S8.S8", 8}};
  for (const auto& [opcode, cycles] : timed) {
    INFO(opcode);
    CHECK(cyclesEach(gpu, opcode) == Approx(cycles).epsilon(0.01));
  }
  const std::map<std::string, double> fromShared = {
      {"HGMMA.64x128x16.F32", 64},       {"HGMMA.64x128x8.F32.TF32", 64},
      {"IGMMA.64x128x32.S8.S8", 64},     {"QGMMA.64x128x32.F32.E4M3.E4M3", 64},
      {"BGMMA.64x128x256.AND.POPC", 64}, {"HGMMA.SP.64x128x32.F32", 80}};
  for (const auto& [opcode, cycles] : fromShared) {
    INFO(opcode);
    CHECK(cyclesEach(gpu, opcode, "R24, gdesc[UR4], R24") == Approx(cycles).epsilon(0.01));
  }
  CHECK(sim::mmaTiming(sim::matrixProductOf("DMMA.16x8x16"), gpu.timing).latency == 82);
}

TEST_CASE(
    "Without tensor cores a product runs at the FP32 lanes' rate, and a type that is lacking is noted") {
  const arch::Gpu pascal = gpuWith({}, "gtx1080");
  CHECK(peakOf(pascal, kFp32.opcode, kFp32.products, 1733) == Approx(8.87).epsilon(0.05));
  const auto trace = kernelOf({.block = {32}}, {{"HMMA.SP.16816.F32.TF32 R0, R4, R8, R0"}},
                              [](Script& warp) { warp.run(0); });
  CHECK_THAT(sim::replay(gpuWith({}, "v100"), trace).notes.at(0),
             containsText("v100 lacks products in tf32, sparse products"));
  CHECK(sim::replay(gpuWith({}, "a100"), trace).notes.empty());
}
