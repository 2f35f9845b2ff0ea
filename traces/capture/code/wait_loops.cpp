#include <warpsim/traces/capture/code/wait_loops.hpp>

#include <algorithm>
#include <bitset>
#include <set>

#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace warpsim::capture {
namespace {

using traces::hasModifier;
using traces::Instruction;
using traces::Work;
using Registers = std::bitset<traces::kRegisterCount>;

/// Loops that only wait are short.
constexpr uint32_t kLongestWaitLoop = 256;

/// Both ends belong to it.
struct Loop {
  uint32_t first;
  uint32_t last;
};

Work workOf(const Instruction& instruction) { return traces::describeOpcode(instruction.opcode).work; }

/// Such an access is meant to be seen by other SMs at once.
bool isCoherent(const Instruction& instruction) {
  return hasModifier(instruction.opcode, "STRONG") && !hasModifier(instruction.opcode, "SM") &&
         !hasModifier(instruction.opcode, "CTA");
}

bool isSharedLoad(const Instruction& instruction) { return traces::mnemonicOf(instruction.opcode) == "LDS"; }

bool readsClock(const Instruction& instruction) {
  return instruction.operands.find("SR_CLOCK") != std::string::npos ||
         instruction.operands.find("SR_GLOBALTIMER") != std::string::npos;
}

bool readsAny(const Instruction& instruction, const Registers& registers) {
  return std::ranges::any_of(instruction.sources, [&](traces::Register source) { return registers[source]; });
}

class WaitLoops {
 public:
  WaitLoops(traces::Program& program, KernelCode& code)
      : instructions_(program.instructions), code_(code), sites_(code.sites) {}

  void mark() {
    for (uint32_t last = 0; last < instructions_.size(); ++last) {
      const Site& site = sites_[last];
      if (site.role == Role::Branch && site.target < last && last - site.target < kLongestWaitLoop) {
        if (!isReturnFromOutOfLine({site.target, last})) markLoop({site.target, last});
      }
    }
    for (uint32_t index = 0; index < instructions_.size(); ++index) {
      if (sites_[index].role == Role::Await && !sites_[index].retries) markRetryElsewhere(index);
    }
    if (code_.polls) markPartners();
    code_.approximations.insert(code_.approximations.end(), notes_.begin(), notes_.end());
  }

 private:
  /// Rare cases are placed behind the kernel's end, and jump back from there.
  bool isReturnFromOutOfLine(Loop loop) const {
    return std::any_of(&sites_[loop.first], &sites_[loop.last], [](const Site& site) {
      return (site.role == Role::Exit || site.role == Role::Return) && !site.conditional;
    });
  }

  void markLoop(Loop loop) {
    const bool idle = onlyWaits(loop, isCoherent);
    bool waits = false, timed = false;
    for (uint32_t index = loop.first; index <= loop.last; ++index) {
      const Instruction& instruction = instructions_[index];
      Site& site = sites_[index];
      if (site.role == Role::Await && idle) {
        waits = true;
        if (!site.retries) setRetries(site, index, loop.last);
      } else if (workOf(instruction) == Work::Load && idle && isCoherent(instruction) &&
                 decidesEnd(loop, index, true)) {
        waits = code_.polls = true;
        pollOpcodes_.insert(instruction.opcode);
      } else if (workOf(instruction) == Work::Atomic && isRetried(loop, index)) {
        notes_.insert("It retries atomic operations, as often as it did while traced.");
      } else if (pollsSharedMemory(loop, index)) {
        notes_.insert("It polls shared memory, as often as it did while traced.");
      }
      timed |= readsClock(instruction) && decidesEnd(loop, index, false);
    }
    if (timed && !waits) notes_.insert("It loops on the clock, and so ran differently while traced.");
  }

  static void setRetries(Site& site, uint32_t first, uint32_t last) {
    site.retries = true;
    site.target = first;
    site.lastRetry = last;
  }

  bool isRetried(Loop loop, uint32_t index) const {
    const std::string& opcode = instructions_[index].opcode;
    return (opcode.find(".CAS") != std::string::npos || hasModifier(opcode, "EXCH")) &&
           decidesEnd(loop, index, false);
  }

