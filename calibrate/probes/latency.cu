// Dependent loads by one thread, each timed: latencies and capacities of L1, L2 and DRAM.
#include <algorithm>

#include "probe.cuh"

namespace warpsim::probes {
namespace {

constexpr uint32_t kLine = 128;
constexpr uint32_t kSamples = 128;

/// Steps of `stride` bytes, in order or at random among `places`.
struct Walk {
  uint64_t stride = 0;
  uint32_t places = 0;
  uint32_t block = 0;  ///< the one that walks
  uint32_t samples = kSamples;
};

template <bool kAtomic>
__global__ void walkOnce(char* zeros, Walk walk, int* out) {
  extern __shared__ uint32_t times[];
  if (blockIdx.x != walk.block) return spinUntil(now() + 5000);
    // Each step waits for the load before it does anything else, so all walks have the same overhead.
#pragma unroll 1
  for (uint32_t i = 0; i <= walk.samples;) {
    times[i] = now();
    const uint64_t place = walk.places ? __umulhi(scramble(i + 1), walk.places) : i;
    auto* word = reinterpret_cast<uint32_t*>(zeros + place * walk.stride);
    i += 1 + (kAtomic ? atomicOr(word, walk.block >> 16) : __ldca(word));
  }
  for (uint32_t i = 0; i < walk.samples; ++i) out[i] = times[i + 1] - times[i];
  out[walk.samples] = smId();
}

std::vector<int> walkAndRead(const Device& device, const Walk& walk, bool atomic = false) {
  launch(atomic ? walkOnce<true> : walkOnce<false>, {device.sms(), 1, device.sharedFor(1)}, device.zeros(),
         walk, device.results());
  return device.read(walk.samples + 1);
}

Record& note(Record&& record, const Walk& walk, std::vector<int> cycles) {
  record.number("stride", walk.stride).number("span", walk.stride * walk.places).number("sm", cycles.back());
  cycles.pop_back();
  return record.list("cycles", cycles);
}

void probeLevels(const Device& device) {
  constexpr uint64_t kStride = 4096 + kLine;
  note(Record("walk_l1"), {}, walkAndRead(device, {}));
  for (uint32_t block = 0; block < device.sms(); block += 11) {
    const Walk walk{.stride = kStride, .block = block};
    device.flushL2();
    note(Record("walk_dram"), walk, walkAndRead(device, walk));
    note(Record("walk_l2_again"), walk, walkAndRead(device, walk));
    // An atomic operation goes to the line's own partition every time.
    device.flushL2();
    walkAndRead(device, walk, true);
    note(Record("walk_atomic"), walk, walkAndRead(device, walk, true));
  }
  device.flushL2();
  const Walk sectors{.stride = 32, .samples = 64};
  note(Record("walk_sectors"), sectors, walkAndRead(device, sectors));
}

__global__ void circleL1(const char* zeros, uint32_t lines, int* out) {
  uint32_t start = 0;
#pragma unroll 1
  for (int pass = 0; pass < 3; ++pass) {
    start = now();
#pragma unroll 1
    for (uint32_t line = 0; line < lines; ++line)
      zeros += __ldca(reinterpret_cast<const int*>(zeros + line * kLine) + threadIdx.x);
  }
  out[0] = (now() - start) / lines;
  out[1] = zeros == nullptr;
}

void probeL1Capacity(const Device& device) {
  constexpr uint32_t kStep = 4 * kKiB;
  const uint32_t most = device.properties().sharedMemPerMultiprocessor;
  for (const uint32_t carveout : {8 * 1024u, 32 * 1024u, 64 * 1024u, 100 * 1024u, most}) {
    check(cudaFuncSetAttribute(circleL1, cudaFuncAttributePreferredSharedMemoryCarveout, 0));
    const uint32_t shared = carveout - device.properties().reservedSharedMemPerBlock;
    std::vector<int> cycles;
    for (uint32_t bytes = kStep; bytes + carveout <= most + 64 * kKiB; bytes += kStep) {
      launch(circleL1, {1, 32, shared}, device.zeros(), bytes / kLine, device.results());
      cycles.push_back(device.slowest(1));
    }
    Record("l1_capacity").number("carveout", carveout).number("step", kStep).list("cycles", cycles);
  }
}

__global__ void readAtRandom(const int* zeros, uint32_t lines, uint32_t rounds, int* out) {
  const uint32_t warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int sum = 0;
#pragma unroll 4
  for (uint32_t i = 0; i < rounds; ++i)
    sum |= zeros[uint64_t{__umulhi(scramble(scramble(warp * rounds + i)), lines)} * 32 + threadIdx.x % 32];
  if (sum) *out = sum;
}

/// After all SMs have read a span at random, the share of it that still hits is the share that L2 holds.
void probeL2Capacity(const Device& device) {
  for (const double share : {0.4, 0.5, 0.6, 0.75, 1.0, 1.5, 2.0}) {
    const uint32_t lines = share * device.properties().l2CacheSize / kLine;
    const Shape shape{device.sms() * 4, 256};
    device.flushL2();
    launch(readAtRandom, shape, reinterpret_cast<int*>(device.zeros()), lines, lines * 16 / (shape.grid * 8),
           device.results());
    const Walk walk{.stride = kLine, .places = lines, .samples = 512};
    note(Record("l2_capacity"), walk, walkAndRead(device, walk));
  }
}

/// An element-wise kernel's only load. Gives each warp's cycles before it and cycles in it.
__global__ void loadOnce(const int2* zeros, int2* out) {
  const uint32_t start = now();
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread == ~0u) return;  // The next reading waits for the index.
  const uint32_t issued = now();
  const int2 word = __ldca(zeros + thread);
  if (word.x | word.y) return;
  const uint32_t arrived = now();
  out[thread / 32] = make_int2(issued - start, arrived - issued);
}

std::vector<int> deciles(std::vector<int> values) {
  std::sort(values.begin(), values.end());
  std::vector<int> result;
  for (size_t i = 0; i <= 10; ++i) result.push_back(values[(values.size() - 1) * i / 10]);
  return result;
}

void countFirstLoads(const Device& device) {
  for (const Shape& shape :
       {Shape{1, 32}, Shape{device.sms(), 32}, Shape{device.sms(), 256}, Shape{device.sms() * 2, 256},
        Shape{device.sms() * 8, 256}, Shape{device.sms() * 32, 256}})
    for (const uint64_t offset : {0 * kMiB, 256 * kMiB, 512 * kMiB}) {
      launch(loadOnce, shape, reinterpret_cast<int2*>(device.zeros() + offset), device.results<int2>());
      std::vector<int> before, during;
      for (const int2 warp : device.read<int2>(shape.grid * shape.block / 32))
        before.push_back(warp.x), during.push_back(warp.y);
      Record record("cold_first_load");
      record.number("grid", shape.grid).number("block", shape.block);
      record.list("before", deciles(before)).list("cycles", deciles(during)).withCounters();
    }
}

}  // namespace

void probeLatency(const Device& device) {
  probeLevels(device);
  probeL1Capacity(device);
  probeL2Capacity(device);
}

void countLatency(const Device& device) {
  countFirstLoads(device);
  for (const uint64_t stride :
       {uint64_t{32}, 4096 + 128ul, 256 * kKiB + 128, 2 * kMiB + 128, device.zeroBytes() / 128}) {
    const Walk walk{.stride = stride, .samples = 96};
    note(Record("cold_walk"), walk, walkAndRead(device, walk)).withCounters();
  }
  for (uint64_t span = 16 * kMiB; span <= device.zeroBytes(); span *= 4) {
    const Walk walk{.stride = kLine, .places = static_cast<uint32_t>(span / kLine)};
    note(Record("cold_walk"), walk, walkAndRead(device, walk)).withCounters();
  }
}

}  // namespace warpsim::probes
