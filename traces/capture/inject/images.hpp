// Swaps each image that the program loads for one with hooks.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "link.hpp"

namespace warpsim::capture {

/// A cubin as the program brought it.
struct OriginalCubin {
  std::string bytes;
  uint64_t hash = 0;
  bool hooked = false;
  bool mayBeTraced = true;  ///< False if the filter leaves out all of its kernels.
};

/// What the program asked of the driver's compiler.
struct JitOptions {
  unsigned count = 0;
  CUjit_option* names = nullptr;
  void** values = nullptr;
};

class Images {
 public:
  explicit Images(Link& link) : link_(link) {}

  /// What to load in place of a cubin, a fat binary or PTX. It lives as long as the process, since the
  /// driver loads from it lazily.
  const void* withHooks(const void* image, const JitOptions& options);
  /// The same for a file.
  const char* fileWithHooks(const char* path, const JitOptions& options);

  std::shared_ptr<const OriginalCubin> originalOf(std::string_view loadedCubin);

 private:
  std::string rewrite(const char* image, const JitOptions& options);
  std::string rewriteCubin(std::string_view cubin);
  const char* keep(std::string bytes);

  Link& link_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::string> keptByHash_;
  std::unordered_map<uint64_t, std::shared_ptr<const OriginalCubin>> originalByHookedCode_;
};

}  // namespace warpsim::capture
