// Latency and issue interval of each kind of instruction, alone and in pairs.
#include <algorithm>
#include <climits>

#include "probe.cuh"

namespace warpsim::probes {
namespace {

constexpr int kBody = 128;
constexpr int kRounds = 16;

// An operation makes a new value from the newest one (%1) and an older one (%2).
#define OPERATION(Name, Type, constraint, ptx)                                                    \
  struct Name {                                                                                   \
    using Value = Type;                                                                           \
    static constexpr const char* kName = #Name;                                                   \
    static __device__ Value apply(Value newest, Value older) {                                    \
      Value result;                                                                               \
      asm volatile("{" ptx "}" : "=" constraint(result) : constraint(newest), constraint(older)); \
      return result;                                                                              \
    }                                                                                             \
  }

OPERATION(FFMA, float, "f", "fma.rn.f32 %0, %1, %2, 0f3f000000;");
OPERATION(FADD, float, "f", "add.rn.f32 %0, %1, %2;");
OPERATION(FMNMX, float, "f", "min.f32 %0, %1, %2; neg.f32 %0, %0;");
OPERATION(HFMA2, uint32_t, "r", "fma.rn.f16x2 %0, %1, %2, %2;");
OPERATION(HFMA2_BF16, uint32_t, "r", "fma.rn.bf16x2 %0, %1, %2, %2;");
OPERATION(DFMA, double, "d", "fma.rn.f64 %0, %1, %2, %2;");
OPERATION(DADD, double, "d", "add.rn.f64 %0, %1, %2;");
OPERATION(IADD3, uint32_t, "r", "add.u32 %0, %1, %2; add.u32 %0, %0, 77;");
OPERATION(SHF, uint32_t, "r", "shf.l.wrap.b32 %0, %1, %2, 7;");
OPERATION(PRMT, uint32_t, "r", "prmt.b32 %0, %1, %2, %1;");
OPERATION(IMAD, uint32_t, "r", "mad.lo.u32 %0, %1, %2, 77;");
OPERATION(IMAD_HI, uint32_t, "r", "mul.hi.u32 %0, %1, %2;");
OPERATION(IMAD_WIDE, uint64_t, "l",
          ".reg .b32 a, b, c, d; mov.b64 {a, b}, %1; mov.b64 {c, d}, %2; mul.wide.u32 %0, a, d;");
OPERATION(IDP, uint32_t, "r", "dp4a.u32.u32 %0, %1, %2, %2;");
OPERATION(MUFU, float, "f", "ex2.approx.ftz.f32 %0, %1;");
OPERATION(POPC, uint32_t, "r", "popc.b32 %0, %1;");
OPERATION(F2I, uint32_t, "r", "cvt.rzi.ftz.s32.f32 %0, %1;");
OPERATION(I2F, uint32_t, "r", "cvt.rp.f32.u32 %0, %1;");
OPERATION(I2FP, uint32_t, "r", "cvt.rn.f32.s32 %0, %1;");
OPERATION(F2FP, uint32_t, "r", "cvt.rn.f16x2.f32 %0, %1, %2;");
OPERATION(FRND, float, "f", "neg.f32 %0, %1; cvt.rmi.ftz.f32.f32 %0, %0;");
OPERATION(F2F_64, uint64_t, "l", ".reg .b32 a, b; mov.b64 {a, b}, %1; cvt.ftz.f64.f32 %0, b;");
OPERATION(SHFL, uint32_t, "r", "shfl.sync.bfly.b32 %0, %1, 1, 31, -1;");
OPERATION(REDUX, uint32_t, "r", "xor.b32 %0, %1, %2; redux.sync.add.u32 %0, %0, -1;");
OPERATION(S2R, uint32_t, "r", "mov.u32 %0, %%warpid; xor.b32 %0, %0, %1;");
OPERATION(BAR, uint32_t, "r", "bar.sync 0; mov.b32 %0, %1;");

__constant__ uint32_t constantZeros[64];

struct LDC {
  using Value = uint32_t;
  static constexpr const char* kName = "LDC";
  static __device__ Value apply(Value newest, Value) {
    return *reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(constantZeros) + newest);
  }
};

// A matrix product adds to its own accumulator.
#define MMA(Name, Type, constraint, ptx)                                                              \
  struct Name {                                                                                       \
    struct Value {                                                                                    \
      Type part[4];                                                                                   \
    };                                                                                                \
    static constexpr const char* kName = #Name;                                                       \
    static __device__ Value apply(Value v, Value) {                                                   \
      asm volatile("mma.sync.aligned." ptx ";"                                                        \
                   : "+" constraint(v.part[0]), "+" constraint(v.part[1]), "+" constraint(v.part[2]), \
                     "+" constraint(v.part[3])                                                        \
                   : "r"(threadIdx.x), "d"(1.0));                                                     \
      return v;                                                                                       \
    }                                                                                                 \
  }
#define QUAD "{%0,%1,%2,%3}"

MMA(HMMA_16816_F32, float, "f", "m16n8k16.row.col.f32.f16.f16.f32 " QUAD ",{%4,%4,%4,%4},{%4,%4}," QUAD);
MMA(HMMA_16816_F16, uint32_t, "r", "m16n8k16.row.col.f16.f16.f16.f16 {%0,%1},{%4,%4,%4,%4},{%4,%4},{%0,%1}");
MMA(HMMA_1688_F32, float, "f", "m16n8k8.row.col.f32.f16.f16.f32 " QUAD ",{%4,%4},{%4}," QUAD);
MMA(HMMA_1688_TF32, float, "f", "m16n8k8.row.col.f32.tf32.tf32.f32 " QUAD ",{%4,%4,%4,%4},{%4,%4}," QUAD);
MMA(IMMA_16832, uint32_t, "r", "m16n8k32.row.col.s32.s8.s8.s32 " QUAD ",{%4,%4,%4,%4},{%4,%4}," QUAD);
MMA(DMMA_884, double, "d", "m8n8k4.row.col.f64.f64.f64.f64 {%0,%1},{%5},{%5},{%0,%1}");

/// Independent chains of one operation. Their values come from memory and return to it, so none is optimized
/// away.
template <class Op, int kChains>
struct Chains {
  typename Op::Value newest[kChains], older[kChains];

