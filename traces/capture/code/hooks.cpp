#include <warpsim/traces/capture/code/hooks.hpp>

#include <utility>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/capture/code/cubin.hpp>
#include <warpsim/traces/capture/wire/record.hpp>

namespace warpsim::capture {
namespace {

enum Opcode : uint64_t {
  kBranch = 0x947,
  kUniformBranch = 0x547,
  kIndirectBranch = 0x949,
  kUniformIndirectBranch = 0x958,
  kSleepForRegister = 0x35d,
  kTestPhase = 0x5a7,
  kIndirectCall = 0x344,
  kLogicWithImmediate = 0x812,
  kLogicWithUniform = 0xc12,
};
/// These keep their low nine bits in every form of their operands.
enum Operation : uint64_t {
  kBarrier = 0x11d,
  kSleep = 0x15d,
  kTensorLoad = 0x1b4,
  kTensorStore = 0x1b5,
  kTensorReduce = 0x1b6
};

constexpr Field kDestination{16, 8};
constexpr Field kFirstSource{24, 8};
constexpr Field kSecondSource{32, 8};
constexpr Field kImmediate{32, 32};
constexpr Field kControl{105, 17};
constexpr Field kBranchMode{32, 2};
constexpr Field kBranchCount{84, 3};
constexpr Field kNoIncrement{86, 1};
constexpr Field kUniformOperand{91, 1};
constexpr Field kBranchFlags{91, 5};
constexpr Field kBarrierMode{77, 2};
constexpr Field kUntilSignalled{84, 1};
constexpr uint64_t kNever = 15;
constexpr uint64_t kArriveMode = 1;
constexpr uint64_t kBarrierWithImmediates = 0xb1d;

constexpr Encoding kPlainBranch{0x7947, 0x000fea0003800000};
constexpr Encoding kPlainCall{0x7944, 0x000fea0003c00000};
constexpr Encoding kNop{0x7918, 0x000fc00000000000};
constexpr Encoding kLongNop{0x7918, 0x000fde0000000000};
constexpr Encoding kMoveToUniform{0x72ca, 0x000fde00000e0000};
constexpr Encoding kCopyUniform{0x7c82, 0x000fde0008000000};
constexpr Encoding kSavePredicates{0x0000007fff007803, 0};
constexpr Encoding kRestorePredicates{0x0000007f00007804, 0x000fde0000000000};
constexpr Encoding kSetUniform{0x7882, 0x000fde0000000000};

/// Instructions are fetched ahead, so code ends in this many NOPs at least, and is a multiple of it.
constexpr size_t kPadding = 8;

class Rewriter {
 public:
  Rewriter(std::span<const Encoding> code, uint32_t architecture)
      : result_{{code.begin(), code.end()}, {}}, size_(code.size()), architecture_(architecture) {}

  HookedCode run() && {
    for (uint32_t index = 0; index < size_; ++index) rewrite(index, result_.code[index]);
    if (!result_.stubs.empty()) result_.code.resize(roundUp(end() + kPadding, kPadding), kNop);
    return std::move(result_);
  }

 private:
  void rewrite(uint32_t index, Encoding original) {
    const uint64_t opcode = original.get(kOpcodeField), operation = original.get(kOperationField);
    if (opcode == kBranch || opcode == kUniformBranch) {
      hookBranch(index, original);
    } else if (opcode == kIndirectBranch) {
      result_.code[index] = original.with(kOpcodeField, kIndirectCall).with(kNoIncrement, 1);
    } else if (architecture_ < kFirstWithProbes) {
      return;
    } else if (opcode == kUniformIndirectBranch) {
      probeUniformTarget(index, original);
    } else if (opcode == kTestPhase && followsSleep(index)) {
      // This second look of a try_wait with a time limit has no hook. Without it, the next attempt succeeds.
      result_.code[index] = original.with(kGuardField, kNever);
    } else if (operation == kTensorLoad || operation == kTensorStore || operation == kTensorReduce) {
      probeTensorCopy(index, original);
    } else if (operation == kBarrier && original.get(kBarrierMode) == kArriveMode) {
      probeArrival(index, original);
    }
  }

  /// Its guard is a uniform predicate, which a call cannot have, so the stub passes it on.
  void probeTensorCopy(uint32_t index, Encoding copy) {
    const uint64_t map = copy.get(kFirstSource);
    if (map < 4 || map % 2 != 0 || map + 1 >= kUniformRegisters) return;
    const Encoding clear = kSetUniform.with(kDestination, kSpareUniformRegister);
    enterStub(index, copy);
    append(clear);
    append(clear.with(kImmediate, 1).with(kGuardField, copy.get(kGuardField)));
    probe(index, copy, kPlainCall, map / 2);
  }

