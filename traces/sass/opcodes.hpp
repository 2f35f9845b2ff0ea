// What kind of work each SASS opcode is, on any generation.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpsim::traces {

enum class Work : uint8_t {
  // Arithmetic.
  Fp32,
  Fp16,
  Fp64,
  Integer,
  IntegerMultiply,
  Special,     ///< MUFU.
  Conversion,  ///< Also bit counts, which share its unit.
  Uniform,
  Tensor,  ///< Warp-level matrix products.
  // Control.
  Nop,
  Branch,
  Exit,
  Sleep,  ///< Value: nanoseconds.
  SpecialRegister,
  SetRegisters,
  // Memory. Address: the lanes' addresses.
  Load,
  Store,
  Atomic,
  Reduction,  ///< An atomic without a result.
  Texture,
  Constant,
  Shuffle,
  Fence,
  // Synchronisation and asynchronous work.
  Barrier,  ///< Value, where the operands are registers: index + 16 x threads.
  ClusterArrive,
  ClusterWait,
  AsyncCopy,  ///< LDGSTS. Address: global. Shared: the destination.
  AsyncCommit,
  DependenceWait,  ///< DEPBAR.
  BarrierSignal,   ///< An arrival at an mbarrier. Address: the mbarrier; each lane is one signal.
  BarrierAwait,    ///< Address: the mbarrier. Value: the signals since the block's start that it awaits.
  BulkLoad,        ///< Address: global, if known. Shared: the mbarrier, one signal per lane. Value: bytes.
  BulkStore,       ///< Address: global, if known. Value: bytes.
  BulkCommit,
  GroupMma,  ///< wgmma.
  GroupWait,
  Unknown,
};

struct OpcodeInfo {
  Work work = Work::Unknown;
  /// The first that has it, where older ones have no equivalent: 80 for LDGSTS.
  uint32_t sinceArchitecture = 0;
};

/// `opcode` may have modifiers.
OpcodeInfo describeOpcode(std::string_view opcode);

/// "LDG" of "LDG.E.64".
constexpr std::string_view mnemonicOf(std::string_view opcode) { return opcode.substr(0, opcode.find('.')); }

bool hasModifier(std::string_view opcode, std::string_view modifier);

}  // namespace warpsim::traces
