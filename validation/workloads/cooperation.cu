// Warps and blocks that wait for each other: named barriers, clusters, grid barriers and a look-back chain.
#include <cooperative_groups.h>

#include "workload.cuh"

namespace corpus {

namespace groups = cooperative_groups;

constexpr int kHalf = 128;

template <int kBarrier>
__device__ void arriveAt() {
  asm volatile("bar.arrive %0, %1;" ::"n"(kBarrier), "n"(2 * kHalf) : "memory");
}

template <int kBarrier>
__device__ void waitAt() {
  asm volatile("bar.sync %0, %1;" ::"n"(kBarrier), "n"(2 * kHalf) : "memory");
}

/// Half of the block loads, and hands its values to the other half.
__global__ void namedBarriers(const float* in, float* out, int steps) {
  constexpr int kFull = 1, kEmpty = 2;
  __shared__ float slots[kHalf];
  const int lane = threadIdx.x % kHalf;
  if (threadIdx.x < kHalf) {
    for (int step = 0; step < steps; ++step) {
      const float value = in[(blockIdx.x * steps + step) * kHalf + lane];
      waitAt<kEmpty>();
      slots[lane] = value;
      arriveAt<kFull>();
    }
    return;
  }
  float sum = 0;
  for (int step = 0; step < steps; ++step) {
    arriveAt<kEmpty>();
    waitAt<kFull>();
    sum += slots[lane];
  }
  out[blockIdx.x * kHalf + lane] = sum;
}

Checksum runNamedBarriers(int blocks, int steps) {
  const Samples in(blocks * steps * kHalf);
  const Buffer<float> out(blocks * kHalf);
  namedBarriers<<<blocks, 2 * kHalf>>>(in, out, steps);
  return out.verify(
      [&](size_t i) { return sumOfSamples(i / kHalf * steps * kHalf + i % kHalf, steps, kHalf); });
}

constexpr int kThreads = 256;

/// Each block adds up what the blocks of its cluster hold in their shared memory.
template <int kBlocks>
__global__ void __cluster_dims__(kBlocks) clusterSum(const float* in, float* out) {
  __shared__ float values[kThreads];
  const groups::cluster_group cluster = groups::this_cluster();
  values[threadIdx.x] = in[globalThread()];
  cluster.sync();
  float sum = 0;
  for (int rank = 0; rank < kBlocks; ++rank) sum += cluster.map_shared_rank(values, rank)[threadIdx.x];
  cluster.sync();
  out[globalThread()] = sum;
}

template <int kBlocks>
Checksum runClusterSum(int n) {
  const Samples in(n);
  const Buffer<float> out(n);
  clusterSum<kBlocks><<<n / kThreads, kThreads>>>(in, out);
  return out.verify(
      [](size_t i) { return sumOfSamples(i - i % (kBlocks * kThreads) + i % kThreads, kBlocks, kThreads); });
}

/// Every step moves the values one block along.
__global__ void rotateGrid(float* from, float* to, int steps) {
  for (int step = 0; step < steps; ++step) {
    to[globalThread()] = from[(globalThread() + kThreads) % gridThreads()];
    groups::this_grid().sync();
    float* const filled = to;
    to = from;
    from = filled;
  }
}

Checksum runGridBarrier(int blocks, int evenSteps) {
  const int n = blocks * kThreads;
  const Samples values(n), spare(n);
  float *from = values, *to = spare;
  void* arguments[] = {&from, &to, &evenSteps};
  check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rotateGrid), blocks, kThreads, arguments));
  return values.verify([&](size_t i) { return sample((i + evenSteps * kThreads) % n); });
}

/// A block spins until the one kDistance before it has published its total, which is never 0.
constexpr int kDistance = 64;

__global__ void chainedTotals(const float* in, volatile float* totals) {
  const int count = __syncthreads_count(in[globalThread()] > 3);
  if (threadIdx.x != 0) return;
  float before = blockIdx.x < kDistance ? 1 : 0;
  while (before == 0) before = totals[blockIdx.x - kDistance];
  totals[blockIdx.x] = before + count;
}

Checksum runChainedTotals(int blocks) {
  const Samples in(blocks * kThreads);
  const Buffer<float> totals(blocks);
  chainedTotals<<<blocks, kThreads>>>(in, totals);
  return totals.verify([](int last) {
    int total = 1;
    for (int block = last; block >= 0; block -= kDistance) {
      for (int i = 0; i < kThreads; ++i) total += sample(block * kThreads + i) > 3;
    }
    return total;
  });
}

}  // namespace corpus

workloads::Workloads workloads::cooperationWorkloads() {
  using namespace corpus;
  return {
      {"hopper", "named-barriers", [] { return runNamedBarriers(12 * kSms, 24); }},
      {"hopper", "cluster-2", [] { return runClusterSum<2>(kMi); }},
      {"hopper", "cluster-8", [] { return runClusterSum<8>(kMi); }},
      {"hopper", "grid-barrier", [] { return runGridBarrier(kSms, 16); }},
      {"hopper", "look-back", [] { return runChainedTotals(2048); }},
  };
}
