// What SMs share on the way to memory: the link between L2's partitions, queues, and merged requests.
#include <algorithm>

#include "probe.cuh"

namespace warpsim::probes {
namespace {

constexpr uint32_t kChunk = 4096;
constexpr uint32_t kChunksPerSm = 640;
constexpr uint32_t kListed = 256;

__device__ char* chunkOf(char* zeros, uint32_t chunk) {
  return zeros + (uint64_t{smId()} * kChunksPerSm + chunk) * kChunk;
}

/// Each SM times an atomic operation on each of its chunks, which tells near chunks from far ones.
__global__ void timeChunks(char* zeros, uint32_t offset, int* out) {
  for (uint32_t chunk = 0; chunk < kChunksPerSm; ++chunk) {
    auto* word = reinterpret_cast<uint32_t*>(chunkOf(zeros, chunk) + offset);
    if (atomicOr(word, blockIdx.y) != 0) return;
    const uint32_t start = now();
    if (atomicOr(word, blockIdx.y) != 0) return;
    out[smId() * kChunksPerSm + chunk] = now() - start;
  }
}

enum Side { kNone, kNear, kFar };

/// Reads its listed chunks of one side once, and writes the first few of another again and again.
__global__ void __launch_bounds__(1024)
    useSides(char* zeros, const int* lists, Side reads, Side writes, int* out) {
  constexpr uint32_t kWritten = 16;
  const uint32_t start = now();
  const int* own = lists + smId() * 2 * kListed;
  const uint32_t offset = threadIdx.x % 256 * sizeof(int4);
  int sum = 0;
#pragma unroll 1
  for (uint32_t first = threadIdx.x / 256; first < kListed; first += 16) {
    int4 words[4] = {};
#pragma unroll
    for (uint32_t i = 0; i < 4; ++i)
      if (reads)
        words[i] = __ldcg(
            reinterpret_cast<int4*>(chunkOf(zeros, own[(reads - 1) * kListed + first + 4 * i]) + offset));
#pragma unroll
    for (uint32_t i = 0; i < 4; ++i) {
      if (writes)
        *reinterpret_cast<int4*>(
            chunkOf(zeros, own[(writes - 1) * kListed + kListed - 1 - (first + 4 * i) % kWritten]) +
            offset) = {};
      sum |= words[i].x | words[i].y | words[i].z | words[i].w;
    }
  }
  __syncthreads();
  out[blockIdx.x] = now() - start + sum;
}

/// For each SM, its nearest chunks and then its farthest.
std::vector<int> listSides(const Device& device, const Shape& onePerSm) {
  launch(timeChunks, onePerSm, device.zeros(), 0, device.results());
  const std::vector<int> times = device.read(device.sms() * kChunksPerSm);
  launch(timeChunks, onePerSm, device.zeros(), kChunk - 128, device.results());
  Record("chunk_sides")
      .list("first_line", {times.begin(), times.begin() + 64})
      .list("last_line", device.read(64));
  std::vector<int> lists, chunks(kChunksPerSm);
  for (uint32_t sm = 0; sm < device.sms(); ++sm) {
    for (uint32_t i = 0; i < kChunksPerSm; ++i) chunks[i] = i;
    const int* own = &times[sm * kChunksPerSm];
    std::sort(chunks.begin(), chunks.end(), [&](int a, int b) { return own[a] < own[b]; });
    // By address again, so that no few slices get all the traffic at once.
    std::sort(chunks.begin(), chunks.begin() + kListed);
    std::sort(chunks.end() - kListed, chunks.end());
    lists.insert(lists.end(), chunks.begin(), chunks.begin() + kListed);
    lists.insert(lists.end(), chunks.end() - kListed, chunks.end());
  }
  return lists;
}

void probeLink(const Device& device) {
  constexpr const char* kNames[] = {"none", "near", "far"};
  const std::vector<int> lists = listSides(device, {device.sms(), 1, device.sharedFor(1)});
  int* listsOnDevice = device.results() + device.sms();
  check(cudaMemcpy(listsOnDevice, lists.data(), lists.size() * sizeof(int), cudaMemcpyHostToDevice));
  for (const Side reads : {kNone, kNear, kFar})
    for (const Side writes : {kNone, kNear, kFar}) {
      if (!reads && !writes) continue;
      device.flushL2();
      launch(useSides, {device.sms(), 1024, device.sharedFor(2) + 1024}, device.zeros(), listsOnDevice, reads,
             writes, device.results());
      Record record("link");
      record.text("reads", kNames[reads]).text("writes", kNames[writes]);
      record.number("bytes", device.sms() * kListed * kChunk).number("cycles", device.slowest(device.sms()));
    }
}

/// `sharers` blocks read the same 64 KiB at the same time, past L1.
__global__ void __launch_bounds__(1024)
    readTogether(const int4* zeros, uint32_t sharers, uint32_t rounds, int* out) {
  const uint32_t start = now();
  zeros += blockIdx.x / sharers * 4096 + threadIdx.x;
#pragma unroll 1
  for (uint32_t round = 0; round < rounds; ++round) {
    int sum = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int4 word = __ldcg(zeros + i * 1024);
      sum |= word.x | word.y | word.z | word.w;
    }
    zeros += sum;
  }
  __syncthreads();
  out[blockIdx.x] = now() - start + (zeros == nullptr);
}

void probeSharing(const Device& device) {
  constexpr uint32_t kRounds = 64;
  for (const uint32_t sharers : {1u, 2u, 4u, 8u, 16u, device.sms()}) {
    for (int i = 0; i < 2; ++i)
      launch(readTogether, {device.sms(), 1024, device.sharedFor(2) + 1024},
             reinterpret_cast<int4*>(device.zeros()), sharers, kRounds, device.results());
    Record("shared_reads")
        .number("sharers", sharers)
        .number("bytes", device.sms() * kRounds * 64 * kKiB)
        .number("cycles", device.slowest(device.sms()));
  }
}

/// All SMs but one read DRAM at full rate, with `warps` warps each. That one times dependent loads.
__global__ void __launch_bounds__(1024)
    walkUnderLoad(const int4* zeros, uint32_t warps, uint32_t walkStride, int* out) {
  constexpr uint32_t kSteps = 32, kLoadCycles = 300'000;
  const uint32_t start = now();
  if (blockIdx.x == 0) {
    if (threadIdx.x != 0) return;
    spinUntil(start + 20'000);
    const uint32_t begin = now();
    for (uint32_t i = 0; i < kSteps; ++i) zeros += walkStride + __ldcg(&zeros->x);
    if (zeros != nullptr) *out = (now() - begin) / kSteps;
    return;
  }
  zeros += kMiB + blockIdx.x * warps * 128 + threadIdx.x / 32 * 128 + threadIdx.x % 32;
  while (threadIdx.x < warps * 32 && now() - start < kLoadCycles) {
    int sum = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int4 word = __ldcg(zeros + i * 32);
      sum |= word.x | word.y | word.z | word.w;
    }
    zeros += gridDim.x * warps * 128 + sum;
  }
  if (zeros == nullptr) *out = 0;
}

void probeBacklog(const Device& device) {
  for (const uint32_t warps : {0, 4, 8, 16, 32})
    for (const uint32_t stride : {0, 4096 + 128}) {
      device.flushL2();
      launch(walkUnderLoad, {device.sms(), 1024, device.sharedFor(2) + 1024},
             reinterpret_cast<int4*>(device.zeros()), warps, stride / sizeof(int4), device.results());
      Record("walk_under_load")
          .number("bytes_in_flight", (device.sms() - 1) * warps * 2048)
          .number("misses", stride != 0)
          .number("cycles", device.slowest(1));
    }
}

__global__ void addToOneWord(float* word, uint32_t additions) {
#pragma unroll 1
  for (uint32_t i = 0; i < additions; ++i) atomicAdd(word, 0.0f);
}

}  // namespace

void probeContention(const Device& device) {
  probeLink(device);
  probeSharing(device);
  probeBacklog(device);
}

/// The launch outlasts its warps by the additions that are still on their way.
void countBacklog(const Device& device) {
  for (const uint32_t grid : {1u, 8u, device.sms()})
    for (const auto& [lanes, additions] :
         std::vector<std::pair<uint32_t, uint32_t>>{{1, 32}, {1, 128}, {1, 1024}, {32, 64}}) {
      launch(addToOneWord, {grid, lanes}, reinterpret_cast<float*>(device.zeros()), additions);
      Record("backlog")
          .number("grid", grid)
          .number("lanes", lanes)
          .number("additions", additions)
          .withCounters();
    }
}

}  // namespace warpsim::probes
