// Barriers, fences and asynchronous copies.
#include <cuda.h>
#include <dlfcn.h>

#include "probe.cuh"

#define ON_HOPPER (__CUDA_ARCH__ >= 900)

namespace warpsim::probes {
namespace {

constexpr int kRounds = 4;
constexpr int kBody = 32;

/// Block 0's cycles for kRounds x kBody calls, after as many to warm up.
template <class Step>
__device__ void timeSteps(int* out, Step step) {
  uint32_t start = 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    start = now();
#pragma unroll 1
    for (int round = 0; round < kRounds; ++round) {
#pragma unroll
      for (int i = 0; i < kBody; ++i) step(i);
    }
  }
  if (threadIdx.x == 0 && blockIdx.x == 0) *out = now() - start;
}

__global__ void blockBarrier(char*, uint32_t, int* out) {
  timeSteps(out, [](int) { __syncthreads(); });
}

/// Gives the time from the last warp's late arrival to each warp's next instruction.
__global__ void lateArrival(int* out) {
  __shared__ uint32_t arrival;
  uint32_t before = 0, after = 0;
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    if (threadIdx.x < 32) spinUntil(now() + 3000);
    before = now();
    __syncthreads();
    if (threadIdx.y != 0) return;  // A reading straight after the barrier could issue before its end.
    after = now();
  }
  if (threadIdx.x == 0) arrival = before;
  __syncthreads();
  out[threadIdx.x / 32] = after - arrival;
}

enum class Scope { Block, Gpu, System };

template <Scope kScope>
__global__ void fence(char* zeros, uint32_t withStore, int* out) {
  timeSteps(out, [=](int i) {
    if (withStore) reinterpret_cast<volatile int*>(zeros)[(blockIdx.x * 8 + i % 8) * 1024 + threadIdx.x] = 0;
    if (kScope == Scope::Block) __threadfence_block();
    if (kScope == Scope::Gpu) __threadfence();
    if (kScope == Scope::System) __threadfence_system();
  });
}

/// The yardstick for the copies: a dependent load of the same lines from L2.
__global__ void plainLoad(char* zeros, uint32_t, int* out) {
  timeSteps(out, [&](int i) { zeros += __ldcg(reinterpret_cast<int*>(zeros + i * 65536)); });
  if (zeros == nullptr) *out = 0;
}

__global__ void asyncCopy(char* zeros, uint32_t, int* out) {
  extern __shared__ int4 tile[];
  timeSteps(out, [=](int i) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" ::"r"(
                     sharedAddress(tile + threadIdx.x)),
                 "l"(zeros + i * 65536 + threadIdx.x * 16)
                 : "memory");
  });
}

#if ON_HOPPER
class Mbarrier {
 public:
  __device__ Mbarrier(uint64_t* word, uint32_t arrivals) : address_(sharedAddress(word)) {
    if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address_), "r"(arrivals));
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
  }
  __device__ uint32_t address() const { return address_; }
  __device__ void arrive() const {
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(address_) : "memory");
  }
  __device__ void expect(uint32_t bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(address_), "r"(bytes) : "memory");
  }
  __device__ void wait(uint32_t parity) const {
    asm volatile(
        "{.reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again;}" ::
            "r"(address_),
        "r"(parity)
        : "memory");
  }

 private:
  uint32_t address_;
};
#endif

template <bool kOrdersMemory>
__global__ void clusterBarrier(char*, uint32_t, int* out) {
#if ON_HOPPER
  timeSteps(out, [](int) {
    if (kOrdersMemory)
      asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::: "memory");
    else
      asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::: "memory");
  });
#endif
}

/// Two warps signal each other in turn, so a step is two signals. A lone warp signals itself once.
__global__ void mbarrierSignals(char*, uint32_t, int* out) {
#if ON_HOPPER
  __shared__ uint64_t words[2];
  const Mbarrier ping(words, 1), pong(words + 1, 1);
  if (threadIdx.x % 32 != 0) return;
  if (blockDim.x == 32)
    timeSteps(out, [&](int i) { ping.arrive(), ping.wait(i % 2); });
  else if (threadIdx.x == 0)
    timeSteps(out, [&](int i) { ping.arrive(), pong.wait(i % 2); });
  else
    timeSteps(out, [&](int i) { ping.wait(i % 2), pong.arrive(); });
#endif
}

__global__ void bulkLoad(char* zeros, uint32_t bytes, int* out) {
#if ON_HOPPER
  extern __shared__ int4 tile[];
  __shared__ uint64_t word;
  const Mbarrier full(&word, 1);
  timeSteps(out, [&](int i) {
    full.expect(bytes);
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
            sharedAddress(tile)),
        "l"(zeros + i * 65536), "r"(bytes), "r"(full.address())
        : "memory");
    full.wait(i % 2);
  });
#endif
}

constexpr uint32_t kTileRowBytes = 128;
constexpr uint32_t kMatrixRowBytes = 8192;

