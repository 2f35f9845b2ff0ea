#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/arch/residency.hpp>

namespace warpsim::sim {

/// What a warp does in one cycle, named as Nsight Compute's smsp__warps_issue_stalled_* are.
enum class Stall : uint8_t {
  Selected,     ///< Issuing.
  NotSelected,  ///< Eligible, while another warp issues.
  Wait,
  ShortScoreboard,
  LongScoreboard,
  MathPipeThrottle,
  MemoryThrottle,  ///< mio_throttle, lg_throttle and tex_throttle.
  Barrier,
  Membar,
  Gmma,
  Sleeping,
  BranchResolving,
  NoInstruction,
  ConstantMiss,
  Drain,
};
inline constexpr std::array<std::string_view, 15> kStallNames = {
    "selected",           "not_selected",     "wait",           "short_scoreboard", "long_scoreboard",
    "math_pipe_throttle", "memory_throttle",  "barrier",        "membar",           "gmma",
    "sleeping",           "branch_resolving", "no_instruction", "imc_miss",         "drain"};

/// Warp-cycles, indexed by Stall.
using StallCycles = std::array<uint64_t, kStallNames.size()>;

struct InstructionProfile {
  uint64_t executed = 0;
  uint64_t exits = 0;    ///< Warps whose path ended here.
  StallCycles stalls{};  ///< Spent waiting to issue this instruction, or draining after it.
  /// The cycles that later instructions waited for this one's result, or for it to have read its registers.
  /// They are among the stalls of those instructions too.
  uint64_t awaitedCycles = 0;
};

struct MemoryTraffic {
  uint64_t l1LoadSectors = 0;
  uint64_t l1LoadHits = 0;
  uint64_t l2ReadSectors = 0;
  uint64_t l2ReadHits = 0;
  uint64_t l2WriteSectors = 0;
  uint64_t dramReadBytes = 0;
  uint64_t dramWriteBytes = 0;
  uint64_t sharedAccesses = 0;
  uint64_t sharedConflicts = 0;  ///< Passes over the banks beyond the fewest that the access needs.

  MemoryTraffic& operator+=(const MemoryTraffic& other);
};

/// The share of the time in which blocks ran that each kind of unit was busy, from 0 to 1. An SM's units are
/// averaged over all SMs. Those that launches share, which is all but issue and the pipes, count the
/// work of every launch on the device so far.
struct Utilisation {
  double issue = 0;
  double arithmetic = 0;  ///< The busiest pipe but the tensor core.
  double tensor = 0;
  double loadStore = 0;
  double l2 = 0;
  double dram = 0;      ///< Of the bus's peak.
  double dramBusy = 0;  ///< With the time in which it changes direction or opens pages, and moves nothing.
};

struct Result {
  arch::Capacity capacity;
  std::vector<arch::SmResidency> sms;
  uint64_t startCycle = 0;     ///< On its device, where the first launch starts at 0.
  uint64_t elapsedCycles = 0;  ///< With the kernel's fixed overhead.
  double durationNs = 0;
  uint64_t warpInstructions = 0;
  StallCycles stalls{};  ///< They add up to the cycles of running and draining warps.
  MemoryTraffic traffic;
  Utilisation utilisation;
  std::vector<InstructionProfile> instructions;  ///< By index in the program, if Options asked for them.
  std::vector<std::string> notes;  ///< What was approximated: instructions that the GPU lacks, waits let go.
};

}  // namespace warpsim::sim
