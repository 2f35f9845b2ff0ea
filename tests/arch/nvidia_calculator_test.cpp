#include <fmt/format.h>

#include <random>

#include <warpsim/arch/allocation.hpp>

#include "support/catch.hpp"
#include "support/prerequisites.hpp"

#ifndef WARPSIM_OCCUPANCY_HEADER

TEST_CASE("blocks per SM equal cuda_occupancy.h") { skipWithout("the CUDA Toolkit's cuda_occupancy.h"); }

#else

#include WARPSIM_OCCUPANCY_HEADER

using namespace warpsim;

namespace {

/// What the driver tells the header of a device. It is stated here again so that the GPU files are tested
/// too.
struct Device {
  int architecture, warps, registers, blockRegisters, sharedKiB;
};
constexpr Device kDevices[] = {
    {30, 64, 65536, 65536, 48},   {32, 64, 65536, 32768, 48},   {35, 64, 65536, 65536, 48},
    {37, 64, 131072, 65536, 112}, {50, 64, 65536, 65536, 64},   {52, 64, 65536, 65536, 96},
    {53, 64, 65536, 32768, 64},   {60, 64, 65536, 65536, 64},   {61, 64, 65536, 65536, 96},
    {62, 64, 65536, 32768, 64},   {70, 64, 65536, 65536, 96},   {72, 64, 65536, 65536, 96},
    {75, 32, 65536, 65536, 64},   {80, 64, 65536, 65536, 164},  {86, 48, 65536, 65536, 100},
    {87, 48, 65536, 65536, 164},  {88, 48, 65536, 65536, 100},  {89, 48, 65536, 65536, 100},
    {90, 64, 65536, 65536, 228},  {100, 64, 65536, 65536, 228}, {101, 48, 65536, 65536, 228},
    {103, 64, 65536, 65536, 228}, {110, 48, 65536, 65536, 228}, {120, 48, 65536, 65536, 100},
    {121, 48, 65536, 65536, 100}};

cudaOccDeviceProp propertiesOf(const Device& device) {
  cudaOccDeviceProp properties;
  properties.computeMajor = device.architecture / 10;
  properties.computeMinor = device.architecture % 10;
  properties.maxThreadsPerBlock = 1024;
  properties.maxThreadsPerMultiprocessor = device.warps * 32;
  properties.regsPerBlock = device.blockRegisters;
  properties.regsPerMultiprocessor = device.registers;
  properties.warpSize = 32;
  properties.numSms = 1;
  properties.sharedMemPerBlock = 48 * 1024;
  properties.sharedMemPerMultiprocessor = static_cast<size_t>(device.sharedKiB) * 1024;
  properties.reservedSharedMemPerBlock = device.architecture >= 80 ? 1024 : 0;
  properties.sharedMemPerBlockOptin =
      properties.sharedMemPerMultiprocessor - properties.reservedSharedMemPerBlock;
  return properties;
}

struct Launch {
  Shape shape;
  cudaOccDeviceState state;
  bool partitioned = false;
};

Launch randomLaunch(const Device& device, std::mt19937& random) {
  const auto below = [&](int bound) {
    return static_cast<uint32_t>(random() % static_cast<uint32_t>(bound));
  };
  Launch launch;
  Shape& shape = launch.shape;
  shape.block.x = below(2) == 0 ? 1 + below(1056 >> below(4)) : 32 * (1 + below(32));
  // The header takes 255 registers on 3.0 and 256 from 7.0 on, where the documents and the compiler stop at
  // 63 and 255.
  shape.registers = below(device.architecture == 30 ? 64 : 256 >> below(3));
  shape.staticShared = below(2) * below(48 * 1024 >> below(8));
  shape.dynamicShared = below(2) * below(device.sharedKiB * 1100 >> below(8));
  shape.barriers = below(17) >> below(4);
  launch.partitioned = below(2) == 0 && (device.architecture == 52 || device.architecture == 53 ||
                                         device.architecture == 61 || device.architecture == 62);
  if (below(2) == 0) return launch;
  if (device.architecture >= 70) {
    const uint32_t percent = below(101);
    launch.state.carveoutConfig = static_cast<int>(percent);
    shape.carveout = percent * static_cast<uint32_t>(device.sharedKiB) * 1024 / 100;
  } else if (device.architecture < 50) {
    const uint32_t less = below(3);
    launch.state.cacheConfig = std::array{CACHE_PREFER_SHARED, CACHE_PREFER_EQUAL, CACHE_PREFER_L1}[less];
    shape.carveout = (static_cast<uint32_t>(device.sharedKiB) - 16 * less) * 1024;
  }
  return launch;
}

/// Negative if the header does not know the device.
int nvidiasBlocks(const cudaOccDeviceProp& properties, const Launch& launch) {
  cudaOccFuncAttributes attributes;
  attributes.maxThreadsPerBlock = 1024;
  attributes.numRegs = static_cast<int>(launch.shape.registers);
  attributes.sharedSizeBytes = launch.shape.staticShared;
  attributes.partitionedGCConfig = launch.partitioned ? PARTITIONED_GC_ON : PARTITIONED_GC_OFF;
  attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  attributes.maxDynamicSharedSizeBytes = launch.shape.dynamicShared;
  attributes.numBlockBarriers = static_cast<int>(launch.shape.barriers);
  cudaOccResult result;
  const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &properties, &attributes, &launch.state, static_cast<int>(launch.shape.block.x),
      launch.shape.dynamicShared);
  return error == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : -1;
}

}  // namespace

TEST_CASE("blocks per SM equal cuda_occupancy.h") {
  constexpr int kLaunches = 100'000;
  for (const Device& device : kDevices) {
    const cudaOccDeviceProp properties = propertiesOf(device);
    if (nvidiasBlocks(properties, {}) < 0) {
      WARN("this toolkit's header does not know sm_" << device.architecture);
      continue;
    }
    arch::Gpu gpu = arch::loadGpu(fmt::format("sm_{}", device.architecture));
    std::mt19937 random(static_cast<uint32_t>(device.architecture));
    int fitting = 0;
    for (int i = 0; i < kLaunches; ++i) {
      const Launch launch = randomLaunch(device, random);
      gpu.sm.partitionedCaching = launch.partitioned;
      const Shape& shape = launch.shape;
      const auto ours = static_cast<int>(arch::calculateOccupancy(gpu, shape).capacity.blocksPerSm);
      fitting += ours > 0;
      if (ours == nvidiasBlocks(properties, launch)) continue;
      CAPTURE(gpu.name, shape.block.x, shape.registers, shape.sharedBytes(), shape.carveout.value_or(1),
              shape.barriers, launch.partitioned);
      REQUIRE(ours == nvidiasBlocks(properties, launch));
    }
    CHECK(fitting > kLaunches / 2);
    CHECK(fitting < kLaunches);
  }
}

#endif
