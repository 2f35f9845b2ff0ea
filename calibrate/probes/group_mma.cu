// wgmma m64nNk16 on 16-bit inputs, with A in shared memory or in registers.
#include "probe.cuh"

namespace warpsim::probes {

// ptxas 12.0 and 12.4 do not finish compiling these long chains of wgmma; 12.8 does.
#if CUDART_VERSION < 12080
void probeGroupMma(const Device&) {}
#else
namespace {

constexpr int kRounds = 16;
constexpr uint32_t kSharedBytes = 48 * kKiB;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define TEN(tens)                                                                                            \
  ",%" #tens "0,%" #tens "1,%" #tens "2,%" #tens "3,%" #tens "4,%" #tens "5,%" #tens "6,%" #tens "7,%" #tens \
  "8,%" #tens "9"
#define NAMES_16 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define NAMES_32 NAMES_16 ",%16,%17,%18,%19" TEN(2) ",%30,%31"
#define NAMES_64 NAMES_32 ",%32,%33,%34,%35,%36,%37,%38,%39" TEN(4) TEN(5) ",%60,%61,%62,%63"
#define NAMES_128                                                  \
  NAMES_64 ",%64,%65,%66,%67,%68,%69" TEN(7) TEN(8) TEN(9) TEN(10) \
      TEN(11) ",%120,%121,%122,%123,%124,%125,%126,%127"
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 16)
#define SUMS_64(i) SUMS_32(i), SUMS_32(i + 32)
#define SUMS_128(i) SUMS_64(i), SUMS_64(i + 64)

// `first` names the tile and `second` the registers of A: the operands that follow the accumulators.
#define MULTIPLY(n, count, first, second)                                                   \
  template <bool kFromRegisters>                                                            \
  __device__ void multiply(float(&sums)[count], uint64_t tile, const uint4& a) {            \
    if (kFromRegisters)                                                                     \
      asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.f16.f16 {" NAMES_##count \
                   "},{" second "}," first ",1,1,1,0;"                                      \
                   : SUMS_##count(0)                                                        \
                   : "l"(tile), "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w));                    \
    else                                                                                    \
      asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.f16.f16 {" NAMES_##count \
                   "}," first "," first ",1,1,1,0,0;"                                       \
                   : SUMS_##count(0)                                                        \
                   : "l"(tile));                                                            \
  }

MULTIPLY(32, 16, "%16", "%17,%18,%19,%20")
MULTIPLY(64, 32, "%32", "%33,%34,%35,%36")
MULTIPLY(128, 64, "%64", "%65,%66,%67,%68")
MULTIPLY(256, 128, "%128", "%129,%130,%131,%132")

/// Rows of 128 bytes with the 128-byte swizzle, in groups of eight.
__device__ uint64_t describeTile(const void* tile) {
  return (sharedAddress(tile) >> 4) | uint64_t{1} << 16 | uint64_t{1024 >> 4} << 32 | uint64_t{1} << 62;
}
#endif

/// Rounds of kBatch products and a wait for them.
template <int kN, bool kFromRegisters, int kBatch>
__global__ void __launch_bounds__(256) multiplyAndWait(uint32_t zero, int* out) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  extern __shared__ __align__(1024) uint32_t tile[];
  for (uint32_t i = threadIdx.x; i < kSharedBytes / 4; i += blockDim.x) tile[i] = 0;
  __syncthreads();
  float sums[kN / 2] = {};
  const uint4 a = reinterpret_cast<uint4*>(tile)[threadIdx.x];
  const uint64_t descriptor = __shfl_sync(~0u, describeTile(tile), 0);
  uint32_t start = 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    start = now();
#pragma unroll
    for (int round = 0; round < kRounds; ++round) {
      asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
      for (int i = 0; i < kBatch; ++i) multiply<kFromRegisters>(sums, descriptor, a);
      asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    }
  }
  out[threadIdx.x / 32] = now() - start;
  if (zero)
    for (int i = 0; i < kN / 2; ++i) out[i] = sums[i];
#endif
}

template <int kN, bool kFromRegisters, int kBatch>
void measure(const Device& device) {
  for (const uint32_t groups : {1, 2}) {
    launch(multiplyAndWait<kN, kFromRegisters, kBatch>, {1, groups * 128, kSharedBytes}, 0, device.results());
    Record("wgmma")
        .number("n", kN)
        .number("from_registers", kFromRegisters)
        .number("batch", kBatch)
        .number("groups", groups)
        .number("cycles", 1.0 * device.slowest(groups * 4) / kRounds);
  }
}

template <int... kNs>
void measureShapes(const Device& device) {
  ((measure<kNs, false, 1>(device), measure<kNs, false, 9>(device)), ...);
  ((measure<kNs, true, 1>(device), measure<kNs, true, 9>(device)), ...);
}

}  // namespace

void probeGroupMma(const Device& device) {
  if (device.isHopper()) measureShapes<32, 64, 128, 256>(device);
}
#endif

}  // namespace warpsim::probes