  void probeArrival(uint32_t index, Encoding arrival) {
    const bool hasRegister = arrival.get(kOpcodeField) != kBarrierWithImmediates;
    if (!hasRegister && arrival.get(kGuardField) == kAlways) return;
    enterStub(index, arrival);
    if (hasRegister)
      append(kMoveToUniform.with(kDestination, kSpareUniformRegister)
                 .with(kFirstSource, arrival.get(kSecondSource)));
    probe(index, arrival, kPlainCall.with(kGuardField, arrival.get(kGuardField)), 1);
  }

  bool followsSleep(uint32_t index) const {
    if (index == 0) return false;
    const Encoding before = result_.code[index - 1];
    return before.get(kOperationField) == kSleep && before.get(kUntilSignalled) == 1 &&
           before.get(kGuardField) == result_.code[index].get(kGuardField);
  }

  void probeUniformTarget(uint32_t index, Encoding branch) {
    enterStub(index, branch);
    append(
        kCopyUniform.with(kDestination, kSpareUniformRegister).with(kSecondSource, branch.get(kFirstSource)));
    const int64_t origin = index + 1 + branch.jump(architecture_), moved = end() + 2;
    probe(index, jump(branch, moved, origin), kPlainCall.with(kGuardField, branch.get(kGuardField)), 1);
  }

  void hookBranch(uint32_t index, Encoding branch) {
    const int64_t target = index + 1 + branch.jump(architecture_);
    const bool plain = branch.get(kOpcodeField) == kBranch && branch.get(kBranchMode) == 0 &&
                       branch.get(kBranchCount) == 0 && branch.get(kBranchFlags) == 0;
    // The hook heeds only the guard, and would report lanes that a second predicate holds back.
    if (!plain || branch.get(kConditionField) != kAlways) {
      result_.code[index] = jump(branch, index, end());
      result_.stubs[end()] = index;
      append(jump(kPlainCall, end(), target));
    } else if (branch.get(kGuardField) != kAlways || target < index) {
      // Without its backward jump, a loop that is left at the top would hide its iterations.
      result_.code[index] = branch.with(kOpcodeField, kCallOpcode).with(kNoIncrement, 1);
    }
  }

  /// The stub reads the instruction's operands, so it waits for them as that did.
  void enterStub(uint32_t index, Encoding original) {
    result_.code[index] = jump(kPlainBranch, index, end()).with(kWaitMaskField, original.get(kWaitMaskField));
    append(kLongNop);
  }

  void probe(uint32_t index, Encoding original, Encoding call, uint64_t skipped) {
    result_.stubs[end()] = index;
    append(jump(call, end(), end() + 1 + skipped));
    result_.code.resize(end() + skipped, kNop);
    append(original);
    append(jump(kPlainBranch, end(), index + 1));
  }

  Encoding jump(Encoding branch, int64_t from, int64_t to) const {
    return branch.withJump(to - from - 1, architecture_);
  }
  size_t end() const { return result_.code.size(); }
  void append(Encoding instruction) { result_.code.push_back(instruction); }

  HookedCode result_;
  size_t size_;
  uint32_t architecture_;
};

void bindMarksIn(std::vector<Encoding>& code) {
  bool saved = false;
  for (Encoding& instruction : code) {
    const uint64_t control = instruction.get(kControl), immediate = instruction.get(kImmediate);
    if (instruction.get(kOpcodeField) == kSleepForRegister && std::exchange(saved, false)) {
      instruction = kRestorePredicates.with(kFirstSource, instruction.get(kSecondSource))
                        .with(kWaitMaskField, instruction.get(kWaitMaskField));
    } else if (instruction.get(kOpcodeField) != kLogicWithImmediate) {
      continue;
    } else if (immediate == kSavePredicatesMark) {
      instruction = kSavePredicates.with(kDestination, instruction.get(kDestination)).with(kControl, control);
      saved = true;
    } else if (const uint64_t number = immediate - kUniformMark; number <= kUniformRegisters) {
      instruction = instruction.with(kOpcodeField, kLogicWithUniform)
                        .with(kUniformOperand, 1)
                        .with(kImmediate, number == kUniformRegisters ? kSpareUniformRegister : number);
    }
  }
}

}  // namespace

HookedCode addHooks(std::span<const Encoding> code, uint32_t architecture) {
  return Rewriter(code, architecture).run();
}

std::string addHooksToCubin(std::string_view bytes, const std::set<std::string_view>& spared) {
  const Cubin cubin(bytes);
  std::map<uint32_t, std::vector<Encoding>> replacements;
  for (const CodeSection& section : cubin.code()) {
    if (!spared.contains(section.name))
      replacements[section.index] = addHooks(section.instructions(), cubin.architecture()).code;
  }
  return cubin.withCode(replacements);
}

std::string bindMarks(std::string_view bytes) {
  const Cubin cubin(bytes);
  std::map<uint32_t, std::vector<Encoding>> replacements;
  for (const CodeSection& section : cubin.code())
    bindMarksIn(replacements[section.index] = section.instructions());
  return cubin.withCode(replacements);
}

}  // namespace warpsim::capture
