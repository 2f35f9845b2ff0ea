// The GPUs in an export of Nsight Systems, and which of them a process means by a CUDA device number.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include <warpsim/validation/profiles/database.hpp>

namespace warpsim::validation {

/// A figure is 0 where the export lacks it.
struct NsysDevice {
  std::string name;
  uint32_t architecture = 0;
  uint32_t sms = 0;
  uint32_t clockKhz = 0;

  bool operator==(const NsysDevice&) const = default;
};

class NsysDevices {
 public:
  explicit NsysDevices(const Database& database);

  /// Null if the export does not list it.
  const NsysDevice* find(int64_t process, int64_t cudaDevice) const;
  /// Whether `find` may be wrong: the GPUs differ, and the export does not say how this process numbered
  /// them.
  bool isInDoubt(int64_t process, int64_t cudaDevice) const;

 private:
  void readUntil2021(const Database& database);
  void readSince2021(const Database& database);

  std::map<std::pair<int64_t, int64_t>, NsysDevice> ofProcess_;
  /// By the numbers that a process has when it sees all of them.
  std::map<int64_t, NsysDevice> ofMachine_;
  bool allAlike_ = true;
};

}  // namespace warpsim::validation
