#include <warpsim/sim/code.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include <warpsim/base/text.hpp>
#include <warpsim/sim/dependences.hpp>
#include <warpsim/sim/register_banks.hpp>
#include <warpsim/traces/sass.hpp>

namespace warpsim::sim {
namespace {

using arch::Pipe;
using traces::hasModifier;
using traces::Instruction;
using traces::Operand;
using traces::Work;

std::optional<Pipe> pipeOf(Work work, std::string_view opcode) {
  switch (work) {
    case Work::Fp32:
      return Pipe::Fp32;
    case Work::Fp16:
      return hasModifier(opcode, "MMA") ? Pipe::Tensor : Pipe::Fp16;
    case Work::Fp64:
      return Pipe::Fp64;
    case Work::Integer:
    case Work::Unknown:
      return Pipe::Integer;
    case Work::IntegerMultiply:
      return Pipe::IntegerMultiply;
    case Work::Special:
      return Pipe::Special;
    case Work::Conversion:
      return Pipe::Conversion;
    case Work::Uniform:
      return Pipe::Uniform;
    case Work::Tensor:
      return Pipe::Tensor;
    case Work::Branch:
      return Pipe::Branch;
    default:
      return std::nullopt;
  }
}

bool hasAddresses(Work work) {
  constexpr std::array kWorks = {Work::Load,     Work::Store,     Work::Atomic,        Work::Reduction,
                                 Work::Texture,  Work::AsyncCopy, Work::BarrierSignal, Work::BarrierAwait,
                                 Work::BulkLoad, Work::BulkStore};
  return std::ranges::count(kWorks, work) != 0;
}

void setPipe(Pipe pipe, std::string_view opcode, const arch::Pipes& pipes, Op& op) {
  // Conversions and transcendental functions share one unit.
  op.unit = static_cast<Unit>(pipe == Pipe::Conversion ? Pipe::Special : pipe);
  const arch::Pipes::Timing& timing = pipes[op.work == Work::Fp16 ? Pipe::Fp16 : pipe];
  op.interval = static_cast<uint16_t>(timing.interval);
  op.latency = static_cast<uint16_t>(timing.latency);
  if (pipe == Pipe::IntegerMultiply && (hasModifier(opcode, "WIDE") || hasModifier(opcode, "HI"))) {
    // Its second turn through the pipe stops the scheduler.
    op.freeze = static_cast<uint8_t>(std::min(timing.interval, 255U));
    op.interval += op.freeze;
    op.latency += op.freeze;
  }
  if (pipe == Pipe::Fp32 && pipes.fp32SharesMultiplier) {
    op.sharesMultiplier = timing.interval < pipes[Pipe::IntegerMultiply].interval;
    if (!op.sharesMultiplier) op.unit = static_cast<Unit>(Pipe::IntegerMultiply);
  }
  if (opcode.starts_with("ULDC")) {
    op.unit = kNoUnit;
    op.interval = 1;
  }
  // The tensor pipe's figures are those of a 16 x 8 x 16 product.
  if (op.work == Work::Tensor && hasModifier(opcode, "1688") && !hasModifier(opcode, "TF32")) {
    op.interval = static_cast<uint16_t>(divideUp(2 * timing.interval, 3U));
    op.latency = static_cast<uint16_t>(divideUp(2 * timing.latency, 3U));
  }
  if (opcode.starts_with("DMMA")) op.interval = static_cast<uint16_t>(8 * pipes[Pipe::Fp64].interval);
}

uint32_t portIntervalOf(Work work, const arch::Timing& timing) {
  return work == Work::Shuffle ? timing.lsu.issueInterval : timing.lsu.sharedIssueInterval;
}

uint32_t latencyOutsidePipes(Work work, const arch::Timing& timing) {
  if (work == Work::Constant) return timing.fetch.constantLatency;
  if (work == Work::SpecialRegister) return timing.pipes[Pipe::SpecialRegister].latency;
  return work == Work::Shuffle ? timing.lsu.shuffleLatency : timing.lsu.sharedLatency;
}

std::optional<uint32_t> immediate(const std::vector<std::string_view>& operands, size_t index) {
  const auto number = index < operands.size() ? parseCount(operands[index]) : std::nullopt;
  return number ? std::optional(static_cast<uint32_t>(*number)) : std::nullopt;
}

/// Of "HGMMA.64x128x16.F32": a warp multiplies 16 rows by N columns over 32 bytes of K, whatever the type.
/// The tensor core also waits for its operands from shared memory, which the four warps of the group read
/// together.
uint32_t groupMmaCycles(const Instruction& instruction, const std::vector<std::string_view>& operands,
                        const arch::Timing& timing) {
  constexpr double kRows = 16;
  constexpr double kDepth = 16;
  constexpr double kDepthBytes = 32;
  constexpr uint64_t kMostColumns = 256;
  const std::string_view opcode = instruction.opcode;
  const std::string_view rest = opcode.substr(std::min(opcode.size(), opcode.find('x') + 1));
  const auto columns = static_cast<double>(
      std::min(kMostColumns, parseCount(rest.substr(0, rest.find('x'))).value_or(kMostColumns / 2)));
  const bool bothShared = operands.size() < 2 || operands[1].starts_with("gdesc");
  const double sharedCycles = (columns + (bothShared ? 4 * kRows : 0)) * kDepthBytes * timing.lsu.bankCycles /
                              (timing.lsu.sharedBanks * timing.lsu.bankBytes);
  return static_cast<uint32_t>(
      std::ceil(std::max(kRows * columns * kDepth / timing.pipes.groupMmaPerCycle, sharedCycles)));
}

bool bypassesL1(std::string_view opcode) {
  // Volta and Turing mark ordinary accesses SYS; only the strong ones go past L1.
  return hasModifier(opcode, "BYPASS") || hasModifier(opcode, "CG") || hasModifier(opcode, "GPU") ||
         (hasModifier(opcode, "SYS") && hasModifier(opcode, "STRONG"));
}

void describeAccess(std::string_view opcode, OpDetails& details) {
  details.floating =
      opcode.find(".F") != std::string_view::npos || opcode.find(".BF") != std::string_view::npos;
  details.countsLanes = hasModifier(opcode, "POPC");
  details.uniform = opcode.starts_with("S2UR");
  details.afterCopies = opcode.starts_with("ARRIVES");
  if (opcode.starts_with("LDSM") || opcode.starts_with("STSM"))
    details.number = opcode.ends_with(".4") ? 4 : opcode.ends_with(".2") ? 2 : 1;
}

void describeOperands(const Instruction& instruction, Work work, const arch::Timing& timing,
                      OpDetails& details) {
  const std::string_view opcode = instruction.opcode;
  const auto operands = traces::splitOperands(instruction.operands);
  switch (work) {
    case Work::Barrier:
      details.waits = !hasModifier(opcode, "ARV");
      details.number = immediate(operands, 0).value_or(0) % 16 + 16 * immediate(operands, 1).value_or(0);
      details.numberIsOperand = instruction.operands.find('R') != std::string::npos;
      break;
    case Work::Sleep:
      details.number = immediate(operands, 0).value_or(0);
      // The trace knows better where the sleep is guarded, or ends early with its mbarrier.
      details.numberIsOperand =
          !immediate(operands, 0) || !instruction.guard.empty() || hasModifier(opcode, "SYNCS");
      break;
    case Work::DependenceWait:
    case Work::GroupWait:
      details.number = immediate(operands, 1).value_or(0);
      break;
    case Work::SetRegisters:
      details.waits = !hasModifier(opcode, "DEALLOC");
      details.number = immediate(operands, operands.size() - 1).value_or(0);
      break;
    case Work::Fence:
      details.waits = !hasModifier(opcode, "CTA") && !hasModifier(opcode, "SM");
      break;
    case Work::GroupMma:
      details.number = groupMmaCycles(instruction, operands, timing);
      details.commits = operands.empty() || operands.back().starts_with("gsb");
      break;
    default:
      describeAccess(opcode, details);
  }
}

/// Bank x 65536 + offset, of an operand such as "c[0x0][0x210]" or "c[0x3][R2+0x10]".
std::optional<uint32_t> constantAddress(std::string_view operands) {
  const size_t at = operands.find("c[0x");
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = operands.substr(at + 2);
  const size_t bankEnd = rest.find("][");
  if (bankEnd == std::string_view::npos) return std::nullopt;
  const std::string_view index = rest.substr(bankEnd + 2, rest.find(']', bankEnd + 2) - bankEnd - 2);
  const uint64_t offset = parseCount(index.substr(index.find('+') + 1)).value_or(0);
  return static_cast<uint32_t>(parseCount(rest.substr(0, bankEnd)).value_or(0) << 16 | (offset & 0xffff));
}

class Decoder {
 public:
  Decoder(const traces::Program& program, const arch::Gpu& gpu) : program_(program), gpu_(gpu) {
    code_.ops.resize(program.instructions.size());
    code_.details.resize(program.instructions.size());
    code_.siteOfSeries.assign(program.instructions.size() * traces::kOperandKinds, kNoSite);
  }

