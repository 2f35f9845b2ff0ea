#include <warpsim/validation/profiles/nsys_devices.hpp>

namespace warpsim::validation {
namespace {

constexpr size_t kLongestDeviceName = 256;  // As in cudaDeviceProp.

uint32_t countIn(const DatabaseRow& row, size_t cell, int64_t most = UINT32_MAX) {
  const int64_t count = row.integer(cell).value_or(0);
  return count > 0 && count <= most ? static_cast<uint32_t>(count) : 0;
}

/// From a row that starts with a name, a major and a minor compute capability, an SM count and a clock.
NsysDevice deviceIn(const DatabaseRow& row, uint32_t clockUnitsPerKhz) {
  const uint32_t major = countIn(row, 1, 99);
  return {std::string(row.text(0).substr(0, kLongestDeviceName)),
          major == 0 ? 0 : major * 10 + countIn(row, 2, 9), countIn(row, 3),
          countIn(row, 4) / clockUnitsPerKhz};
}

}  // namespace

NsysDevices::NsysDevices(const Database& database) {
  readUntil2021(database);
  if (ofProcess_.empty()) readSince2021(database);
}

/// A row for each device of each process.
void NsysDevices::readUntil2021(const Database& database) {
  database.forEachRow("TARGET_INFO_CUDA_GPU",
                      {"name", "computeCapabilityMajor", "computeCapabilityMinor", "numMultiprocessors",
                       "coreClockRate", "deviceId", "pid"},
                      [&](const DatabaseRow& row) {
                        const NsysDevice device = deviceIn(row, 1);
                        const int64_t number = row.integer(5).value_or(0);
                        ofProcess_.emplace(std::pair(row.integer(6).value_or(0), number), device);
                        allAlike_ &= ofMachine_.emplace(number, device).first->second == device;
                      });
}

/// A row for each GPU of the machine. Newer versions add a table of the numbers that each process gave them.
void NsysDevices::readSince2021(const Database& database) {
  std::map<int64_t, NsysDevice> byId;
  database.forEachRow(
      "TARGET_INFO_GPU",
      {"name", "computeMajor", "computeMinor", "smCount", "clockRate", "id", "deviceId", "cuDevice"},
      [&](const DatabaseRow& row) {
        const NsysDevice device = deviceIn(row, 1000);
        const int64_t id = row.integer(5).value_or(row.integer(6).value_or(0));
        byId.emplace(id, device);
        ofMachine_.emplace(row.integer(7).value_or(id), device);
        allAlike_ &= byId.begin()->second == device && byId.rbegin()->second == device;
      });
  database.forEachRow(
      "TARGET_INFO_CUDA_DEVICE", {"gpuId", "pid", "cudaId", "numMultiprocessors"},
      [&](const DatabaseRow& row) {
        const auto gpu = byId.find(row.integer(0).value_or(-1));
        if (gpu == byId.end()) return;
        NsysDevice& device = ofProcess_[{row.integer(1).value_or(0), row.integer(2).value_or(0)}];
        device = gpu->second;
        // A MIG instance has fewer SMs than its GPU.
        if (const uint32_t sms = countIn(row, 3)) device.sms = sms;
      });
}

const NsysDevice* NsysDevices::find(int64_t process, int64_t cudaDevice) const {
  if (const auto own = ofProcess_.find({process, cudaDevice}); own != ofProcess_.end()) return &own->second;
  if (const auto any = ofMachine_.find(cudaDevice); any != ofMachine_.end()) return &any->second;
  return allAlike_ && !ofMachine_.empty() ? &ofMachine_.begin()->second : nullptr;
}

bool NsysDevices::isInDoubt(int64_t process, int64_t cudaDevice) const {
  return !allAlike_ && !ofProcess_.contains({process, cudaDevice});
}

}  // namespace warpsim::validation
