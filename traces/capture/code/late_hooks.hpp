// The Sanitizer API's hooks that came after CUDA 12.4. They are named by their numbers, since the headers may
// lack them. Where the library does too, their instructions raise no events, and the launch is marked.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpsim::capture {

struct LateHook {
  uint32_t instruction;     ///< Its Sanitizer_InstructionId.
  const char* function;     ///< In inject/patches.cu.
  std::string_view opcode;  ///< What the opcodes that it hooks start with.
};

inline constexpr auto kLateHooks = std::to_array<LateHook>({
    {30, "onBulkLoad", "UBLKCP.S.G"},    // BULK_COPY_GLOBAL_TO_SHARED
    {34, "onCopyBarrier", "ARRIVES"},    // MEMCPY_ASYNC_BARRIER
    {35, "onBulkStore", "UBLKCP.G.S"},   // BULK_COPY_SHARED_TO_GLOBAL
    {36, "onBulkMove", "UBLKCP.S.S"},    // BULK_COPY_SHARED_TO_SHARED
    {37, "onBulkStore", "UBLKRED.G.S"},  // BULK_REDUCTION_SHARED_TO_GLOBAL
    {38, "onBulkMove", "UBLKRED.S.S"},   // BULK_REDUCTION_SHARED_TO_SHARED
});

}  // namespace warpsim::capture