  Code decode(bool useControlBits) {
    for (uint32_t index = 0; index < code_.ops.size(); ++index) decodeOne(index);
    separateWarpgroupBarriers();
    addDependences(program_, gpu_, useControlBits, code_);
    addRegisterReads(program_, gpu_.timing.issue.registerBanks, code_);
    if (!unknown_.empty())
      code_.notes.push_back(fmt::format("Unknown instructions are timed as integer arithmetic: {}.",
                                        fmt::join(unknown_, ", ")));
    if (!lacking_.empty()) {
      code_.notes.push_back(fmt::format(
          "{} lacks {}; they are timed as if it had them, with the pipes and latencies in its file.",
          gpu_.name, fmt::join(lacking_, ", ")));
    }
    return std::move(code_);
  }

 private:
  /// cuBLAS's wgmma kernels let every warpgroup wait at barrier 0 for 128 threads, in a form that the
  /// compiler does not make. Were any four warps to meet there, they would deadlock.
  void separateWarpgroupBarriers() {
    constexpr uint32_t kWarpgroupThreads = kWarpgroupWarps * kWarpSize;
    if (std::ranges::count(code_.ops, Work::GroupMma, &Op::work) == 0) return;
    for (const Op& op : code_.ops) {
      OpDetails& details = code_.details[op.index];
      details.perWarpgroup =
          program_.instructions[op.index].opcode == "BAR.SYNC" && details.number / 16 == kWarpgroupThreads;
    }
  }

