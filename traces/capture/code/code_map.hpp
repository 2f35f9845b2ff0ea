#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <warpsim/traces/capture/code/kernel_code.hpp>

namespace warpsim::capture {

inline constexpr uint32_t kNoInstruction = ~0u;

/// Where a kernel's code lay on the GPU in one launch.
class CodeMap {
 public:
  CodeMap(const KernelCode& code, const std::map<std::string, uint64_t>& addresses) {
    for (const FunctionLayout& function : code.functions) {
      const auto found = addresses.find(function.name);
      if (found != addresses.end()) placed_.push_back({found->second, &function});
    }
  }

  /// The instruction that a hook at `pc` reports, or kNoInstruction.
  uint32_t instructionAt(uint64_t pc) const {
    const Placed* placed = holderOf(pc);
    if (placed == nullptr) return kNoInstruction;
    const FunctionLayout& function = *placed->function;
    const auto index = static_cast<uint32_t>((pc - placed->address) / kInstructionBytes);
    if (index < function.count) return function.first + index;
    const auto stub = function.stubs.find(index);
    return stub == function.stubs.end() ? kNoInstruction : function.first + stub->second;
  }

  /// A relative call reports its target as an offset in its own function.
  uint32_t targetOf(uint64_t pc, uint64_t target) const {
    return instructionAt(target <= UINT32_MAX ? holderOf(pc)->address + target : target);
  }

 private:
  struct Placed {
    uint64_t address;
    const FunctionLayout* function;
  };

  const Placed* holderOf(uint64_t pc) const {
    for (const Placed& placed : placed_) {
      if ((pc - placed.address) / kInstructionBytes < placed.function->hookedCount) return &placed;
    }
    return nullptr;
  }

  std::vector<Placed> placed_;
};

}  // namespace warpsim::capture
