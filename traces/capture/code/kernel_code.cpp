#include <warpsim/traces/capture/code/kernel_code.hpp>

#include <algorithm>
#include <cstdlib>
#include <set>

#include <warpsim/base/error.hpp>
#include <warpsim/traces/capture/code/hooks.hpp>
#include <warpsim/traces/capture/code/late_hooks.hpp>
#include <warpsim/traces/capture/code/wait_loops.hpp>
#include <warpsim/traces/capture/wire/record.hpp>
#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace warpsim::capture {
namespace {

using traces::hasModifier;
using traces::Instruction;
using traces::Work;

constexpr Field kRegionField{16, 4};

uint32_t immediateOf(std::string_view operand) {
  return std::strtoul(std::string(operand).c_str(), nullptr, 0);
}

Role controlRole(const Instruction& instruction) {
  const std::string_view mnemonic = traces::mnemonicOf(instruction.opcode);
  if (mnemonic == "BRA") return Role::Branch;
  if (mnemonic.starts_with("BRX") || mnemonic.starts_with("JM")) return Role::IndirectBranch;
  if (mnemonic == "CALL") return Role::Call;
  if (mnemonic == "RET") return Role::Return;
  if (mnemonic == "BSSY") return Role::OpenRegion;
  if (mnemonic == "BSYNC") return Role::CloseRegion;
  return mnemonic == "WARPSYNC" ? Role::Converge : Role::None;
}

Role roleOf(const Instruction& instruction) {
  switch (traces::describeOpcode(instruction.opcode).work) {
    case Work::Branch:
      return controlRole(instruction);
    case Work::Exit:
      return Role::Exit;
    case Work::Barrier:
      return Role::Barrier;
    case Work::Load:
    case Work::Store:
    case Work::Atomic:
    case Work::Reduction:
      return Role::Access;
    case Work::AsyncCopy:
      return Role::Copy;
    case Work::BarrierSignal:
      return Role::Signal;
    case Work::BarrierAwait:
      return Role::Await;
    case Work::BulkLoad:
      return Role::BulkLoad;
    case Work::BulkStore:
      return Role::BulkStore;
    case Work::Sleep:
      return Role::Sleep;
    default:
      return Role::None;
  }
}

/// Each matrix takes the addresses of eight lanes.
uint32_t addressingLanes(std::string_view opcode) {
  const std::string_view mnemonic = traces::mnemonicOf(opcode);
  if ((mnemonic != "LDSM" && mnemonic != "STSM") || hasModifier(opcode, "4")) return ~0u;
  return hasModifier(opcode, "2") ? 0xffff : 0xff;
}

uint8_t lateHookOf(std::string_view opcode) {
  for (size_t i = 0; i < kLateHooks.size(); ++i) {
    if (opcode.starts_with(kLateHooks[i].opcode)) return 1 << i;
  }
  return 0;
}

void describeBarrier(Site& site, const Instruction& instruction, uint32_t architecture) {
  const std::vector<std::string_view> operands = traces::splitOperands(instruction.operands);
  const std::string_view index = operands.empty() ? "" : operands[0],
                         threads = operands.size() > 1 ? operands[1] : "";
  site.reports =
      !hasModifier(instruction.opcode, "ARV") || (architecture >= kFirstWithProbes && site.conditional);
  site.barrierValue = immediateOf(index) + kNamedBarriers * immediateOf(threads);
  site.barrierScale = index.starts_with('R') ? 1 : threads.starts_with('R') ? kNamedBarriers : 0;
}

Site siteOf(const Instruction& instruction, Encoding encoding, uint32_t index, uint32_t architecture) {
  Site site{.role = roleOf(instruction),
            .conditional = !instruction.guard.empty(),
            .lateHook = lateHookOf(instruction.opcode)};
  // The compiler too uses a call for a plain jump: out of a loop, over the branch that closes it.
  const bool isDirectCall = site.role == Role::Call && encoding.get(kOpcodeField) == kCallOpcode;
  if (isDirectCall && site.conditional && encoding.jump(architecture) == 1) site.role = Role::Branch;
  if (site.role == Role::Branch || site.role == Role::Exit || site.role == Role::Return) {
    site.conditional |= encoding.get(kConditionField) != kAlways;
  }
  if (site.role == Role::Branch) site.conditional |= instruction.opcode != "BRA";
  if (site.role == Role::Branch || site.role == Role::IndirectBranch) {
    site.target = index + 1 + encoding.jump(architecture);
  } else if (site.role == Role::OpenRegion || site.role == Role::CloseRegion) {
    site.region = encoding.get(kRegionField);
  } else if (site.role == Role::Access) {
    site.addressingLanes = addressingLanes(instruction.opcode);
  } else if (site.role == Role::Signal) {
    site.remote = hasModifier(instruction.opcode, "RED");
  } else if (site.role == Role::Sleep) {
    // A guard is not seen, and NANOSLEEP.SYNCS ends early when its mbarrier is ready.
    if (!site.conditional && !hasModifier(instruction.opcode, "SYNCS"))
      site.sleepNs = immediateOf(instruction.operands);
  } else if (site.role == Role::Barrier) {
    describeBarrier(site, instruction, architecture);
  }
  return site;
}

void append(const FunctionCode& function, const Listing& listing, traces::Program& program,
            KernelCode& code) {
  const auto listed = listing.functions.find(function.name);
  if (listed == listing.functions.end() || listed->second.size() != function.encodings.size()) {
    fail("nvdisasm listed {} of the {} instructions of {}",
         listed == listing.functions.end() ? 0 : listed->second.size(), function.encodings.size(),
         function.name);
  }
  const uint32_t first = program.instructions.size(), count = function.encodings.size();
  HookedCode hooked = addHooks(function.encodings, program.architecture);
  code.functions.push_back(
      {function.name, first, count, static_cast<uint32_t>(hooked.code.size()), std::move(hooked.stubs)});
  for (uint32_t i = 0; i < count; ++i) {
    Instruction& instruction = program.instructions.emplace_back(listed->second[i]);
    instruction.pc += first * kInstructionBytes;
    instruction.control = function.encodings[i].control();
    const Site& site =
        code.sites.emplace_back(siteOf(instruction, function.encodings[i], first + i, program.architecture));
    if (site.role == Role::Branch && site.target - first >= count)
      fail("a branch leaves the function {}", function.name);
  }
}

void noteUnseenOperands(const traces::Program& program, KernelCode& code) {
  std::set<uint32_t> probed;
  for (const FunctionLayout& function : code.functions) {
    for (const auto& [stub, index] : function.stubs) probed.insert(function.first + index);
  }
  bool textures = false, copies = false, sleeps = false, arrivals = false, reductions = false;
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    const std::string& opcode = program.instructions[index].opcode;
    textures |= traces::describeOpcode(opcode).work == Work::Texture;
    sleeps |= opcode == "NANOSLEEP" && code.sites[index].sleepNs == 0;
    copies |= opcode.starts_with("UTMA") && code.sites[index].role != Role::None && !probed.contains(index);
    arrivals |= code.sites[index].barrierScale != 0 && hasModifier(opcode, "ARV") && !probed.contains(index);
    reductions |= traces::mnemonicOf(opcode) == "REDAS";
  }
  if (arrivals)
    code.approximations.emplace_back("The register operands of bar.arrive are not recorded before Hopper.");
  if (reductions) code.approximations.emplace_back("The addresses of red.async are not recorded.");
  if (textures)
    code.approximations.emplace_back("The addresses of texture and surface accesses are not recorded.");
  if (sleeps)
    code.approximations.emplace_back("A sleep that is conditional or not a constant is recorded as none.");
  if (copies)
    code.approximations.emplace_back("Some of its tensor copies could not be hooked, and move no data.");
}

}  // namespace

KernelCode analyseKernel(std::span<const FunctionCode> functions, const Listing& listing,
                         uint32_t architecture) {
  KernelCode code;
  traces::Program program{.architecture = architecture, .files = listing.files};
  for (const FunctionCode& function : functions) append(function, listing, program, code);
  const uint32_t size = code.sites.size();
  code.sites.push_back({.nextStop = size});
  for (uint32_t i = size; i-- > 0;) {
    code.sites[i].nextStop = code.sites[i].role == Role::None ? code.sites[i + 1].nextStop : i;
  }
  markWaitLoops(program, code);
  noteUnseenOperands(program, code);
  code.program = std::make_shared<const traces::Program>(std::move(program));
  return code;
}

}  // namespace warpsim::capture
