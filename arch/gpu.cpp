#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/error.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/base/text.hpp>

namespace warpsim::arch {
namespace {

void checkRegisters(const Resources& sm) {
  if (sm.registerUnit > sm.registers / sm.registerPartitions)
    fail("sm.register_unit ({}) is more than one of the {} sm.register_partitions of sm.registers ({}) holds",
         sm.registerUnit, sm.registerPartitions, sm.registers);
  if (sm.registerAllocation == RegisterAllocation::Block && sm.partitionedCaching)
    fail("sm.partitioned_caching needs sm.register_allocation=warp");
  if (sm.partitionedCaching && sm.registerPartitions % 2 != 0)
    fail("sm.partitioned_caching halves the SM, so sm.register_partitions ({}) must be even",
         sm.registerPartitions);
}

void checkSharedMemory(const Resources& sm, const LoadStore& lsu) {
  if (roundUp(sm.reservedSharedBytes, sm.sharedUnit) > sm.sharedBytes)
    fail(
        "sm.shared_bytes ({}) cannot hold one block's block.reserved_shared_bytes ({}) in units of "
        "sm.shared_unit ({})",
        sm.sharedBytes, sm.reservedSharedBytes, sm.sharedUnit);
  if (lsu.l1SharesCarveout && lsu.l1Bytes != 0 && sm.sharedBytes > lsu.l1Bytes)
    fail(
        "sm.shared_bytes ({}) is carved out of l1.bytes ({}) and cannot be larger; "
        "raise l1.bytes too, or set l1.shares_carveout=false",
        sm.sharedBytes, lsu.l1Bytes);
  if (!std::has_single_bit(lsu.bankBytes))
    fail("shared.bank_bytes ({}) must be a power of two", lsu.bankBytes);
}

void checkMemory(const Memory& memory) {
  if (!std::has_single_bit(memory.dramAccessBytes))
    fail("dram.access_bytes ({}) must be 32, 64 or 128", memory.dramAccessBytes);
  if (!std::has_single_bit(memory.l2RequestBytes))
    fail("l2.request_bytes ({}) must be 32, 64 or 128", memory.l2RequestBytes);
  for (const auto& [key, bytes] : {std::pair("l2.line_bytes", memory.l2LineBytes),
                                   {"l2.partition_bytes", memory.l2PartitionBytes},
                                   {"dram.page_bytes", memory.dramPageBytes},
                                   {"dram.bank_bytes", memory.dramBankBytes},
                                   {"dram.translated_bytes", memory.translatedBytes}}) {
    if (!std::has_single_bit(bytes)) fail("{} ({}) must be a power of two", key, bytes);
  }
  if (memory.dramRefreshNs >= memory.dramRefreshIntervalNs)
    fail(
        "dram.refresh_ns ({}) must be less than dram.refresh_interval_ns ({}): "
        "DRAM would do nothing but refresh",
        memory.dramRefreshNs, memory.dramRefreshIntervalNs);
  if (memory.l2Slices < memory.l2Partitions)
    fail("l2.slices ({}) is fewer than l2.partitions ({})", memory.l2Slices, memory.l2Partitions);
}

}  // namespace

bool Gpu::isMeasured() const {
  return std::ranges::any_of(provenance,
                             [](const auto& entry) { return entry.second.origin == Origin::Measured; });
}

Provenance Gpu::provenanceOf(const std::string& key) const {
  const auto known = provenance.find(key);
  return known != provenance.end() ? known->second : Provenance{};
}

void Gpu::visit(ParameterVisitor& v) {
  v.count({"architecture", "", "90 for sm_90; it decides only which instructions exist", 10, 9999},
          architecture);
  chip.visit(v);
  sm.visit(v);
  timing.visit(v);
  counter.visit(v);
}

void checkGpu(const Gpu& gpu) {
  if (gpu.sm.maxWarps < gpu.timing.issue.schedulers)
    fail("sm.max_warps ({}) is fewer than sm.schedulers ({}): a scheduler would have no warp slot",
         gpu.sm.maxWarps, gpu.timing.issue.schedulers);
  checkRegisters(gpu.sm);
  checkSharedMemory(gpu.sm, gpu.timing.lsu);
  checkMemory(gpu.timing.memory);
  gpu.counter.check();
}

std::vector<ParameterValue> parametersOf(const Gpu& gpu) {
  Gpu visited = gpu;
  return listParameters([&](ParameterVisitor& v) { visited.visit(v); });
}

std::string parameterText(const Gpu& gpu, std::string_view key) {
  const std::vector<ParameterValue> parameters = parametersOf(gpu);
  for (const auto& [parameter, value] : parameters) {
    if (parameter.key == key) return value;
  }
  fail("{}: unknown key{}", quotedInput(key), suggestNearest(key, keysOf(parameters)));
}

}  // namespace warpsim::arch
