// What all probes share: the device, its memory, and the records that they print.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <string>
#include <vector>

namespace warpsim::probes {

inline constexpr uint64_t kKiB = 1 << 10;
inline constexpr uint64_t kMiB = 1 << 20;

void check(cudaError_t status);

/// One measurement: a line of JSON, printed when it goes out of scope.
class Record {
 public:
  explicit Record(const char* probe);
  Record(const Record&) = delete;
  ~Record();

  Record& number(const char* key, double value);
  Record& text(const char* key, const std::string& value);
  Record& list(const char* key, const std::vector<int>& values);
  /// Ties the record to the profiler's counters for the latest launch.
  Record& withCounters();

 private:
  std::string line_;
};

struct Shape {
  uint32_t grid = 1;
  uint32_t block = 32;
  uint32_t sharedBytes = 0;
  uint32_t cluster = 1;
};

class Device {
 public:
  Device();

  const cudaDeviceProp& properties() const { return properties_; }
  uint32_t sms() const { return properties_.multiProcessorCount; }
  uint32_t maxThreads() const { return properties_.maxThreadsPerMultiProcessor; }
  /// Shared memory that lets exactly `blocks` blocks share an SM.
  uint32_t sharedFor(uint32_t blocks) const;
  bool isHopper() const { return properties_.major == 9; }

  /// Memory that holds zeros, so that a load's result can be added to the next address.
  char* zeros() const { return zeros_; }
  uint64_t zeroBytes() const { return zeroBytes_; }
  /// Replaces all that L2 holds with clean lines that no probe uses.
  void flushL2() const;

  template <class T = int>
  T* results() const {
    return static_cast<T*>(results_);
  }
  template <class T = int>
  std::vector<T> read(size_t count) const {
    std::vector<T> values(count);
    check(cudaMemcpy(values.data(), results_, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
  /// The largest of the first `count` results.
  int slowest(size_t count) const;

 private:
  cudaDeviceProp properties_;
  char* zeros_ = nullptr;
  uint64_t zeroBytes_ = 0;
  void* results_ = nullptr;
};

/// Runs a kernel to its end and gives its nanoseconds, launch overhead included.
double launchKernel(const void* kernel, const Shape& shape, void** arguments);

template <class... Parameters>
double launch(void (*kernel)(Parameters...), const Shape& shape, std::type_identity_t<Parameters>... values) {
  void* arguments[] = {&values..., nullptr};
  return launchKernel(reinterpret_cast<const void*>(kernel), shape, arguments);
}

/// SM cycles per nanosecond, as the device's two timers give it.
double measureGigahertz(const Device& device);

__device__ __forceinline__ uint64_t wideNow() {
  uint64_t cycles;
  asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles)::"memory");
  return cycles;
}

/// Using the clock's high half keeps the compiler from reading it with S2UR, which is slow.
__device__ __forceinline__ uint32_t now() {
  const uint64_t cycles = wideNow();
  return cycles + (cycles >> 63);
}

/// For many readings in a row. The zero in threadIdx.y keeps them from being moved to uniform registers.
__device__ __forceinline__ uint32_t nowInLane() {
  const uint64_t cycles = wideNow();
  return static_cast<uint32_t>(cycles) ^ (static_cast<uint32_t>(cycles >> 32) & threadIdx.y);
}

__device__ __forceinline__ uint32_t nanoseconds() {
  uint32_t time;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(time)::"memory");
  return time;
}

/// The chip-wide timer is coarse, but the moment at which it steps is exact.
__device__ __forceinline__ uint32_t awaitTimerStep() {
  const uint32_t before = nanoseconds();
  uint32_t after;
  do after = nanoseconds();
  while (after == before);
  return after;
}

__device__ __forceinline__ uint32_t smId() {
  uint32_t id;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

__device__ __forceinline__ uint32_t warpSlot() {
  uint32_t slot;
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(slot));
  return slot;
}

__device__ __forceinline__ void spinUntil(uint32_t cycle) {
  while (static_cast<int>(cycle - now()) > 0) {
  }
}

__device__ __forceinline__ uint32_t scramble(uint32_t x) {
  x *= 0x9e3779b1u;
  x ^= x >> 15;
  return x * 0x85ebca6bu;
}

__device__ __forceinline__ uint32_t sharedAddress(const void* pointer) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(pointer));
}

void probeTopology(const Device& device);
void probeDispatch(const Device& device);
void probeIssue(const Device& device);
void probePipes(const Device& device);
void probeGroupMma(const Device& device);
void probeLoadStore(const Device& device);
void probeSynchronization(const Device& device);
void probeFetch(const Device& device);
void probeLatency(const Device& device);
void probeBandwidth(const Device& device);
void probeContention(const Device& device);

// These are meant to run under the profiler, which flushes the caches and reads the counters.
void countSpans(const Device& device);
void countDispatch(const Device& device);
void countFetch(const Device& device);
void countLatency(const Device& device);
void countTraffic(const Device& device);
void countBacklog(const Device& device);

}  // namespace warpsim::probes
