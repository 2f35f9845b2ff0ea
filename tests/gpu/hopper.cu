// Asynchronous copies, mbarriers, clusters and wgmma. Prints a checksum of each result.
#include <cooperative_groups.h>
#include <cudaTypedefs.h>
#include <dlfcn.h>

#include "checksum.cuh"

__device__ unsigned shared(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ void initialise(uint64_t* barrier, unsigned count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared(barrier)), "r"(count) : "memory");
}

__device__ void arrive(uint64_t* barrier) {
  asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared(barrier)) : "memory");
}

__device__ void expect(uint64_t* barrier, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(barrier)), "r"(bytes)
               : "memory");
}

__device__ void await(uint64_t* barrier, unsigned parity) {
  asm volatile(
      "{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1, 10000000; @!p bra again; }" ::
          "r"(shared(barrier)),
      "r"(parity)
      : "memory");
}

/// One warp loads tiles of 16 x 32 words through two stages, and two warps add them up.
__global__ void tensorPipeline(unsigned* out, const __grid_constant__ CUtensorMap from,
                               const __grid_constant__ CUtensorMap to) {
  __shared__ alignas(128) unsigned tile[2][512];
  __shared__ uint64_t full[2], empty[2];
  if (threadIdx.x < 2) {
    initialise(full + threadIdx.x, 1);
    initialise(empty + threadIdx.x, 64);
  }
  __syncthreads();
  unsigned sum = 0;
  for (int step = 0; step < 6; ++step) {
    const int stage = step % 2, parity = step / 2 % 2;
    if (threadIdx.x == 0) {
      await(empty + stage, parity ^ 1);
      expect(full + stage, sizeof tile[0]);
      asm volatile(
          "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%3, %4}], "
          "[%2];" ::"r"(shared(tile[stage])),
          "l"(&from), "r"(shared(full + stage)), "r"(step * 32), "r"(blockIdx.x * 16)
          : "memory");
    } else if (threadIdx.x >= 32) {
      await(full + stage, parity);
      for (int i = threadIdx.x - 32; i < 512; i += 64) sum += tile[stage][i];
      arrive(empty + stage);
    }
  }
  out[blockIdx.x * 96 + threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%2, %3}], [%1];"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(&to),
      "r"(shared(tile[0])), "r"(64), "r"(blockIdx.x * 16 + 16)
      : "memory");
}

__global__ void copies(unsigned* out, const unsigned* in) {
  __shared__ alignas(128) unsigned tile[768];
  __shared__ uint64_t done[2];
  if (threadIdx.x < 2) initialise(done + threadIdx.x, threadIdx.x == 0 ? 1 : 64);
  __syncthreads();
  if (threadIdx.x == 0) {
    expect(done, 1024);
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 1024, [%2];" ::"r"(
            shared(tile)),
        "l"(in + blockIdx.x * 256), "r"(shared(done))
        : "memory");
  }
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared(tile + 256 + 4 * threadIdx.x)),
               "l"(in + 4 * threadIdx.x), "r"(threadIdx.x < 40 ? 16 : 0)
               : "memory");
  asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(shared(done + 1)) : "memory");
  arrive(done + 1);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group; cp.async.wait_group 0;" ::"r"(
                   shared(tile + 512 + threadIdx.x)),
               "l"(in + threadIdx.x)
               : "memory");
  await(done, 0);
  await(done + 1, 0);
  unsigned x = 0, y = 0;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
               : "=r"(x), "=r"(y)
               : "r"(shared(tile + 4 * threadIdx.x)));
  out[blockIdx.x * 64 + threadIdx.x] = x + y + tile[256 + threadIdx.x * 3] + tile[512 + threadIdx.x];
  if (threadIdx.x != 0) return;
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 512;"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(out + 4096 + blockIdx.x * 128),
      "r"(shared(tile))
      : "memory");
}

/// Each block signals its neighbour, and multicasts half of a tile to both.
__global__ void __cluster_dims__(1, 2, 1) clusters(unsigned* out, const __grid_constant__ CUtensorMap from) {
  __shared__ alignas(128) unsigned tile[2][512];
  __shared__ uint64_t ready, full;
  const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
  const unsigned rank = cluster.block_rank();
  if (threadIdx.x == 0) {
    initialise(&ready, 1);
    initialise(&full, 1);
  }
  cluster.sync();
  if (threadIdx.x == 0) {
    expect(&full, sizeof tile);
    asm volatile(
        "{ .reg .u32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
        "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [remote]; }" ::"r"(shared(&ready)),
        "r"(rank ^ 1)
        : "memory");
    await(&ready, 0);
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1, {%3, %4}], [%2], %5;" ::"r"(shared(tile[rank])),
        "l"(&from), "r"(shared(&full)), "r"(rank * 32), "r"(blockIdx.x * 16), "h"(uint16_t{3})
        : "memory");
  }
  await(&full, 0);
  cluster.sync();
  out[(blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.x] =
      cluster.map_shared_rank(tile[rank], rank ^ 1)[threadIdx.x];
  cluster.sync();
}

__global__ void groupProduct(unsigned* out, const unsigned* in, int steps) {
  __shared__ alignas(128) unsigned tile[2048];
  for (int i = threadIdx.x; i < 2048; i += 128) tile[i] = in[i] & 0x3c003c00;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  const uint64_t matrix = shared(tile) / 16 | uint64_t{8} << 16 | uint64_t{16} << 32;
  float d[4] = {};
  for (int step = 0; step < steps; ++step) {
    asm volatile(
        "wgmma.fence.sync.aligned;"
        "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
        "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "l"(matrix)
        : "memory");
  }
  out[blockIdx.x * 128 + threadIdx.x] = __float_as_uint(d[0] + d[1] + d[2] + d[3]);
}

/// 200 rows of 224 words, 1,024 bytes apart, in boxes of 16 x 32.
CUtensorMap mapOf(unsigned* words) {
  void* encode = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuTensorMapEncodeTiled");
  const cuuint64_t size[] = {224, 200}, strides[] = {1024};
  const cuuint32_t box[] = {32, 16}, steps[] = {1, 1};
  CUtensorMap map;
  reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, words, size, strides, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

int main() {
  Buffers data(65536);
  copies<<<3, 64>>>(data.out, data.in);
  data.report("copies");
  groupProduct<<<2, 128>>>(data.out, data.in, 5);
  data.report("groupProduct");
  tensorPipeline<<<3, 96>>>(data.out, mapOf(data.in), mapOf(data.out));
  data.report("tensorPipeline");
  clusters<<<dim3(2, 4), 64>>>(data.out, mapOf(data.in));
  data.report("clusters");
}
