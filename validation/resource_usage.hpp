// What the compiler says that kernels use: `ptxas -v`, `nvlink -v` and `cuobjdump --dump-resource-usage`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsim::validation {

/// The bytes that the code's spill instructions move, each counted once.
struct Spills {
  uint32_t storeBytes = 0;
  uint32_t loadBytes = 0;
};

struct ResourceUsage {
  std::string name;           ///< Demangled.
  uint32_t architecture = 0;  ///< 0 where the text does not say.
  uint32_t registers = 0;
  uint32_t sharedBytes = 0;          ///< As printed.
  std::optional<uint32_t> barriers;  ///< cuobjdump does not print them, nor do older compilers.
  std::optional<Spills> spills;      ///< Only ptxas prints them.
  uint32_t stackBytes = 0;           ///< Local memory per thread, for spills and for arrays.
  bool linked = false;               ///< The figures are a linked binary's, not the assembler's.

  /// From sm_90 on, a linked binary's figure includes the KiB that the driver reserves.
  uint32_t ownSharedBytes(uint32_t assumedArchitecture) const;
};

/// Other lines, as in a build's log, are passed over. Text without any kernel is an Error. Where the linker
/// repeats a kernel of the assembler's, its figures are the final ones.
std::vector<ResourceUsage> parseResourceUsage(std::string_view text, const std::string& source);

/// The entries of the newest code that runs on this architecture, and those that name none.
std::vector<ResourceUsage> usageFor(std::vector<ResourceUsage> usages, uint32_t architecture);

}  // namespace warpsim::validation