/// `tiles` tiles of a matrix at a time, as a matrix product loads them.
__global__ void tensorLoad(const __grid_constant__ CUtensorMap map, uint32_t rows, uint32_t tiles,
                           uint32_t sharers, int* out) {
#if ON_HOPPER
  extern __shared__ __align__(1024) char stages[];
  __shared__ uint64_t word;
  const Mbarrier full(&word, 1);
  timeSteps(out, [&](int i) {
    full.expect(tiles * rows * kTileRowBytes);
#pragma unroll 1
    for (uint32_t tile = 0; tile < tiles; ++tile)
      asm volatile(
          "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], "
          "[%4];" ::"r"(sharedAddress(stages) + tile * rows * kTileRowBytes),
          "l"(&map), "r"((i + blockIdx.x / sharers) % 64 * kTileRowBytes),
          "r"((blockIdx.x / sharers / 64 * tiles + tile) * rows), "r"(full.address())
          : "memory");
    full.wait(i % 2);
  });
#endif
}

CUtensorMap mapMatrix(const Device& device, uint32_t tileRows) {
  void* entry = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuTensorMapEncodeTiled");
  const cuuint64_t size[] = {kMatrixRowBytes, 8192}, pitch[] = {kMatrixRowBytes};
  const cuuint32_t tile[] = {kTileRowBytes, tileRows}, steps[] = {1, 1};
  CUtensorMap map;
  const CUresult result = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(entry)(
      &map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2, device.zeros(), size, pitch, tile, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  check(result == CUDA_SUCCESS ? cudaSuccess : cudaErrorInvalidValue);
  return map;
}

void measureTensorLoads(const Device& device) {
  const auto measure = [&](uint32_t grid, uint32_t rows, uint32_t tiles, uint32_t sharers) {
    launch(tensorLoad, {grid, 1, device.sharedFor(1) - 1024}, mapMatrix(device, rows), rows, tiles, sharers,
           device.results());
    Record record("tensor_load");
    record.number("grid", grid)
        .number("tile_bytes", rows * kTileRowBytes)
        .number("tiles", tiles)
        .number("sharers", sharers);
    record.number("cycles", 1.0 * device.slowest(1) / (kRounds * kBody));
  };
  for (const auto& [rows, tiles] :
       std::vector<std::pair<uint32_t, uint32_t>>{{8, 1}, {128, 1}, {128, 4}, {256, 4}})
    measure(1, rows, tiles, 1);
  for (const uint32_t sharers : {1u, 2u, 4u, 16u, device.sms()}) measure(device.sms(), 128, 4, sharers);
}

template <bool kUntilWritten>
__global__ void bulkStore(char* zeros, uint32_t bytes, int* out) {
#if ON_HOPPER
  extern __shared__ int4 tile[];
  for (uint32_t i = 0; i < bytes / sizeof(int4); ++i) tile[i] = {};
  asm volatile("fence.proxy.async;" ::: "memory");
  timeSteps(out, [&](int i) {
    asm volatile(
        "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::"l"(
            zeros + i * 65536),
        "r"(sharedAddress(tile)), "r"(bytes)
        : "memory");
    if (kUntilWritten)
      asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
    else
      asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
  });
#endif
}

void measure(const Device& device, const char* kind, void (*kernel)(char*, uint32_t, int*), Shape shape,
             uint32_t argument = 0) {
  launch(kernel, shape, device.zeros(), argument, device.results());
  Record("synchronization")
      .text("kind", kind)
      .number("warps", (shape.block + 31) / 32)
      .number("cluster", shape.cluster)
      .number("argument", argument)
      .number("cycles", 1.0 * device.slowest(1) / (kRounds * kBody));
}

void probeHopper(const Device& device) {
  for (const uint32_t cluster : {2, 4, 8})
    for (const uint32_t block : {32, 384}) {
      measure(device, "cluster_barrier", clusterBarrier<false>, {cluster, block, 0, cluster});
      measure(device, "cluster_barrier_with_fence", clusterBarrier<true>, {cluster, block, 0, cluster});
    }
  for (const uint32_t block : {32, 64}) measure(device, "mbarrier", mbarrierSignals, {1, block});
  for (const uint32_t bytes : {16, 1024, 4096, 16384, 65536}) {
    measure(device, "bulk_load", bulkLoad, {1, 1, 65536}, bytes);
    measure(device, "bulk_store_read", bulkStore<false>, {1, 1, 65536}, bytes);
    measure(device, "bulk_store_written", bulkStore<true>, {1, 1, 65536}, bytes);
  }
  measureTensorLoads(device);
}

}  // namespace

void probeSynchronization(const Device& device) {
  for (const uint32_t warps : {1, 2, 4, 8, 16, 24, 32})
    measure(device, "barrier", blockBarrier, {1, warps * 32});
  for (const uint32_t withStore : {0, 1}) {
    measure(device, "fence_block", fence<Scope::Block>, {}, withStore);
    measure(device, "fence_gpu", fence<Scope::Gpu>, {}, withStore);
    measure(device, "fence_system", fence<Scope::System>, {}, withStore);
  }
  for (const uint32_t grid : {1u, device.sms()})
    for (const uint32_t warps : {1, 2, 4, 8, 32})
      for (const uint32_t withStore : {0, 1})
        measure(device, grid == 1 ? "fences_on_one_sm" : "fences_on_all_sms", fence<Scope::Gpu>,
                {grid, warps * 32}, withStore);
  launch(lateArrival, {1, 1024}, device.results());
  Record("barrier_release").list("cycles", device.read(32));
  measure(device, "load", plainLoad, {1, 1});
  for (const uint32_t block : {1, 32}) measure(device, "async_copy", asyncCopy, {1, block, 512}, block * 16);
  if (device.isHopper()) probeHopper(device);
}

}  // namespace warpsim::probes
