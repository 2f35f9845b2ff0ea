#include <warpsim/explain/facts.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include <warpsim/traces/sass/demangle.hpp>
#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/validation/profiles/lines.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

using Value = std::optional<double>;

/// Rounds to two decimals as Nsight Compute's details page does, so that every form of one report gives the
/// same answer.
Value printed(Value value) { return value ? Value(std::round(*value * 100) / 100) : value; }

Value positive(Value value) { return value > 0 ? value : std::nullopt; }

Value quotient(Value part, Value whole) { return part && whole > 0 ? Value(*part / *whole) : std::nullopt; }

void fillFrom(Value& value, Value other) {
  if (!value) value = other;
}

Value countedElapsedCycles(const Facts& facts, Value sms) {
  Value cycles = facts.measured ? measuredElapsedCycles(*facts.measured, sms) : std::nullopt;
  if (const Value ns = facts.metric(metric::kDuration); ns && facts.gpu) {
    fillFrom(cycles, *ns * facts.gpu->timing.clocks.smMhz / 1e3);
  }
  return positive(cycles);
}

Value countedEfficiencyPct(const Facts& facts, Value activeCycles) {
  if (const Value pct = facts.metric(metric::kSmEfficiencyPct)) return pct;
  Value share = quotient(facts.metric(metric::kActiveCyclesSum), facts.metric(metric::kElapsedCyclesSum));
  if (!facts.isCountedBy(validation::Profiler::Nvprof) && facts.elapsedCycles && activeCycles) {
    share = quotient(activeCycles, facts.elapsedCycles);
  }
  return share ? Value(*share * 100) : std::nullopt;
}

Value countedAchievedPct(const Facts& facts) {
  if (const Value pct = facts.metric(metric::kAchievedPct)) return pct;
  Value warps = quotient(facts.metric(metric::kWarpCycles), facts.metric(metric::kActiveCyclesSum));
  fillFrom(warps, facts.metric(metric::kAchievedWarps));
  return warps && facts.gpu ? Value(100 * *warps / facts.gpu->sm.maxWarps) : std::nullopt;
}

/// The unit that sets Nsight Compute's compute or memory throughput, each of which is that of its busiest
/// unit. The load/store unit counts in both, and L1's and the schedulers' figures are shares of the active
/// cycles.
std::string_view partThatSets(const Facts& facts, metric::Key whole) {
  constexpr double kRounding = 1.5;
  if (printed(facts.metric(metric::kComputePct)) == printed(facts.metric(metric::kMemoryPct)))
    return "load_store";
  const bool isMemory = whole == metric::kMemoryPct;
  const Value part = facts.metric(isMemory ? metric::kL1Pct : metric::kIssuePct);
  if (!part || !facts.smEfficiencyPct) return "";
  if (*part * *facts.smEfficiencyPct / 100 >= *facts.metric(whole) - kRounding)
    return isMemory ? "load_store" : "issue";
  return !isMemory && facts.metric(metric::kTensorPct) ? "arithmetic" : "";
}

void takeUnitLoads(Facts& facts) {
  // A total comes after the units that it covers, so that the unit is named where the two are equal.
  constexpr std::array<std::tuple<metric::Key, std::string_view, std::string_view>, 6> kUnits = {{
      {metric::kDramPct, "DRAM bandwidth", "dram"},
      {metric::kL2Pct, "L2 throughput", "l2"},
      {metric::kTensorPct, "tensor core throughput", "tensor"},
      {metric::kComputePct, "compute throughput", ""},
      {metric::kMemoryPct, "memory throughput", ""},
      {metric::kIssuePct, "the schedulers' issue slots", "issue"},
  }};
  const bool whole = (facts.metric(metric::kComputePct) && facts.metric(metric::kMemoryPct)) ||
                     (facts.metric(metric::kIssuePct) && facts.metric(metric::kDramPct));
  facts.knowsAllUnits = whole;
  for (const auto& [key, unit, id] : kUnits) {
    // Issue slots are a share of active cycles, and stand in only where there is no share of the elapsed
    // ones.
    if (key == metric::kIssuePct && facts.metric(metric::kComputePct)) continue;
    const Value pct = printed(facts.metric(key));
    if (pct && (!facts.busiest || *pct > facts.busiest->pct))
      facts.busiest = {unit, *pct, id.empty() ? partThatSets(facts, key) : id};
  }
}

/// Triton names a kernel after its Python function, so it has no C++ signature.
bool looksLikeTriton(const Facts& facts) {
  const std::string_view name = facts.name;
  if (name.starts_with("triton_") || validation::contains(name, "_0d1")) return true;
  const bool fromPython = facts.isCountedBy(validation::Profiler::PyTorch) ||
                          (facts.measured && validation::contains(facts.measured->processName, "python"));
  const bool plain = !name.empty() && name.find_first_of("(<:[ ") == std::string::npos;
  // Nsight Compute can print C++ kernels by their bare names too; those of Triton have its block shapes.
  const Dim3& block = facts.shape.block;
  const bool tritonBlock =
      block.y == 1 && block.z == 1 && block.x >= kWarpSize && (block.x & (block.x - 1)) == 0;
  return fromPython && plain && tritonBlock && facts.shape.staticShared == 0;
}

}  // namespace

double Facts::gridCeilingPct() const {
  return pctOfBlocks(std::min<double>(blocksPerSm, std::ceil(blocks() / gpu->chip.sms)));
}

double Facts::overheadCycles() const {
  // Tracers time a kernel from its start on the GPU, without the collection of counters around it.
  const bool traced = measured && !measured->metric(metric::kElapsedCyclesSum) &&
                      measured->profiler != validation::Profiler::NsightCompute;
  return gpu->timing.dispatch.kernelOverhead * (traced ? 0.5 : 1);
}

