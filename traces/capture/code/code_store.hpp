#pragma once

#include <filesystem>
#include <future>
#include <map>
#include <mutex>
#include <string>

#include <warpsim/traces/capture/code/kernel_code.hpp>

namespace warpsim::capture {

struct StoredKernel {
  KernelCode code;
  uint32_t registers = 0;
  uint32_t barriers = 0;
};

/// The modules of a capture. Each kernel is disassembled once, by the first thread that asks for it.
class CodeStore {
 public:
  CodeStore(std::filesystem::path nvdisasm, std::filesystem::path scratchFolder);

  /// If it cannot be stored, only its own kernels fail.
  void addModule(uint64_t hash, std::string_view cubin);
  const StoredKernel& kernel(uint64_t module, const std::string& name);

 private:
  std::filesystem::path pathOf(uint64_t module) const;
  StoredKernel load(uint64_t module, const std::string& name) const;

  std::filesystem::path nvdisasm_;
  std::filesystem::path folder_;
  std::mutex mutex_;
  std::map<uint64_t, std::string> whyNotStored_;
  std::map<std::pair<uint64_t, std::string>, std::shared_future<StoredKernel>> kernels_;
};

}  // namespace warpsim::capture
