// Kernels so plain that the counters' readings show which span of a warp's life each one counts.
#include "probe.cuh"

namespace warpsim::probes {
namespace {

__global__ void nothing() {}

__global__ void spin(uint32_t cycles, uint32_t longWarps) {
  const uint32_t start = now();
  if (threadIdx.x < longWarps * 32) spinUntil(start + cycles);
}

template <int kStores>
__global__ void storeAndExit(int4* data) {
  data += blockIdx.x * blockDim.x * kStores + threadIdx.x;
#pragma unroll
  for (int i = 0; i < kStores; ++i) data[i * blockDim.x] = {};
}

/// The loaded value is never used.
__global__ void loadAndExit(const int* data) {
  asm volatile(
      "{.reg .b32 value; ld.volatile.global.u32 value, [%0];}" ::"l"(data + blockIdx.x * 1024 + threadIdx.x));
}

__global__ void addAndExit(int* data) { atomicAdd(data + blockIdx.x * 1024 + threadIdx.x, 0); }

void note(Record&& record, const Shape& shape) {
  record.number("grid", shape.grid).number("block", shape.block).number("shared", shape.sharedBytes);
  record.number("cluster", shape.cluster).withCounters();
}

void empty(const Shape& shape) {
  launch(nothing, shape);
  note(Record("empty"), shape);
}

void spinning(const Shape& shape, uint32_t cycles, uint32_t longWarps = 32) {
  launch(spin, shape, cycles, longWarps);
  note(std::move(Record("spin").number("cycles", cycles).number("long_warps", longWarps)), shape);
}

template <int kStores>
void storing(const Device& device) {
  const uint32_t sms = device.sms();
  for (const Shape& shape :
       {Shape{1, 32}, Shape{1, 1024}, Shape{sms, 256}, Shape{sms * 32, 32, device.sharedFor(1)}}) {
    launch(storeAndExit<kStores>, shape, reinterpret_cast<int4*>(device.zeros()));
    note(std::move(Record("drain").number("stores", kStores)), shape);
  }
}

void countEmpty(const Device& device) {
  const uint32_t sms = device.sms();
  launch(nothing, {});  // The first launch of a kernel also loads it.
  for (const uint32_t block : {32, 256, 1024})
    for (const uint32_t grid : {1u, sms, sms * 2, sms * 8, sms * 32, sms * 100, sms * 400})
      empty({grid, block});
  for (const uint32_t block : {64, 96, 128, 512, 768}) empty({sms * 400, block});
  for (const uint32_t block : {32, 128, 256, 512, 1024}) empty({sms * 100, block, device.sharedFor(1)});
  for (const uint32_t blocksPerSm : {4, 8, 12, 16, 24})
    for (const uint32_t block : {32, 64}) empty({sms * 400, block, device.sharedFor(blocksPerSm)});
  empty({sms, 256, device.sharedFor(1)});
  if (!device.isHopper()) return;
  for (const uint32_t cluster : {2, 4}) {
    empty({sms / 4 * 4, 128, 0, cluster});
    empty({sms * 100, 128, 0, cluster});
  }
}

}  // namespace

void countSpans(const Device& device) {
  const uint32_t sms = device.sms();
  countEmpty(device);
  for (const uint32_t block : {32, 64, 256})
    for (const uint32_t cycles : {100, 300, 1000, 3000}) spinning({sms * 400, block}, cycles);
  for (const uint32_t block : {32, 1024}) spinning({sms * 50, block, device.sharedFor(1)}, 2000);
  for (const uint32_t block : {64, 256, 1024}) spinning({sms, block}, 100'000, 1);
  spinning({1, 32}, 2'000'000);
  storing<1>(device);
  storing<4>(device);
  storing<16>(device);
  storing<64>(device);
  const Shape serial{sms * 32, 32, device.sharedFor(1)};
  launch(loadAndExit, serial, reinterpret_cast<int*>(device.zeros()));
  note(Record("unused_load"), serial);
  launch(addAndExit, serial, reinterpret_cast<int*>(device.zeros()));
  note(Record("last_reduction"), serial);
}

}  // namespace warpsim::probes
