// The time of a matrix product, from its shape, its types and the GPU's rate for them.
#pragma once

#include <cstdint>
#include <string_view>

#include <warpsim/arch/timing.hpp>

namespace warpsim::sim {

/// What one warp does in one mma or wgmma: it multiplies rows x depth by depth x columns.
struct MatrixProduct {
  uint32_t rows = 16;
  uint32_t columns = 8;
  uint32_t depth = 16;  ///< With the zeros of a sparse matrix.
  arch::TensorType type = arch::TensorType::Fp16;
  bool sumsInFp32 = false;
  bool sparse = false;
};

/// Of an opcode such as "HMMA.16816.F32.BF16", "DMMA.16x8x4" or "HGMMA.64x128x16.F32".
MatrixProduct matrixProductOf(std::string_view opcode);

/// Products in such a type are timed as if their rate went with the type's width.
bool lacksType(const arch::TensorRates& rates, arch::TensorType type);

/// Of an mma, which a warp issues alone.
arch::Pipes::Timing mmaTiming(const MatrixProduct& product, const arch::Timing& timing);

/// For how long one warp's part of a wgmma takes its tensor core. The second matrix always comes from shared
/// memory, and with `bothShared` the first does too.
uint32_t wgmmaCycles(const MatrixProduct& product, bool bothShared, const arch::Timing& timing);

}  // namespace warpsim::sim
