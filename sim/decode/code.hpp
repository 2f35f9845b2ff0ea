// A program decoded for one GPU: what the issue loop needs of each instruction, in one line of the host's
// cache.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/sim/result.hpp>
#include <warpsim/traces/chunk.hpp>
#include <warpsim/traces/program.hpp>
#include <warpsim/traces/sass/opcodes.hpp>

namespace warpsim::sim {

/// What an instruction occupies in its scheduler: the GPU's pipes, then these two.
using Unit = uint8_t;
inline constexpr Unit kMemoryUnit = arch::kPipeNames.size();
inline constexpr Unit kNoUnit = kMemoryUnit + 1;
inline constexpr size_t kUnits = kNoUnit + 1;

/// An entry of a warp's scoreboard, which holds the cycle at which a result is ready. It stands for one of
/// the compiler's dependence barriers or, without control bits, for a register.
using Mark = uint16_t;
inline constexpr Mark kAlwaysReady = 0;
inline constexpr Mark kNeverAwaited = 1;
inline constexpr Mark kFirstMark = 2;

inline constexpr uint32_t kNoSite = ~0U;
inline constexpr uint32_t kRegisterBanks = 2;
inline constexpr uint32_t kInstructionBytes = 16;
inline constexpr uint32_t kWarpgroupWarps = 4;

/// What few instructions need.
struct OpDetails {
  std::vector<Mark> moreWaits;
  std::vector<Mark> moreWrites;
  Stall dependence = Stall::Wait;  ///< What a wait for its marks counts as.

  uint32_t constantLine = kNoSite;  ///< The line of constant memory that it reads.
  uint32_t barrierAndThreads = 0;   ///< Of BAR: the barrier's index + 16 x the threads that it awaits.
  uint32_t pendingGroups = 0;       ///< Of a wait for copies or products: how many groups may be incomplete.
  uint32_t registers = 0;           ///< What setmaxnreg asks for.
  uint32_t sleepNs = 0;
  uint32_t tensorCycles = 0;  ///< For which a wgmma takes its tensor core.
  uint32_t matrices = 0;      ///< That LDSM or STSM moves.
  /// Of an unconditional local access, for where the trace has no address: capture does not see spills.
  uint32_t spillOffset = 0;
  uint8_t spillBytes = 0;
  uint16_t resolving = 0;  ///< The part of a branch's stall that goes to resolving it.
  traces::SpinRole spin = traces::SpinRole::None;
  bool valueInTrace = false;  ///< The trace has the barrier or the sleep's length, which is in a register.
  bool invalidatesL1 = false;
  bool readsTensorMap = false;
  bool floating = false;
  bool indexesConstants = false;  ///< A constant load at an address in a register, which may differ by lane.
  bool narrowOrVolatile = false;  ///< A store of bytes or halves, or one through `volatile`.
  bool uniform = false;           ///< A special register that is read once for the warp.
  /// An atomic operation that lanes at one word do together: an addition of 1, or a swap that one of them
  /// wins.
  bool lanesTogether = false;
  bool waits = true;          ///< False for an arrival, a release of registers, or a fence within the block.
  bool perWarpgroup = false;  ///< A barrier that each warpgroup has for itself.
  bool commits = false;       ///< It ends a group of wgmma.
  bool afterCopies = false;   ///< An mbarrier arrival that follows the warp's asynchronous copies.
};

struct alignas(64) Op {
  std::array<Mark, 3> waits{};
  Mark write = kNeverAwaited;
  Mark read = kNeverAwaited;  ///< Ready once its source registers may be overwritten.
  uint16_t stall = 1;
  uint16_t interval = 1;  ///< Of its unit.
  uint16_t latency = 0;
  /// Registers that it reads from each bank: after another warp's instruction, and after its own warp's.
  std::array<std::array<uint8_t, kRegisterBanks>, 2> reads{};
  uint8_t freeze = 0;        ///< Cycles for which it stops its scheduler and its own stall count.
  uint8_t portInterval = 0;  ///< Of its scheduler's memory queue, unless it turns out to be a global access.
  Unit unit = kNoUnit;
  traces::Work work = traces::Work::Nop;
  bool plain = true;  ///< The fields above say all that it does.
  bool usesLoadStoreUnit : 1 = false;
  bool hasLaneAddresses : 1 =
      false;  ///< A load, store, atomic operation, texture fetch or asynchronous copy.
  bool onlySharedMemory : 1 = false;  ///< LDS, STS or their forms for matrices, and no signal.
  bool movesMatrices : 1 = false;
  bool synchronises : 1 = false;  ///< Through memory.
  bool hasMoreWaits = false;      ///< Or its waits are profiled; either takes the slower way.
  bool hasMoreWrites = false;
  bool bypassesL1 : 1 = false;
  bool yields = false;
  bool sharesMultiplier = false;  ///< It goes to the integer multiplier's pipe when its own half is busy.
  uint32_t index = 0;
  /// Where its operands are among a warp's cursors: Address, then Value, then Shared, as far as it has them.
  uint32_t site = 0;

  // Counted over the warps of one host thread, here because the issue loop has this line at hand.
  uint64_t executed = 0;
  uint64_t dependenceCycles = 0;
  uint64_t contentionCycles = 0;  ///< Ready, but its unit or its scheduler was busy.
};

static_assert(sizeof(Op) == 64);

struct Code {
  std::vector<Op> ops;
  std::vector<OpDetails> details;
  uint32_t marks = kFirstMark;
  uint32_t sites = 0;
  std::vector<uint32_t> siteOfSeries;   ///< By traces::siteOf.
  std::vector<uint32_t> constantLines;  ///< Bank x 65536 + offset of each.
  bool needsCluster = false;            ///< Its warps signal each other, within their block or their cluster.
  bool storesNarrowly = false;          ///< Some store is narrowOrVolatile.
  bool awaitsStores = false;            ///< It has fences or flags, which have to know when stores are in L2.
  std::vector<std::string> notes;
};

Code decode(const traces::Program& program, const arch::Gpu& gpu, bool useControlBits);

}  // namespace warpsim::sim
