// Hopper's mbarriers and tensor copies, as the PTX manual defines them.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include "workload.cuh"

namespace workloads {

__device__ inline uint32_t sharedAddress(const void* pointer) { return __cvta_generic_to_shared(pointer); }

/// Orders ordinary accesses to shared memory before those of the copy engine and the tensor cores.
__device__ inline void fenceAsyncProxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

struct Mbarrier {
  uint64_t state;

  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(sharedAddress(this)), "r"(arrivals)
                 : "memory");
    fenceAsyncProxy();
  }
  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(sharedAddress(this)) : "memory");
  }
  __device__ void arriveAndExpect(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(sharedAddress(this)),
                 "r"(bytes)
                 : "memory");
  }
  /// Until phase number `phase` is complete.
  __device__ void wait(int phase) {
    for (int done = 0; !done;) {
      asm volatile(
          "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"
          : "=r"(done)
          : "r"(sharedAddress(this)), "r"(phase & 1)
          : "memory");
    }
  }
};

__device__ inline void loadTile(void* to, const CUtensorMap& map, int x, int y, Mbarrier& barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], "
      "[%4];" ::"r"(sharedAddress(to)),
      "l"(&map), "r"(x), "r"(y), "r"(sharedAddress(&barrier))
      : "memory");
}

/// Describes a row-major matrix of `extent` (x, y) elements that is copied in tiles of `tile`.
template <class T>
CUtensorMap tensorMap(const Buffer<T>& matrix, CUtensorMapDataType type, dim3 extent, dim3 tile,
                      CUtensorMapSwizzle swizzle) {
  void* encode = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuTensorMapEncodeTiled");
  const cuuint64_t sizes[] = {extent.x, extent.y}, rowBytes[] = {extent.x * sizeof(T)};
  const cuuint32_t box[] = {tile.x, tile.y}, steps[] = {1, 1};
  CUtensorMap map;
  const CUresult status = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, type, 2, matrix.data(), sizes, rowBytes, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
      CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS) throw std::runtime_error("the driver refused a tensor map");
  return map;
}

}  // namespace workloads
