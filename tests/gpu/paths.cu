// Kernels whose paths are hard to rebuild. Prints a checksum of each result, which tracing must not change.
#include <cooperative_groups.h>

#include <cub/device/device_scan.cuh>

#include "checksum.cuh"

__global__ void saxpy(unsigned* out, const unsigned* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] += 3 * in[i];
}

__global__ void collatz(unsigned* out, const unsigned* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned steps = 0;
  for (unsigned n = in[i] % 200 + 1; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
  out[i] = steps;
}

/// Its loop ends in a branch with two predicates.
__global__ void escape(unsigned* out, const unsigned* in, int limit) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = in[i];
  int steps = 0;
#pragma unroll 1
  do {
    x = x * x + 12345;
  } while ((++steps < limit) & (x > 0x20000000));
  out[i] = steps;
}

__global__ void nested(unsigned* out, const unsigned* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned sum = 0;
  for (unsigned a = 0; a < in[i] % 7; ++a) {
    if (in[i + a] % 3 == 0) continue;
    for (unsigned b = 0; b < in[i + 2 * a] % 5; ++b) {
      sum += in[(sum + b) % 4096];
      if (sum % 11 == 0) break;
      if (sum % 97 == 0) return;
    }
    if (sum % 13 == 0) break;
  }
  out[i] = sum;
}

__device__ __noinline__ unsigned fibonacci(unsigned n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ __noinline__ unsigned twice(unsigned n) { return 2 * n; }
__device__ __noinline__ unsigned loadFrom(const unsigned* from) { return *from; }
__device__ unsigned (*functions[])(unsigned) = {fibonacci, twice};

__global__ void calls(unsigned* out, const unsigned* in) {
  __shared__ unsigned tile[128];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned local[9];
  for (int k = 0; k < 9; ++k) local[k] = in[i + k];
  tile[threadIdx.x] = in[i];
  __syncthreads();
  const unsigned* places[] = {in + i, tile + (threadIdx.x ^ 1), local + in[i] % 9};
  out[i] = functions[in[i] % 2](in[i] % 5) + loadFrom(places[(i / 32) % 3]);
}

__global__ void slowMath(unsigned* out, const unsigned* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = i % 5 ? in[i] : 1e-40f * in[i];
  out[i] = sinf(x) * 100 + sqrtf(x) + 1 / (double(x) + 1) + (uint64_t{in[i]} << i % 20) / (in[i + 1] + 1);
}

__global__ void jumpTable(unsigned* out, const unsigned* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = in[i];
  for (int round = 0; round < 3; ++round) {
    asm("{ t: .branchtargets a, b, c, d; .reg .u32 k; and.b32 k, %0, 3; brx.idx k, t;"
        "a: mad.lo.u32 %0, %0, 7, 1; bra e; b: shr.u32 %0, %0, 3; bra e;"
        "c: mul.lo.u32 %0, %0, %0; xor.b32 %0, %0, 5; bra e; d: popc.b32 %0, %0; e: }"
        : "+r"(x));
  }
  out[i] = x;
}

__global__ void divergentShuffle(unsigned* out, const unsigned* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = in[i];
  for (unsigned k = 0; k < in[i / 16] % 4; ++k) x += __shfl_xor_sync(0xffff << (threadIdx.x & 16), x, 1);
  __syncwarp();
  if (in[i / 32] % 2) x += __shfl_down_sync(~0u, x, 2) + __ballot_sync(~0u, x & 1);
  atomicAdd(out + x % 64, 1);
}

__global__ void tiles(unsigned* out, const unsigned* in, int n) {
  __shared__ unsigned a[16][16], b[16][17];
  const int x = threadIdx.x, y = threadIdx.y;
  unsigned sum = 0;
  for (int k = 0; k < n; k += 16) {
    a[y][x] = in[(blockIdx.y * 16 + y) * n + k + x];
    b[y][x] = in[(k + y) * n + blockIdx.x * 16 + x];
    __syncthreads();
    for (int j = 0; j < 16; ++j) sum += a[y][j] * b[j][x];
    __syncthreads();
  }
  out[(blockIdx.y * 16 + y) * n + blockIdx.x * 16 + x] = sum;
}

__global__ void namedBarriers(unsigned* out, const unsigned* in) {
  extern __shared__ unsigned slots[];
  const unsigned pair = threadIdx.x / 64;
  if (threadIdx.x % 64 < 32) {
    slots[threadIdx.x] = in[threadIdx.x];
    asm volatile("bar.arrive %0, 64;" ::"r"(pair + 1) : "memory");
  } else {
    asm volatile("bar.sync %0, 64;" ::"r"(pair + 1) : "memory");
    __nanosleep(100);
    out[blockIdx.x * blockDim.x + threadIdx.x] = slots[threadIdx.x - 32];
  }
}

__global__ void gridSync(unsigned* out, const unsigned* in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i];
  cooperative_groups::this_grid().sync();
  const unsigned other = out[(i + 300) % (gridDim.x * blockDim.x)];
  cooperative_groups::this_grid().sync();
  out[i] = other;
}

__global__ void prints(unsigned* out) {
  if (threadIdx.x == 3) printf("from the device\n");
  out[threadIdx.x] = 1;
}

int main(int argc, char** argv) {
  const int scale = argc > 1 ? std::atoi(argv[1]) : 1;
  Buffers data(65536 * scale * scale);
  unsigned *out = data.out, *in = data.in;
  const int blocks = 4 * scale * scale;
  saxpy<<<blocks * 16, 96>>>(out, in, blocks * 1500);
  data.report("saxpy");
  collatz<<<blocks, 128>>>(out, in);
  data.report("collatz");
  escape<<<blocks, 128>>>(out, in, 20);
  data.report("escape");
  nested<<<blocks, 100>>>(out, in);
  data.report("nested");
  calls<<<blocks, 128>>>(out, in);
  data.report("calls");
  slowMath<<<blocks, 128>>>(out, in);
  data.report("slowMath");
  jumpTable<<<blocks, 128>>>(out, in);
  data.report("jumpTable");
  divergentShuffle<<<blocks, 128>>>(out, in);
  data.report("divergentShuffle");
  tiles<<<dim3(2 * scale, 2 * scale), dim3(16, 16)>>>(out, in, 32 * scale);
  data.report("tiles");
  cudaFuncSetAttribute(namedBarriers, cudaFuncAttributePreferredSharedMemoryCarveout, 50);
  namedBarriers<<<blocks, 192, 768>>>(out, in);
  data.report("namedBarriers");
  void* arguments[] = {&out, &in};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(gridSync), 8, 64, arguments);
  data.report("gridSync");
  size_t bytes = 0;
  void* scratch = nullptr;
  cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, data.size);
  cudaMalloc(&scratch, bytes);
  cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, data.size);
  data.report("scan");
  prints<<<1, 32>>>(out);
  data.report("prints");
}
