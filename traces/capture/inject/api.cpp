#include "api.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include <warpsim/base/error.hpp>
#include <warpsim/traces/capture/wire/protocol.hpp>

namespace warpsim::capture {
namespace {

void* symbolOf(const char* path, const char* name) {
  void* library = dlopen(path, RTLD_NOW);
  void* symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) fail("cannot load {}: {}", name, dlerror());
  return symbol;
}

Device describe(CUdevice device) {
  // An attribute that the driver does not know stays 0.
  const auto attribute = [device](CUdevice_attribute which) {
    int value = 0;
    TRY_DRIVER(cuDeviceGetAttribute, &value, which, device);
    return static_cast<uint32_t>(value);
  };
  constexpr uint32_t kKhzPerMhz = 1000;
  char name[256] = {};
  DRIVER(cuDeviceGetName, name, sizeof name, device);
  return {name,
          {.architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
           .sms = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
           .smMhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / kKhzPerMhz,
           .dramMhz = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) / kKhzPerMhz,
           .dramBusBits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH),
           .l2Bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)},
          attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)};
}

}  // namespace

void* sanitizerSymbol(const char* name) { return symbolOf(std::getenv(kSanitizerVariable), name); }

void* driverSymbol(const char* name) { return symbolOf("libcuda.so.1", name); }

void checkSanitizer(SanitizerResult result, const char* call) {
  if (result == SANITIZER_SUCCESS) return;
  const char* reason = "unknown error";
  TRY_SANITIZER(sanitizerGetResultString, result, &reason);
  fail("{} failed: {}", call, reason);
}

void checkDriver(CUresult result, const char* call) {
  if (result != CUDA_SUCCESS) fail("{} failed with CUDA error {}", call, static_cast<int>(result));
}

const char* kernelName(uint64_t handle) {
  const char* name = nullptr;
  if (TRY_DRIVER(cuFuncGetName, &name, reinterpret_cast<CUfunction>(handle)) == CUDA_SUCCESS) return name;
  return TRY_DRIVER(cuKernelGetName, &name, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS ? name : "";
}

void loadKernel(uint64_t handle) {
  auto function = reinterpret_cast<CUfunction>(handle);
  if (TRY_DRIVER(cuFuncLoad, function) == CUDA_SUCCESS) return;
  if (TRY_DRIVER(cuKernelGetFunction, &function, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS)
    TRY_DRIVER(cuFuncLoad, function);
}

const std::vector<Device>& devices() {
  static const auto* all = [] {
    int count = 0;
    DRIVER(cuDeviceGetCount, &count);
    auto* found = new std::vector<Device>;
    for (int ordinal = 0; ordinal < count; ++ordinal) found->push_back(describe(ordinal));
    return found;
  }();
  return *all;
}

std::vector<uint32_t> deviceArchitectures() {
  std::vector<uint32_t> architectures;
  for (const Device& device : devices()) architectures.push_back(device.attributes.architecture);
  return architectures;
}

}  // namespace warpsim::capture
