// The Sanitizer's and the driver's functions. Both libraries are loaded at run time, so that the traced
// program's search path stays as it is.
#pragma once

#include <cuda.h>
#include <sanitizer.h>

#include <cstdint>
#include <string>
#include <vector>

#include <warpsim/traces/trace.hpp>

namespace warpsim::capture {

void* sanitizerSymbol(const char* name);
void* driverSymbol(const char* name);
void checkSanitizer(SanitizerResult result, const char* call);
void checkDriver(CUresult result, const char* call);

/// The second step turns a name such as cuLinkCreate into its current version.
#define WARPSIM_TEXT(name) #name
#define WARPSIM_FUNCTION(find, name)                                                       \
  [] {                                                                                     \
    static const auto found = reinterpret_cast<decltype(&name)>(find(WARPSIM_TEXT(name))); \
    return found;                                                                          \
  }()
#define TRY_SANITIZER(name, ...) WARPSIM_FUNCTION(sanitizerSymbol, name)(__VA_ARGS__)
#define SANITIZER(name, ...) checkSanitizer(TRY_SANITIZER(name, __VA_ARGS__), #name)
#define TRY_DRIVER(name, ...) WARPSIM_FUNCTION(driverSymbol, name)(__VA_ARGS__)
#define DRIVER(name, ...) checkDriver(TRY_DRIVER(name, __VA_ARGS__), #name)

/// These take what a launch does: a CUfunction or a CUkernel. The name is empty for a faulty handle.
const char* kernelName(uint64_t handle);
void loadKernel(uint64_t handle);

struct Device {
  std::string name;
  traces::DeviceAttributes attributes;
  uint32_t sharedBytesPerSm = 0;
};

/// By ordinal. The first call asks the driver, which is safe only in a callback of the driver's API.
const std::vector<Device>& devices();
std::vector<uint32_t> deviceArchitectures();

}  // namespace warpsim::capture