  __device__ explicit Chains(const char* memory) {
    const auto* values = reinterpret_cast<const typename Op::Value*>(memory) + threadIdx.x;
    for (int i = 0; i < kChains; ++i) newest[i] = values[2 * i], older[i] = values[2 * i + 1];
  }
  __device__ void step(int i) {
    const auto result = Op::apply(newest[i % kChains], older[i % kChains]);
    older[i % kChains] = newest[i % kChains];
    newest[i % kChains] = result;
  }
  __device__ void keep(char* memory) const {
    for (int i = 0; i < kChains; ++i)
      reinterpret_cast<typename Op::Value*>(memory)[threadIdx.x + i] = newest[i];
  }
};

template <class Body>
__device__ void timeRounds(int rounds, int* out, Body body) {
  uint32_t start = 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {  // The first one fills the instruction cache.
    __syncthreads();
    start = now();
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) body();
  }
  __syncthreads();
  out[threadIdx.x / 32] = now() - start;
}

template <class Op, int kChains>
__global__ void __launch_bounds__(512) runAlone(char* zeros, int rounds, int* out) {
  Chains<Op, kChains> chains(zeros);
  timeRounds(rounds, out, [&] {
#pragma unroll
    for (int i = 0; i < kBody; ++i) chains.step(i);
  });
  if (rounds == 0) chains.keep(zeros);
}

template <class First, class Second>
__global__ void __launch_bounds__(512) runPair(char* zeros, int rounds, int* out) {
  Chains<First, 4> first(zeros);
  Chains<Second, 4> second(zeros + 65536);
  timeRounds(rounds, out, [&] {
#pragma unroll
    for (int i = 0; i < kBody / 2; ++i) first.step(i), second.step(i);
  });
  if (rounds == 0) first.keep(zeros), second.keep(zeros + 65536);
}

/// Cycles per instruction and scheduler. The difference of two lengths leaves out the start and the end.
double cyclesEach(const Device& device, void (*kernel)(char*, int, int*), uint32_t warps) {
  const auto quickest = [&](int rounds) {
    int cycles = INT_MAX;
    for (int attempt = 0; attempt < 3; ++attempt) {
      launch(kernel, {1, warps * 32}, device.zeros(), rounds, device.results());
      cycles = std::min(cycles, device.slowest(warps));
    }
    return cycles;
  };
  return 1.0 * (quickest(2 * kRounds) - quickest(kRounds)) / (kRounds * kBody * ((warps + 3) / 4));
}

template <class... Ops>
void measureAlone(const Device& device) {
  (Record("pipe")
       .text("op", Ops::kName)
       .number("latency", cyclesEach(device, runAlone<Ops, 1>, 1))
       .number("one_warp", cyclesEach(device, runAlone<Ops, 8>, 1))
       .number("interval", cyclesEach(device, runAlone<Ops, 8>, 16)),
   ...);
}

template <class First, class... Seconds>
void measurePairs(const Device& device) {
  (Record("pipe_pair")
       .text("first", First::kName)
       .text("second", Seconds::kName)
       .number("cycles", 2 * cyclesEach(device, runPair<First, Seconds>, 16)),
   ...);
}

}  // namespace

void probePipes(const Device& device) {
  measureAlone<FFMA, FADD, FMNMX, HFMA2, HFMA2_BF16, DFMA, DADD, IADD3, SHF, PRMT, IMAD, IMAD_HI, IMAD_WIDE,
               IDP>(device);
  measureAlone<MUFU, POPC, F2I, I2F, I2FP, F2FP, FRND, F2F_64, SHFL, REDUX, S2R, LDC, BAR>(device);
  measureAlone<HMMA_16816_F32, HMMA_16816_F16, HMMA_1688_F32, HMMA_1688_TF32, IMMA_16832, DMMA_884>(device);
  measurePairs<FFMA, IMAD, IMAD_WIDE, HFMA2, SHF, DFMA>(device);
  measurePairs<IMAD, SHF, HFMA2, DFMA, IDP>(device);
  measurePairs<SHF, FMNMX, I2FP, F2FP, HFMA2, IMAD_WIDE, DFMA>(device);
  measurePairs<MUFU, F2I, POPC, F2F_64, F2FP, SHFL>(device);
  measurePairs<LDC, S2R, BAR, SHFL, REDUX>(device);
  measurePairs<SHFL, S2R, BAR>(device);
  measurePairs<HMMA_1688_F32, DFMA, HFMA2>(device);
}

}  // namespace warpsim::probes
