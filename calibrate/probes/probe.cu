#include "probe.cuh"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <stdexcept>

namespace warpsim::probes {
namespace {

constexpr uint64_t kResultBytes = 32 * kMiB;
constexpr uint64_t kMostZeroBytes = 4096 * kMiB;
constexpr uint32_t kSharedWithoutOptIn = 48 * kKiB;

uint32_t launches = 0;

uint64_t flushBytes(const cudaDeviceProp& properties) { return 4ull * properties.l2CacheSize; }

__global__ void readAll(const int4* data, uint64_t count, int* out) {
  const uint64_t i = blockIdx.x * uint64_t{blockDim.x} + threadIdx.x;
  if (i < count && data[i].x != 0) *out = 0;
}

__global__ void compareTimers(uint32_t duration, int* out) {
  const uint32_t firstStep = awaitTimerStep();
  const uint32_t start = now();
  while (nanoseconds() - firstStep < duration) {
  }
  const uint32_t lastStep = awaitTimerStep();
  out[0] = now() - start;
  out[1] = lastStep - firstStep;
}

cudaEvent_t makeEvent() {
  cudaEvent_t event;
  check(cudaEventCreate(&event));
  return event;
}

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

Record::Record(const char* probe) : line_(std::string("{\"probe\":\"") + probe + '"') {}

Record::~Record() {
  if (std::uncaught_exceptions() == 0) std::printf("%s}\n", line_.c_str());
}

Record& Record::number(const char* key, double value) {
  char digits[32];
  std::snprintf(digits, sizeof digits, value == static_cast<int64_t>(value) ? "%.0f" : "%.6g", value);
  line_ += std::string(",\"") + key + "\":" + digits;
  return *this;
}

Record& Record::text(const char* key, const std::string& value) {
  line_ += std::string(",\"") + key + "\":\"" + value + '"';
  return *this;
}

Record& Record::list(const char* key, const std::vector<int>& values) {
  line_ += std::string(",\"") + key + "\":[";
  for (size_t i = 0; i < values.size(); ++i) line_ += (i ? "," : "") + std::to_string(values[i]);
  line_ += ']';
  return *this;
}

Record& Record::withCounters() { return number("launch", launches - 1); }

Device::Device() {
  check(cudaGetDeviceProperties(&properties_, 0));
  if (properties_.major < 8) throw std::runtime_error("the probes need compute capability 8.0 or later");
  size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total));
  zeroBytes_ = std::min<uint64_t>(kMostZeroBytes, std::bit_floor(free / 2));
  if (zeroBytes_ < 1024 * kMiB) throw std::runtime_error("the probes need 2 GiB of free device memory");
  check(cudaMalloc(&zeros_, zeroBytes_ + flushBytes(properties_)));
  check(cudaMemset(zeros_, 0, zeroBytes_ + flushBytes(properties_)));
  check(cudaMalloc(&results_, kResultBytes));
}

uint32_t Device::sharedFor(uint32_t blocks) const {
  const uint32_t share = properties_.sharedMemPerMultiprocessor / blocks / 128 * 128;
  return share - properties_.reservedSharedMemPerBlock;
}

void Device::flushL2() const {
  const uint64_t count = flushBytes(properties_) / sizeof(int4);
  launch(readAll, {static_cast<uint32_t>(count / 256), 256}, reinterpret_cast<int4*>(zeros_ + zeroBytes_),
         count, results());
}

int Device::slowest(size_t count) const {
  const std::vector<int> values = read(count);
  return *std::max_element(values.begin(), values.end());
}

double launchKernel(const void* kernel, const Shape& shape, void** arguments) {
  static const cudaEvent_t before = makeEvent(), after = makeEvent();
  if (shape.sharedBytes > kSharedWithoutOptIn)
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.sharedBytes));
  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {shape.cluster, 1, 1};
  const cudaLaunchConfig_t config{shape.grid, shape.block, shape.sharedBytes,
                                  nullptr,    &cluster,    shape.cluster > 1 ? 1u : 0u};
  check(cudaEventRecord(before));
  check(cudaLaunchKernelExC(&config, kernel, arguments));
  check(cudaEventRecord(after));
  check(cudaEventSynchronize(after));
  ++launches;
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, before, after));
  return milliseconds * 1e6;
}

double measureGigahertz(const Device& device) {
  launch(compareTimers, {1, 1}, 2'000'000, device.results());
  const std::vector<int> spans = device.read(2);
  return static_cast<double>(spans[0]) / spans[1];
}

}  // namespace warpsim::probes