  void decodeOne(uint32_t index) {
    const Instruction& instruction = program_.instructions[index];
    const traces::OpcodeInfo info = traces::describeOpcode(instruction.opcode);
    if (info.work == Work::Unknown) unknown_.insert(traces::mnemonicOf(instruction.opcode));
    if (info.sinceArchitecture > gpu_.architecture) lacking_.insert(traces::mnemonicOf(instruction.opcode));

    Op& op = code_.ops[index];
    OpDetails& details = code_.details[index];
    op.index = index;
    op.work = info.work;
    op.site = code_.sites;
    op.bypassesL1 = bypassesL1(instruction.opcode);
    details.readsTensorMap = instruction.opcode.starts_with("UTMA");
    details.spin = hasAddresses(op.work) ? instruction.spin : traces::SpinRole::None;
    if (const auto pipe = pipeOf(op.work, instruction.opcode)) {
      setPipe(*pipe, instruction.opcode, gpu_.timing.pipes, op);
    } else if (op.work == Work::Nop) {
      details.invalidatesL1 = instruction.opcode.starts_with("CCTL.IVALL");
      op.plain = !details.invalidatesL1 && !details.readsTensorMap;
    } else if (op.work != Work::Exit) {
      op.plain = false;
      op.usesLoadStoreUnit = hasAddresses(op.work) || op.work == Work::Shuffle;
      op.synchronises =
          op.usesLoadStoreUnit && (op.work >= Work::BarrierSignal || details.spin != traces::SpinRole::None);
      op.portInterval = static_cast<uint8_t>(std::min(255U, portIntervalOf(op.work, gpu_.timing)));
      op.latency = static_cast<uint16_t>(latencyOutsidePipes(op.work, gpu_.timing));
      if (op.usesLoadStoreUnit || op.work == Work::Barrier || op.work == Work::Constant ||
          op.work == Work::SpecialRegister)
        op.unit = kMemoryUnit;
      describeOperands(instruction, op.work, gpu_.timing, details);
      addSites(op, details);
    }
    if (const auto address = constantAddress(instruction.operands)) {
      const uint32_t line = *address - *address % gpu_.timing.fetch.constantLineBytes;
      const auto [known, isNew] = constantLines_.try_emplace({line, op.work == Work::Constant},
                                                             static_cast<uint32_t>(constantLines_.size()));
      if (isNew) code_.constantLines.push_back(line);
      details.constantLine = known->second;
    }
  }

  void addSites(const Op& op, const OpDetails& details) {
    const auto add = [&](Operand operand) {
      code_.siteOfSeries[traces::siteOf(op.index, operand)] = code_.sites++;
    };
    if (hasAddresses(op.work)) add(Operand::Address);
    if (op.work == Work::BulkLoad || op.work == Work::BulkStore || op.work == Work::BarrierAwait ||
        details.numberIsOperand || details.spin == traces::SpinRole::Await)
      add(Operand::Value);
    if (op.work == Work::BulkLoad) add(Operand::Shared);
  }

  const traces::Program& program_;
  const arch::Gpu& gpu_;
  Code code_;
  std::map<std::pair<uint32_t, bool>, uint32_t> constantLines_;  ///< LDC misses apart from operands.
  std::set<std::string_view> unknown_;
  std::set<std::string_view> lacking_;
};

}  // namespace

Code decode(const traces::Program& program, const arch::Gpu& gpu, bool useControlBits) {
  return Decoder(program, gpu).decode(useControlBits);
}

}  // namespace warpsim::sim
