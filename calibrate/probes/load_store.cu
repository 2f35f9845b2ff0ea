// An SM's own memory path: shared memory, L1 hits, and the queues in front of them.
#include <algorithm>

#include "probe.cuh"

namespace warpsim::probes {
namespace {

constexpr int kBody = 16;
constexpr int kRounds = 64;
constexpr uint32_t kSharedBytes = 32 * kKiB;

// An access gives a word of what it read, which is zero. %1 is a shared address and %2 a global one.
#define ACCESS(Name, bytes, ptx)                                                                      \
  struct Name {                                                                                       \
    static constexpr const char* kName = #Name;                                                       \
    static constexpr uint32_t kBytes = bytes;                                                         \
    static __device__ uint32_t apply(uint32_t shared, const char* global) {                           \
      uint32_t word = 0;                                                                              \
      asm volatile("{.reg .b32 a, b, c;" ptx "}" : "+r"(word) : "r"(shared), "l"(global) : "memory"); \
      return word;                                                                                    \
    }                                                                                                 \
  }
#define FOLD "lop3.b32 %0, %0, a, b, 0xfe; or.b32 %0, %0, c;"

ACCESS(LDS_32, 4, "ld.volatile.shared.b32 %0, [%1];");
ACCESS(LDS_64, 8, "ld.volatile.shared.v2.b32 {%0, a}, [%1];");
ACCESS(LDS_128, 16, "ld.volatile.shared.v4.b32 {%0, a, b, c}, [%1];");
ACCESS(STS_32, 4, "st.volatile.shared.b32 [%1], %0;");
ACCESS(STS_64, 8, "st.volatile.shared.v2.b32 [%1], {%0, %0};");
ACCESS(STS_128, 16, "st.volatile.shared.v4.b32 [%1], {%0, %0, %0, %0};");
ACCESS(LDSM_1, 16, "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];");
ACCESS(LDSM_4, 16, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, a, b, c}, [%1];");
ACCESS(ATOMS_ADD, 4, "atom.shared.add.u32 %0, [%1], %0;");
ACCESS(ATOMS_INC, 4, "red.shared.add.u32 [%1], 1;");
ACCESS(ATOMS_F32, 4, "mov.b32 a, 0; atom.shared.add.f32 %0, [%1], a;");
ACCESS(LDG_32, 4, "ld.global.ca.b32 %0, [%2];");
ACCESS(LDG_64, 8, "ld.global.ca.v2.b32 {%0, a}, [%2]; or.b32 %0, %0, a;");
ACCESS(LDG_128, 16, "ld.global.ca.v4.b32 {%0, a, b, c}, [%2];" FOLD);
// No lane's guard holds.
#define NEVER ".reg .pred p; mov.u32 a, %%tid.y; setp.ne.u32 p, a, 0; @p "
ACCESS(LDS_OFF, 4, NEVER "ld.volatile.shared.b32 %0, [%1];");
ACCESS(STS_OFF, 4, NEVER "st.volatile.shared.b32 [%1], %0;");
ACCESS(LDG_OFF, 4, NEVER "ld.global.ca.b32 %0, [%2];");
ACCESS(LDGSTS_32, 4, "cp.async.ca.shared.global [%1], [%2], 4;");
ACCESS(LDGSTS_128, 16, "cp.async.ca.shared.global [%1], [%2], 16;");

__device__ uint32_t clearShared() {
  extern __shared__ uint32_t words[];
  for (uint32_t i = threadIdx.x; i < kSharedBytes / 4; i += blockDim.x) words[i] = 0;
  __syncthreads();
  return sharedAddress(words);
}

/// Warps in `mask` repeat an access whose lanes are `stride` bytes apart.
template <class Access>
__global__ void __launch_bounds__(1024)
    repeat(const char* zeros, uint32_t stride, uint32_t mask, uint32_t zero, int* out) {
  uint32_t offset = threadIdx.x % 32 * stride, sum = 0, start = 0;
  const uint32_t shared = clearShared();
  const int rounds = mask >> threadIdx.x / 32 & 1 ? kRounds : 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    __syncthreads();
    start = now();
#pragma unroll 1
    for (int round = 0; round < rounds; ++round, offset += zero) {
#pragma unroll
      for (int i = 0; i < kBody; ++i)
        sum |= Access::apply(shared + offset + i * 512, zeros + offset + i * 512);
    }
  }
  __syncthreads();
  out[threadIdx.x / 32] = now() - start;
  if (zero) out[0] = sum;
}

template <class Access>
void measureRate(const Device& device, uint32_t stride, uint32_t mask = ~0u) {
  launch(repeat<Access>, {1, 1024, kSharedBytes}, device.zeros(), stride, mask, 0, device.results());
  const int warps = __builtin_popcount(mask);
  Record("access_rate")
      .text("op", Access::kName)
      .number("stride", stride)
      .number("warps", warps)
      .number("cycles", 1.0 * device.slowest(32) / (warps * kRounds * kBody));
}

template <class... Accesses>
void measureRates(const Device& device) {
  constexpr uint32_t kOneScheduler = 0x11111111;
  for (const uint32_t mask : {1u, kOneScheduler, ~0u})
    (measureRate<Accesses>(device, Accesses::kBytes, mask), ...);
  (measureRate<Accesses>(device, 0), ...);
}

/// Each load's result is the next one's address, with no arithmetic between them.
template <class Access>
__global__ void chaseShared(uint32_t stride, int* out) {
  extern __shared__ uint32_t words[];
  uint32_t address = sharedAddress(words) + threadIdx.x * stride, start = 0;
  for (uint32_t i = threadIdx.x; i < kSharedBytes / 4; i += 32)
    words[i] = sharedAddress(words + i) & ~(Access::kBytes - 1);
  __syncwarp();
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    start = now();
#pragma unroll
    for (int i = 0; i < 256; ++i) address = Access::apply(address, nullptr);
  }
  out[0] = now() - start;
  out[1] = address;
}

