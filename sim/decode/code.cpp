#include <warpsim/sim/decode/code.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>

#include <warpsim/sim/decode/dependences.hpp>
#include <warpsim/sim/decode/operand_text.hpp>
#include <warpsim/sim/decode/pipes.hpp>
#include <warpsim/sim/decode/register_banks.hpp>
#include <warpsim/sim/decode/tensor_core.hpp>

namespace warpsim::sim {
namespace {

using arch::Pipe;
using traces::hasModifier;
using traces::Instruction;
using traces::Operand;
using traces::Work;

bool isOneOf(Work work, std::initializer_list<Work> works) { return std::ranges::count(works, work) != 0; }

bool hasLaneAddresses(Work work) {
  return isOneOf(work,
                 {Work::Load, Work::Store, Work::Atomic, Work::Reduction, Work::Texture, Work::AsyncCopy});
}

/// Its address is that of an mbarrier or of a whole copy.
bool usesMbarriers(Work work) {
  return isOneOf(work, {Work::BarrierSignal, Work::BarrierAwait, Work::BulkLoad, Work::BulkStore});
}

bool hasAddresses(Work work) { return hasLaneAddresses(work) || usesMbarriers(work); }

uint32_t portIntervalOf(Work work, const arch::Timing& timing) {
  return work == Work::Shuffle ? timing.lsu.issueInterval : timing.lsu.sharedIssueInterval;
}

uint32_t latencyOutsidePipes(Work work, const arch::Timing& timing) {
  if (work == Work::Constant) return timing.fetch.constantLatency;
  if (work == Work::SpecialRegister) return timing.pipes[Pipe::SpecialRegister].latency;
  // Its addresses are seldom known, so it is taken to hit in L2.
  if (work == Work::Texture) return timing.lsu.l1Latency + static_cast<uint32_t>(timing.memory.l2Latency);
  return work == Work::Shuffle ? timing.lsu.shuffleLatency : timing.lsu.sharedLatency;
}

bool bypassesL1(std::string_view opcode) {
  // Volta and Turing mark ordinary accesses SYS; only the strong ones go past L1.
  return hasModifier(opcode, "BYPASS") || hasModifier(opcode, "CG") || hasModifier(opcode, "GPU") ||
         (hasModifier(opcode, "SYS") && hasModifier(opcode, "STRONG"));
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
      details.perWarpgroup = program_.instructions[op.index].opcode == "BAR.SYNC" &&
                             details.barrierAndThreads / 16 == kWarpgroupThreads;
    }
  }

  void decodeOne(uint32_t index) {
    const Instruction& instruction = program_.instructions[index];
    const traces::OpcodeInfo info = traces::describeOpcode(instruction.opcode);
    if (info.work == Work::Unknown) unknown_.insert(traces::mnemonicOf(instruction.opcode));
    if (info.sinceArchitecture > gpu_.architecture) lacking_.emplace(traces::mnemonicOf(instruction.opcode));

    Op& op = code_.ops[index];
    OpDetails& details = code_.details[index];
    op.index = index;
    op.work = info.work;
    op.site = code_.sites;
    op.bypassesL1 = bypassesL1(instruction.opcode);
    details.readsTensorMap = instruction.opcode.starts_with("UTMA");
    details.spin = hasAddresses(op.work) ? instruction.spin : traces::SpinRole::None;
    if (op.work == Work::Tensor || op.work == Work::GroupMma) noteLackingTypes(instruction.opcode);
    if (const auto use = pipeUseOf(op.work, instruction.opcode, gpu_.timing)) {
      op.unit = use->unit;
      op.interval = use->interval;
      op.latency = use->latency;
      op.freeze = use->freeze;
      op.sharesMultiplier = use->sharesMultiplier;
    } else if (op.work == Work::Nop) {
      details.invalidatesL1 = instruction.opcode.starts_with("CCTL.IVALL");
      op.plain = !details.invalidatesL1 && !details.readsTensorMap;
    } else if (op.work != Work::Exit) {
      decodeOutsidePipes(instruction, op, details);
    }
    details.indexesConstants = op.work == Work::Constant &&
                               instruction.operands.find("][R") != std::string::npos &&
                               instruction.operands.find("][RZ") == std::string::npos;
    if (const auto address = constantAddress(instruction.operands)) {
      const uint32_t line = *address - *address % gpu_.timing.fetch.constantLineBytes;
      const auto [known, isNew] = constantLines_.try_emplace({line, op.work == Work::Constant},
                                                             static_cast<uint32_t>(constantLines_.size()));
      if (isNew) code_.constantLines.push_back(line);
      details.constantLine = known->second;
    }
  }

  void noteLackingTypes(std::string_view opcode) {
    const MatrixProduct product = matrixProductOf(opcode);
    if (lacksType(gpu_.timing.tensor, product.type))
      lacking_.insert(
          fmt::format("products in {}", arch::kTensorTypeNames[static_cast<size_t>(product.type)]));
    if (product.sparse && gpu_.timing.tensor.sparse == 0) lacking_.emplace("sparse products");
  }

  void decodeOutsidePipes(const Instruction& instruction, Op& op, OpDetails& details) {
    op.plain = false;
    op.usesLoadStoreUnit = hasAddresses(op.work) || op.work == Work::Shuffle;
    op.hasLaneAddresses = hasLaneAddresses(op.work);
    op.synchronises = usesMbarriers(op.work) || details.spin != traces::SpinRole::None;
    code_.needsCluster |= usesMbarriers(op.work) ||
                          isOneOf(op.work, {Work::ClusterArrive, Work::ClusterWait, Work::SetRegisters});
    code_.awaitsStores |= op.work == Work::Fence || details.spin == traces::SpinRole::Signal;
    op.portInterval = static_cast<uint8_t>(std::min(255U, portIntervalOf(op.work, gpu_.timing)));
    op.latency = static_cast<uint16_t>(latencyOutsidePipes(op.work, gpu_.timing));
    if (op.usesLoadStoreUnit || op.work == Work::Barrier || op.work == Work::Constant ||
        op.work == Work::SpecialRegister)
      op.unit = kMemoryUnit;
    describeOperands(instruction, op.work, gpu_.timing, details);
    code_.storesNarrowly |= details.narrowOrVolatile;
    const std::string_view mnemonic = traces::mnemonicOf(instruction.opcode);
    op.movesMatrices = details.matrices != 0;
    op.onlySharedMemory = !op.synchronises && (mnemonic == "LDS" || mnemonic == "STS" || op.movesMatrices);
    addSites(op, details);
  }

  void addSites(const Op& op, const OpDetails& details) {
    const auto add = [&](Operand operand) {
      code_.siteOfSeries[traces::siteOf(op.index, operand)] = code_.sites++;
    };
    if (hasAddresses(op.work)) add(Operand::Address);
    if (op.work == Work::BulkLoad || op.work == Work::BulkStore || op.work == Work::BarrierAwait ||
        details.valueInTrace || details.spin == traces::SpinRole::Await)
      add(Operand::Value);
    if (op.work == Work::BulkLoad) add(Operand::Shared);
  }

  const traces::Program& program_;
  const arch::Gpu& gpu_;
  Code code_;
  std::map<std::pair<uint32_t, bool>, uint32_t> constantLines_;  ///< LDC misses apart from operands.
  std::set<std::string_view> unknown_;
  std::set<std::string> lacking_;
};

}  // namespace

Code decode(const traces::Program& program, const arch::Gpu& gpu, bool useControlBits) {
  return Decoder(program, gpu).decode(useControlBits);
}

}  // namespace warpsim::sim