  /// Before Hopper, this is also how a warp waits for an mbarrier.
  bool pollsSharedMemory(Loop loop, uint32_t index) const {
    if (!isSharedLoad(instructions_[index]) || !onlyWaits(loop, isSharedLoad)) return false;
    Registers written;
    for (uint32_t other = loop.first; other <= loop.last; ++other) {
      for (const traces::Register destination : instructions_[other].destinations)
        written[destination] = destination < traces::kFirstPredicate;
    }
    return !readsAny(instructions_[index], written) && decidesEnd(loop, index, true);
  }

  /// Whether the loop has no effect, and loads nothing but what `mayPoll` accepts.
  bool onlyWaits(Loop loop, bool (*mayPoll)(const Instruction&)) const {
    for (uint32_t index = loop.first; index <= loop.last; ++index) {
      switch (const Instruction& instruction = instructions_[index]; workOf(instruction)) {
        case Work::Load:
          if (!mayPoll(instruction)) return false;
          break;
        case Work::Store:
        case Work::Atomic:
        case Work::Reduction:
        case Work::Barrier:
        case Work::AsyncCopy:
        case Work::BarrierSignal:
        case Work::BulkLoad:
        case Work::BulkStore:
        case Work::Tensor:
        case Work::GroupMma:
          return false;
        default:
          break;
      }
    }
    return true;
  }

  /// Whether a branch of the loop depends on what `origin` gives. With `fixedAddress`, the next iteration's
  /// `origin` must not.
  bool decidesEnd(Loop loop, uint32_t origin, bool fixedAddress) const {
    Registers dependent;
    bool decides = false;
    const uint32_t length = loop.last - loop.first + 1;
    for (uint32_t step = 0; step < length; ++step) {
      const uint32_t index = loop.first + (origin - loop.first + step) % length;
      const Instruction& instruction = instructions_[index];
      const bool depends = step == 0 || readsAny(instruction, dependent);
      decides |= depends && (sites_[index].role == Role::Branch || sites_[index].role == Role::Exit);
      for (const traces::Register written : instruction.destinations) {
        if (depends || instruction.guard.empty()) dependent[written] = depends;
      }
    }
    dependent &= Registers().set() >> (traces::kRegisterCount - traces::kFirstPredicate);
    return decides && !(fixedAddress && readsAny(instructions_[origin], dependent));
  }

  /// The compiler puts the first attempt in line, and the loop of further attempts out of line.
  void markRetryElsewhere(uint32_t index) {
    const uint32_t branch = sites_[index + 1].nextStop;
    if (sites_[branch].role != Role::Branch || !sites_[branch].conditional) return;
    uint32_t retry = sites_[sites_[branch].target].nextStop;
    if (sites_[retry].role == Role::Sleep) retry = sites_[retry + 1].nextStop;
    if (sites_[retry].role != Role::Await || !sites_[retry].retries) return;
    const uint32_t last = sites_[retry].lastRetry;
    // The way back lies in the loop, or right behind it.
    const auto leadsBack = [branch](const Site& site) {
      return site.role == Role::Branch && site.target == branch + 1;
    };
    if (std::any_of(&sites_[retry], &sites_[sites_[last + 1].nextStop] + 1, leadsBack))
      setRetries(sites_[index], retry, last);
  }

  /// A loop's first poll is often peeled off, so every load like a polling one counts as one.
  void markPartners() {
    for (uint32_t index = 0; index < instructions_.size(); ++index) {
      Instruction& instruction = instructions_[index];
      if (pollOpcodes_.contains(instruction.opcode)) {
        instruction.spin = traces::SpinRole::Await;
        sites_[index].role = Role::Poll;
      } else if (sites_[index].role == Role::Access && workOf(instruction) != Work::Load &&
                 isCoherent(instruction)) {
        instruction.spin = traces::SpinRole::Signal;
      }
    }
  }

  std::vector<Instruction>& instructions_;
  KernelCode& code_;
  std::vector<Site>& sites_;
  std::set<std::string> pollOpcodes_;
  std::set<std::string> notes_;
};

}  // namespace

void markWaitLoops(traces::Program& program, KernelCode& code) { WaitLoops(program, code).mark(); }

}  // namespace warpsim::capture