template <class Access>
void measureSharedLatency(const Device& device, uint32_t stride) {
  launch(chaseShared<Access>, {1, 32, kSharedBytes}, stride, device.results());
  Record("access_latency")
      .text("op", Access::kName)
      .number("stride", stride)
      .number("cycles", device.slowest(1) / 256.0);
}

__global__ void chaseL1(uint32_t stride, int* out) {
  uint64_t address = reinterpret_cast<uint64_t>(out + 1024) + threadIdx.x * stride;
  *reinterpret_cast<volatile uint64_t*>(address) = address;
  __threadfence();
  uint32_t start = 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    start = now();
#pragma unroll
    for (int i = 0; i < 256; ++i) asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(address)::"memory");
  }
  out[0] = now() - start;
  out[1] = address;
}

constexpr int kQueued = 64;

/// The warps in `mask` issue slow accesses and read the clock after each: they issue at once until the queues
/// are full.
template <class Access>
__global__ void __launch_bounds__(256) fillQueue(const char* zeros, uint32_t mask, int* out) {
  const uint32_t offset = threadIdx.x % 32 * 128, shared = clearShared() + offset;
  uint32_t times[kQueued], words[kQueued], sum = 0;
  if (!(mask >> threadIdx.x / 32 & 1)) return;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    spinUntil(now() + 20000);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kQueued; ++i)
      words[i] = Access::apply(shared, zeros + offset + i % 32 * 4 + i / 32 * 4096), times[i] = nowInLane();
#pragma unroll
    for (int i = 0; i < kQueued; ++i) sum |= words[i];
  }
  out += __popc(mask & ((1u << threadIdx.x / 32) - 1)) * kQueued;
#pragma unroll
  for (int i = 0; i < kQueued; ++i) out[i] = times[i] + sum;
}

