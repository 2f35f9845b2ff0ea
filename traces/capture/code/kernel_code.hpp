// A kernel's program, with what a walk along a warp's path needs to know of each instruction.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <warpsim/traces/capture/code/listing.hpp>
#include <warpsim/traces/program.hpp>

namespace warpsim::capture {

enum class Role : uint8_t {
  None,
  Branch,
  IndirectBranch,
  Call,
  Return,
  Exit,
  OpenRegion,   ///< BSSY.
  CloseRegion,  ///< BSYNC.
  Converge,     ///< WARPSYNC.
  Barrier,
  Access,
  Poll,  ///< A load that waits for another warp's store.
  Copy,
  Signal,
  Await,
  BulkLoad,
  BulkStore,
  Sleep,
};

struct Site {
  Role role = Role::None;
  bool conditional = false;
  /// Await: a failed attempt leads only to another one. Those are made from `target` to `lastRetry`.
  bool retries = false;
  /// Barrier: whether it raises an event whenever it takes effect.
  bool reports = false;
  /// Signal: whether it can reach another block's mbarrier.
  bool remote = false;
  uint8_t lateHook = 0;   ///< Bit i is set if its events come from kLateHooks[i].
  uint32_t nextStop = 0;  ///< The first instruction from here on that has a role.
  uint32_t target = 0;    ///< For an indirect branch, where it goes if its register is 0.
  uint32_t lastRetry = 0;
  uint32_t region = 0;  ///< The convergence barrier of a BSSY or BSYNC.
  uint32_t sleepNs = 0;
  uint32_t addressingLanes = 0;  ///< The lanes of an access whose addresses count.
  /// A barrier's Value is `barrierValue` + `barrierScale` x its register; the scale is 0 without one.
  uint32_t barrierValue = 0;
  uint32_t barrierScale = 0;
};

struct FunctionLayout {
  std::string name;
  uint32_t first = 0;  ///< Its first instruction in the program.
  uint32_t count = 0;
  uint32_t hookedCount = 0;            ///< With its stubs.
  std::map<uint32_t, uint32_t> stubs;  ///< See HookedCode.
};

struct KernelCode {
  std::shared_ptr<const traces::Program> program;
  std::vector<Site> sites;  ///< One for each instruction, and a last one that stands for the code's end.
  std::vector<FunctionLayout> functions;
  bool polls = false;
  std::vector<std::string> approximations;
};

struct FunctionCode {
  std::string name;
  std::vector<Encoding> encodings;
};

/// The first of `functions` is the kernel.
KernelCode analyseKernel(std::span<const FunctionCode> functions, const Listing& listing,
                         uint32_t architecture);

}  // namespace warpsim::capture