std::optional<double> Facts::spanCycles() const {
  if (!elapsedCycles) return std::nullopt;
  const double least = activeCycles ? *activeCycles * gpu->chip.sms / busySms() : *elapsedCycles / 8;
  return std::max({*elapsedCycles - overheadCycles(), std::min(least, *elapsedCycles), 1.0});
}

bool Facts::binds(arch::Limit limit) const {
  return hasCeiling && blocksPerSm == occupancy.capacity.blocksPerSm &&
         std::ranges::count(occupancy.binding, limit) != 0;
}

bool Facts::trusts(const std::string& key) const {
  return gpu->provenanceOf(key).origin != arch::Origin::Assumed;
}

bool isBuiltForFewBlocks(const Facts& facts) {
  return facts.hasCeiling && facts.multipliesMatrices && facts.theoreticalPct <= 50 &&
         facts.blocksPerSm <= 3 &&
         (facts.shape.registers >= 96 || facts.shape.sharedBytes() * 4 > facts.gpu->sm.sharedBytes);
}

bool isMostlyOverhead(const Facts& facts) {
  return facts.hasCeiling && facts.durationNs && facts.spanCycles() &&
         *facts.spanCycles() < *facts.elapsedCycles / 2;
}

bool isBoundWithinSms(const Facts& facts) {
  constexpr std::array<std::string_view, 4> kUnitsOfAnSm = {"issue", "load_store", "tensor", "arithmetic"};
  return facts.binding && std::ranges::count(kUnitsOfAnSm, facts.binding->id) != 0;
}

bool isBrief(const Facts& facts) {
  constexpr double kBriefOverheads = 5;
  return facts.spanCycles() && *facts.spanCycles() < kBriefOverheads * facts.overheadCycles();
}

bool leavesSmsIdle(const Facts& facts) {
  return facts.hasCeiling && !facts.smsAreGuessed && facts.busySms() < 0.8 * facts.gpu->chip.sms;
}

bool hasPartialWave(const Facts& facts) {
  const double waves = facts.waves();
  const double emptySlots = *facts.theoreticalPct * (1 - waves / std::ceil(waves));
  return waves > 1 && emptySlots > 0 && emptySlots >= -facts.points[CauseId::Tail] / 2;
}

bool isBoundByLaunchRate(const Facts& facts) {
  const double launching = facts.blocks() / facts.gpu->timing.dispatch.blocksPerCycle;
  if (facts.waves() <= 1) return false;
  return facts.spanCycles() ? launching >= *facts.spanCycles() / 2
                            : facts.points.largest() == CauseId::LaunchRate;
}

void setCeiling(Facts& facts, const Shape& shape, std::optional<uint32_t> blocksPerSm) {
  facts.shape = shape;
  facts.occupancy = arch::calculateOccupancy(*facts.gpu, shape);
  const uint32_t ours = facts.occupancy.capacity.blocksPerSm;
  facts.hasCeiling = ours > 0;
  if (!facts.hasCeiling) return;
  facts.blocksPerSm = blocksPerSm.value_or(ours);
  facts.blocksPerWave = facts.blocksPerSm == ours ? facts.occupancy.blocksPerWave
                                                  : uint64_t{facts.blocksPerSm} * facts.gpu->chip.sms;
  facts.theoreticalPct = facts.pctOfBlocks(facts.blocksPerSm);
}

void takeCounters(Facts& facts) {
  const auto take = [](Value& fact, Value counted) { fact = counted ? counted : fact; };
  const Value sms = facts.gpu ? Value(facts.gpu->chip.sms) : std::nullopt;
  take(facts.achievedPct, countedAchievedPct(facts));
  take(facts.elapsedCycles, countedElapsedCycles(facts, sms));
  Value active = printed(facts.metric(metric::kActiveCycles));
  fillFrom(active, quotient(facts.metric(metric::kActiveCyclesSum), sms));
  take(facts.smEfficiencyPct, countedEfficiencyPct(facts, active));
  if (const Value pct = facts.metric(metric::kSmEfficiencyPct); pct && facts.elapsedCycles) {
    fillFrom(active, *facts.elapsedCycles * *pct / 100);
  }
  take(facts.activeCycles, positive(active));
  take(facts.durationNs, facts.metric(metric::kDuration));
  if (facts.gpu)
    fillFrom(facts.durationNs, quotient(facts.elapsedCycles, facts.gpu->timing.clocks.smMhz / 1e3));
  take(facts.blocksResident,
       quotient(facts.metric(metric::kBlockCycles), facts.metric(metric::kActiveCyclesSum)));
  takeUnitLoads(facts);
}

void recogniseKernel(Facts& facts, const traces::Program* program) {
  const auto hasInstruction = [&](const auto& matches) {
    return program != nullptr &&
           std::ranges::any_of(program->instructions, matches, &traces::Instruction::opcode);
  };
  const std::string name = traces::demangled(facts.name);
  facts.library = libraryOf(name, facts.shape.grid.count());
  facts.usesTensorCores =
      facts.metric(metric::kTensorPct) > 10 || hasInstruction([](const std::string& opcode) {
        const traces::Work work = traces::describeOpcode(opcode).work;
        return work == traces::Work::Tensor || work == traces::Work::GroupMma;
      });
  facts.usesLocalMemory = hasInstruction([](const std::string& opcode) { return opcode.starts_with("STL"); });
  facts.multipliesMatrices = facts.usesTensorCores || isNamedAsMatrixProduct(name);
  facts.fromTriton = looksLikeTriton(facts) ||
                     (program != nullptr && std::ranges::any_of(program->files, [](const std::string& file) {
                        return validation::contains(file, "triton") && file.ends_with(".py");
                      }));
}

}  // namespace warpsim::explain