template <class Access>
void measureQueue(const Device& device) {
  for (const auto& [schedulers, mask] :
       std::vector<std::pair<int, uint32_t>>{{1, 0x1}, {1, 0x11}, {2, 0x3}, {4, 0xf}}) {
    launch(fillQueue<Access>, {1, 256, kSharedBytes}, device.zeros(), mask, device.results());
    std::vector<int> issued = device.read(__builtin_popcount(mask) * kQueued);
    const uint32_t first = issued[0];
    for (int& time : issued) time -= first;
    std::sort(issued.begin(), issued.end());
    Record("queue")
        .text("op", Access::kName)
        .number("schedulers", schedulers)
        .number("warps", __builtin_popcount(mask))
        .list("issued", issued);
  }
}

/// A load that hits in L1 returns once the stores before it have been accepted.
template <int kStores>
__global__ void storeThenLoad(char* zeros, bool sameLine, int* out) {
  auto* words = reinterpret_cast<int4*>(zeros) + threadIdx.x;
  uint32_t start = 0, end = 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    words += (kStores + 1) * 32 + __ldca(&words[(kStores + 1) * 32].x);
    const int* awaited = &words[sameLine ? 32 : 0].x;
    spinUntil(now() + 20000);
    start = now();
#pragma unroll
    for (int i = 1; i <= kStores; ++i)
      asm volatile("st.global.v4.b32 [%0], {0, 0, 0, 0};" ::"l"(words + i * 32) : "memory");
    if (LDG_32::apply(0, reinterpret_cast<const char*>(awaited)) != 0) return;
    end = now();
  }
  *out = end - start;
}

template <int... kStores>
void measureAcceptance(const Device& device) {
  const auto measure = [&](auto kernel, int stores, bool sameLine) {
    launch(kernel, {}, device.zeros(), sameLine, device.results());
    Record("acceptance")
        .number("sectors", stores * 16)
        .number("same_line", sameLine)
        .number("cycles", device.slowest(1));
  };
  (measure(storeThenLoad<kStores>, kStores, false), ...);
  measure(storeThenLoad<1>, 1, true);
}

}  // namespace

void probeLoadStore(const Device& device) {
  measureRates<LDS_32, LDS_64, LDS_128, STS_32, STS_64, STS_128, LDSM_1, LDSM_4, ATOMS_ADD, ATOMS_INC>(
      device);
  measureRates<LDG_32, LDG_64, LDG_128, LDGSTS_32, LDGSTS_128>(device);
  measureRate<ATOMS_F32>(device, ATOMS_F32::kBytes, 1);
  measureRate<ATOMS_F32>(device, 0, 1);
  for (const uint32_t stride : {8, 16, 32, 64, 128, 132, 160, 256, 512}) {
    measureRate<LDS_32>(device, stride);
    measureRate<LDG_32>(device, stride);
  }
  for (const uint32_t stride : {32, 64, 128, 144}) measureRate<LDG_128>(device, stride);
  for (const uint32_t stride : {8, 128}) measureRate<ATOMS_ADD>(device, stride);
  for (const uint32_t stride : {4, 8, 16, 128}) measureSharedLatency<LDS_32>(device, stride);
  measureSharedLatency<LDS_64>(device, 8);
  measureSharedLatency<LDS_128>(device, 16);
  measureSharedLatency<LDSM_1>(device, 16);
  measureSharedLatency<LDSM_4>(device, 16);
  for (const uint32_t stride : {0, 8, 32, 128, 136}) {
    launch(chaseL1, {1, 32}, stride, device.results());
    Record("access_latency")
        .text("op", "LDG_64")
        .number("stride", stride)
        .number("cycles", device.slowest(1) / 256.0);
  }
  measureQueue<STS_32>(device);
  measureQueue<LDS_32>(device);
  measureQueue<LDG_32>(device);
  measureRates<LDS_OFF, STS_OFF, LDG_OFF>(device);
  measureAcceptance<0, 1, 2, 4, 8, 16, 32, 64>(device);
}

}  // namespace warpsim::probes
