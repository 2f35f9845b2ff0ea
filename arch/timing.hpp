// The parameters that decide how long things take. Cycles are the SM's unless a unit says otherwise.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/arch/parameter.hpp>

namespace warpsim::arch {

struct Clocks {
  double smMhz = 0;
  double l2Mhz = 0;
  double dramMhz = 0;

  void visit(ParameterVisitor& v) {
    v.real({"clock.sm_mhz", "MHz", "SM clock", 1, 1e5}, smMhz);
    v.real({"clock.l2_mhz", "MHz", "L2 and crossbar clock", 1, 1e5}, l2Mhz);
    v.real({"clock.dram_mhz", "MHz", "DRAM clock, as nvidia-smi prints it", 1, 1e5}, dramMhz);
  }
};

enum class Release : uint8_t { Warp, Block };
enum class Refill : uint8_t { Eager, Sm, Tpc };

struct Dispatch {
  std::vector<uint32_t> order;
  double blocksPerCycle = 0;
  uint32_t latency = 0;
  uint32_t smInterval = 0;
  double warpInterval = 0;
  uint32_t warpLatency = 0;
  uint32_t kernelOverhead = 0;
  Release release = Release::Block;
  Refill refill = Refill::Sm;

  void visit(ParameterVisitor& v) {
    v.list({"dispatch.order", "SMs",
            "order in which equally free SMs get blocks; empty is round-robin over GPCs"},
           order);
    v.real({"dispatch.blocks_per_cycle", "blocks/cycle",
            "ended blocks that the whole chip replaces, each GPC its share", 1e-4, 1e4},
           blocksPerCycle);
    v.count({"dispatch.latency", "cycles",
             "from a block's last warp retiring to its successor's first being allocated", 1},
            latency);
    v.count({"dispatch.sm_interval", "cycles", "least time between two block starts on one SM"}, smInterval);
    v.real({"dispatch.warp_interval", "cycles", "time between two warp allocations on one SM", 0, 1e4},
           warpInterval);
    v.count({"dispatch.warp_latency", "cycles", "from a warp's allocation to its first fetch"}, warpLatency);
    v.count({"dispatch.kernel_overhead", "cycles",
             "elapsed cycles outside the span from the first block's start to the last one's end"},
            kernelOverhead);
    v.choice(
        {"dispatch.release", "", "whether a warp's slot and registers are freed with it or with its block"},
        release, {"warp", "block"});
    v.choice({"dispatch.refill", "",
              "new blocks start whenever they fit, or only after a block ends on that SM or TPC"},
             refill, {"eager", "sm", "tpc"});
  }
};

enum class Policy : uint8_t { LooseRoundRobin, GreedyOldest, GreedyYoungest, TwoLevel, OldestBlock };

struct Issue {
  uint32_t schedulers = 0;
  Policy policy = Policy::GreedyOldest;
  uint32_t activeSet = 0;
  uint32_t interval = 0;
  uint32_t branchLatency = 0;
  uint32_t returnLatency = 0;
  double reconvergence = 0;
  uint32_t barrierLatency = 0;
  double barrierPerWarp = 0;
  uint32_t clusterBarrierLatency = 0;
  uint32_t mbarrierLatency = 0;
  uint32_t exitLatency = 0;
  uint32_t fenceLatency = 0;
  uint32_t fenceInterval = 0;
  uint32_t registerBanks = 0;

  void visit(ParameterVisitor& v) {
    v.count({"sm.schedulers", "per SM", "warp schedulers", 1, 64}, schedulers);
    v.choice({"sm.policy", "",
              "which ready warp issues: loose round-robin, greedy-then-oldest or -youngest, two-level, or "
              "the oldest block's warps in turn"},
             policy, {"lrr", "gto", "gty", "two_level", "oldest_block"});
    v.count({"sm.active_set", "warps", "size of a fetch group under the two-level policy", 1}, activeSet);
    v.count({"sm.issue_interval", "cycles", "least time between two issues of one scheduler", 1, 1000},
            interval);
    v.count({"sm.branch_latency", "cycles", "what a branch adds to its stall count"}, branchLatency);
    v.count({"sm.return_latency", "cycles", "what the return from a function adds to that"}, returnLatency);
    v.real({"sm.reconvergence", "branches", "what BSYNC and EXIT take, as they may regroup lanes", 0, 100},
           reconvergence);
    v.count({"sm.barrier_latency", "cycles", "from the last arrival at a block barrier to the next issue"},
            barrierLatency);
    v.real({"sm.barrier_per_warp", "cycles", "what each arrival takes of the unit for barriers", 0, 1e4},
           barrierPerWarp);
    v.count({"sm.cluster_barrier_latency", "cycles",
             "from the last arrival at a cluster barrier to the next issue"},
            clusterBarrierLatency);
    v.count(
        {"sm.mbarrier_latency", "cycles", "from an mbarrier's last signal to a waiting warp's next issue"},
        mbarrierLatency);
    v.count({"sm.fence_latency", "cycles", "time of a memory fence for the whole GPU"}, fenceLatency);
    v.count({"sm.fence_interval", "cycles", "between two such fences of one SM"}, fenceInterval);
    v.count({"sm.register_banks", "banks",
             "of a scheduler's registers, each read once a cycle; 0 if they never limit", 0, 2},
            registerBanks);
    v.count({"sm.exit_latency", "cycles", "least time that a warp drains after EXIT"}, exitLatency);
  }
};

/// A scheduler's execution pipes.
enum class Pipe : uint8_t {
  Fp32,
  Fp16,
  Fp64,
  Integer,
  IntegerMultiply,
  Special,
  Conversion,
  Uniform,
  Tensor,
  Branch,
  SpecialRegister
};
inline constexpr std::array<std::string_view, 11> kPipeNames = {
    "fp32",       "fp16",    "fp64",   "integer", "integer_multiply", "special",
    "conversion", "uniform", "tensor", "branch",  "special_register"};

struct Pipes {
  struct Timing {
    uint32_t interval = 0;
    uint32_t latency = 0;

    bool operator==(const Timing&) const = default;
  };
  std::array<Timing, kPipeNames.size()> timings;
  bool fp32SharesMultiplier = false;
  double groupMmaPerCycle = 0;
  uint32_t groupMmaLatency = 0;

  /// The tensor pipe's timing is that of an mma of 16 x 8 x 16 in FP16.
  const Timing& operator[](Pipe pipe) const { return timings[static_cast<size_t>(pipe)]; }
  bool operator==(const Pipes&) const = default;

  void visit(ParameterVisitor& v) {
    for (size_t i = 0; i < timings.size(); ++i) {
      const std::string prefix = "pipe." + std::string(kPipeNames[i]);
      v.count({prefix + ".interval", "cycles", "between two issues to this pipe by one scheduler", 1, 1000},
              timings[i].interval);
      v.count({prefix + ".latency", "cycles", "from issue to a dependent instruction's issue", 1, 10000},
              timings[i].latency);
    }
    v.flag({"pipe.fp32.shares_multiplier", "",
            "the FP32 lanes, or half of them, are also those that multiply integers"},
           fp32SharesMultiplier);
    v.real({"pipe.wgmma.products_per_cycle", "FMA/cycle",
            "FP16 multiply-adds of one scheduler's tensor core under wgmma; 0 if no more than under mma", 0,
            1e6},
           groupMmaPerCycle);
    v.count({"pipe.wgmma.latency", "cycles",
             "from a wgmma leaving the tensor core to the end of the wait for it"},
            groupMmaLatency);
  }
};

/// What a tensor core multiplies. FP16 sets the pace, and FP64 has a rate of its own.
enum class TensorType : uint8_t { Bf16, Tf32, Fp8, Fp4, Int8, Int4, Binary, Fp16, Fp64 };
inline constexpr std::array<std::string_view, 9> kTensorTypeNames = {"bf16", "tf32",   "fp8",  "fp4", "int8",
                                                                     "int4", "binary", "fp16", "fp64"};

/// How a tensor core's rate depends on the types. Its rate for FP16 is among the pipes' parameters.
struct TensorRates {
  std::array<double, static_cast<size_t>(TensorType::Fp16)> byType{};
  double fp32Accumulate = 0;
  double sparse = 0;
  double fp64PerCycle = 0;
  uint32_t leastRows = 0;

  bool operator==(const TensorRates&) const = default;

  void visit(ParameterVisitor& v) {
    for (size_t i = 0; i < byType.size(); ++i) {
      v.real({"tensor." + std::string(kTensorTypeNames[i]) + "_rate", "times",
              "multiply-adds of this type, over those of FP16; 0 if the GPU lacks it", 0, 1024},
             byType[i]);
    }
    v.real({"tensor.fp32_accumulate_rate", "times",
            "what is left of the rates from FP8 to TF32 when the sums are in FP32", 0.01, 1},
           fp32Accumulate);
    v.real({"tensor.sparse_rate", "times", "what 2:4 sparsity gains; 0 if the GPU lacks it", 0, 16}, sparse);
    v.real({"tensor.fp64_products_per_cycle", "FMA/cycle",
            "FP64 multiply-adds of one scheduler's tensor core; 0 if the FP64 pipe does them", 0, 1e6},
           fp64PerCycle);
    v.count({"tensor.least_rows", "rows", "an mma of fewer rows takes as long as one of this many", 1, 256},
            leastRows);
  }
};

/// Instruction and constant caches. What the launch has not preloaded comes from DRAM on the chip's first
/// use.
struct Fetch {
  uint32_t instructionLineBytes = 0;
  uint32_t cacheBytes = 0;
  uint32_t preloadedBytes = 0;
  uint32_t firstLatency = 0;
  uint32_t warpStartLatency = 0;
  uint32_t operandMissLatency = 0;
  uint32_t prefetchLines = 0;
  uint32_t dramLines = 0;
  uint32_t constantDramBytes = 0;
  uint32_t instructionMissLatency = 0;
  uint32_t constantLineBytes = 0;
  uint32_t constantLatency = 0;
  uint32_t constantMissLatency = 0;

  void visit(ParameterVisitor& v) {
    v.count({"fetch.line_bytes", "bytes", "instruction cache line", 16}, instructionLineBytes);
    v.count({"fetch.cache_bytes", "bytes", "code that an SM runs without misses", 1024, 1e9}, cacheBytes);
    v.count({"fetch.preloaded_bytes", "bytes", "code that the launch brings on chip", 0, 1e9},
            preloadedBytes);
    v.count({"fetch.first_latency", "cycles", "an SM's very first fetch of a launch"}, firstLatency);
    v.count({"fetch.warp_start_latency", "cycles", "a new warp's first fetch, from its SM's cache"},
            warpStartLatency);
    v.count({"fetch.prefetch_lines", "lines", "lines that an SM has on their way at once", 1, 1024},
            prefetchLines);
    v.count({"fetch.miss_latency", "cycles", "an SM's fetch of a line that is on chip"},
            instructionMissLatency);
    v.count({"fetch.dram_lines", "lines", "code that comes from DRAM at once", 1, 1024}, dramLines);
    v.count({"constant.dram_bytes", "bytes", "constants that come from DRAM at once", 4, 1 << 16},
            constantDramBytes);
    v.count({"constant.line_bytes", "bytes", "constant cache line", 4}, constantLineBytes);
    v.count({"constant.latency", "cycles", "load-to-use time of an LDC that hits"}, constantLatency);
    v.count({"constant.operand_miss_latency", "cycles",
             "an SM's first use of a line of kernel parameters as an operand"},
            operandMissLatency);
    v.count({"constant.miss_latency", "cycles", "the same by LDC, which has a cache of its own"},
            constantMissLatency);
  }
};

enum class Coalescing : uint8_t { Warp, HalfWarp, StrictHalfWarp };

/// An SM's path to memory.
struct LoadStore {
  uint32_t issueInterval = 0;
  double smInterval = 0;
  uint32_t sharedIssueInterval = 0;
  uint32_t queueDepth = 0;
  uint32_t smQueueDepth = 0;
  uint32_t smLoadDepth = 0;
  double controlInterval = 0;

  uint32_t operandLatency = 0;
  uint32_t sharedLatency = 0;
  uint32_t sharedBanks = 0;
  uint32_t bankBytes = 0;
  double bankCycles = 0;
  uint32_t shuffleLatency = 0;
  Coalescing coalescing = Coalescing::Warp;
  uint32_t l1Bytes = 0;
  bool l1SharesCarveout = false;
  bool l1FetchesLines = false;
  uint32_t l1Latency = 0;
  double l1LinesPerCycle = 0;
  double readBytesPerCycle = 0;
  double writeBytesPerCycle = 0;
  double requestsPerCycle = 0;
  double writeRequestsPerCycle = 0;
  uint32_t pendingLines = 0;
  uint32_t storeQueueSectors = 0;
  uint32_t combinedLines = 0;
  uint32_t writeMaskBytes = 0;
  uint32_t bulkLatency = 0;
  uint32_t l1Ways = 0;
  uint32_t tagBanks = 0;
  uint32_t pathsToL2 = 0;
  uint32_t texturePasses = 0;
  uint32_t specialRegisterPasses = 0;
  double storeAcknowledge = 0;
  double resultCycles = 0;

  void visit(ParameterVisitor& v) {
    v.count({"lsu.issue_interval", "cycles", "between two global accesses of one scheduler", 1, 1000},
            issueInterval);
    v.count({"lsu.shared_issue_interval", "cycles", "between two shared accesses of one scheduler", 1, 1000},
            sharedIssueInterval);
    v.count({"lsu.sm_queue_depth", "instructions",
             "those that wait in the SM after that, their registers read", 1, 4096},
            smQueueDepth);
    v.count({"lsu.sm_load_depth", "instructions",
             "a global load enters that queue only while it holds fewer; 0 is no limit", 0, 4096},
            smLoadDepth);
    v.real({"lsu.control_interval", "cycles", "between two constant loads of one SM", 0, 1000},
           controlInterval);
    v.count({"lsu.operand_latency", "cycles", "until an accepted memory instruction has read its registers"},
            operandLatency);
    v.real({"lsu.sm_interval", "cycles", "between two memory instructions of one SM", 0, 1000}, smInterval);
    v.count(
        {"lsu.queue_depth", "instructions", "memory instructions that a scheduler can have waiting", 1, 4096},
        queueDepth);
    v.count({"shared.latency", "cycles", "load-to-use time without bank conflicts", 1}, sharedLatency);
    v.count({"shared.banks", "banks", "16 banks serve half a warp at a time", 1, 1024}, sharedBanks);
    v.count({"shared.bank_bytes", "bytes", "width of a bank", 1, 128}, bankBytes);
    v.real({"shared.bank_cycles", "cycles", "time of one pass over the banks", 0.01, 1000}, bankCycles);
    v.count({"shared.shuffle_latency", "cycles", "issue-to-use time of a shuffle", 1}, shuffleLatency);
    v.choice({"l1.coalescing", "",
              "lanes that share a request; under the strict rule, only aligned lanes in order do"},
             coalescing, {"warp", "half_warp", "strict_half_warp"});
    v.count({"l1.bytes", "bytes", "L1 for global loads; 0 if they bypass it", 0, 1 << 26}, l1Bytes);
    v.flag({"l1.shares_carveout", "", "shared memory's carve-out is taken from l1.bytes"}, l1SharesCarveout);
    v.flag({"l1.fetches_lines", "", "a miss fetches the whole 128-byte line, not only its sectors"},
           l1FetchesLines);
    v.count({"l1.latency", "cycles", "load-to-use time of a hit", 1}, l1Latency);
    v.real({"l1.lines_per_cycle", "lines/cycle", "128-byte lines looked up", 0.001, 64}, l1LinesPerCycle);
    v.real({"l1.read_bytes_per_cycle", "bytes/cycle", "what one SM can read from L2", 0.01, 1e5},
           readBytesPerCycle);
    v.real({"l1.write_bytes_per_cycle", "bytes/cycle", "what one SM can write to L2", 0.01, 1e5},
           writeBytesPerCycle);
    v.real({"l1.requests_per_cycle", "requests/cycle", "lines that one SM can ask L2 for", 0.001, 64},
           requestsPerCycle);
    v.real({"l1.write_requests_per_cycle", "requests/cycle", "lines that one SM can write to", 0.001, 64},
           writeRequestsPerCycle);
    v.count({"l1.pending_lines", "lines",
             "misses that one SM can have in flight, if its L1 has as many lines", 1, 1 << 20},
            pendingLines);
    v.count(
        {"l1.store_queue_sectors", "sectors", "stores that L1 accepts before L2 has taken them", 4, 1 << 20},
        storeQueueSectors);
    v.count({"l1.combined_lines", "lines", "latest lines in which a store joins an earlier one to its sector",
             0, 1024},
            combinedLines);
    v.count({"l1.write_mask_bytes", "bytes",
             "what a write of less than a whole line carries besides its sectors", 0, 128},
            writeMaskBytes);
    v.count({"l1.bulk_latency", "cycles", "what a bulk or tensor copy adds to the time of its data"},
            bulkLatency);
    v.count({"l1.ways", "ways", "lines in a set of L1", 1, 32}, l1Ways);
    v.count({"l1.tag_banks", "banks", "of L1's tags; lines in one bank are looked up in turn", 1, 64},
            tagBanks);
    v.count(
        {"l1.paths", "paths", "from an SM to L2; an atomic operation holds up the misses on its own", 1, 64},
        pathsToL2);
    v.count({"l1.texture_passes", "passes", "over the banks, for a texture fetch without addresses", 1, 1024},
            texturePasses);
    v.count({"lsu.special_register_passes", "passes", "over the banks, for the read of a special register", 0,
             1024},
            specialRegisterPasses);
    v.real({"lsu.store_acknowledge", "times",
            "from L1 accepting a store until its warp knows, over lsu.operand_latency", 0, 1000},
           storeAcknowledge);
    v.real({"lsu.result_cycles", "cycles", "what each further cycle in the banks adds to a result's way back",
            0, 100},
           resultCycles);
  }
};

/// L2 and DRAM.
struct Memory {
  uint32_t l2Bytes = 0;
  double l2UsableShare = 0;
  uint32_t l2Slices = 0;
  uint32_t l2Partitions = 0;
  double l2Latency = 0;
  double l2FarLatency = 0;
  double l2ReadBytesPerCycle = 0;
  double l2WriteBytesPerCycle = 0;
  double l2LinkBytesPerCycle = 0;
  double l2SmSpread = 0;
  double l2SliceSpread = 0;
  uint32_t l2QueueCycles = 0;
  uint32_t queuedAtomics = 0;
  uint32_t l2MergeEntries = 0;
  uint32_t l2RequestBytes = 0;
  double l2DirtyShare = 0;
  double atomicInterval = 0;
  double floatAtomicInterval = 0;
  double atomicSectorsPerCycle = 0;
  double dramLatencyNs = 0;
  double dramBytesPerCycle = 0;
  double dramReadEfficiency = 0;
  double dramWriteEfficiency = 0;
  double dramMixedEfficiency = 0;
  double dramScatteredEfficiency = 0;
  double dramQueueNs = 0;
  double dramRefreshNs = 0;
  double dramRefreshIntervalNs = 0;
  double dramFirstTouchNs = 0;
  uint32_t dramChannels = 0;
  uint32_t dramAccessBytes = 0;
  uint32_t l2Ways = 0;
  uint32_t l2LineBytes = 0;
  uint32_t l2PartitionBytes = 0;
  uint32_t l2BurstBytes = 0;
  uint32_t backPressureLatency = 0;
  double l2PartialShare = 0;
  uint32_t dramPageBytes = 0;
  uint32_t dramOpenPages = 0;
  uint32_t dramBanks = 0;
  uint32_t dramBankBytes = 0;
  double dramBankLoad = 0;
  uint32_t dramWriteBatchBytes = 0;
  double dramReorderShare = 0;
  uint32_t translatedBytes = 0;

  void visit(ParameterVisitor& v) {
    v.count({"l2.bytes", "bytes", "L2 capacity; 0 if there is none", 0, 4e9}, l2Bytes);
    v.real({"l2.usable_share", "share",
            "part of a partition that its own lines keep from copies of other partitions' lines", 0.01, 1},
           l2UsableShare);
    v.count({"l2.slices", "slices", "parts of L2, each with a unit for atomic operations", 1, 4096},
            l2Slices);
    v.count({"l2.partitions", "partitions", "parts of the chip with an L2 of their own", 1, 64},
            l2Partitions);
    v.real({"l2.latency", "L2 cycles", "what a hit in the near partition adds to l1.latency", 0, 1e5},
           l2Latency);
    v.real({"l2.far_latency", "L2 cycles", "what a trip to another partition adds", 0, 1e5}, l2FarLatency);
    v.real({"l2.read_bytes_per_cycle", "bytes/L2 cycle", "read hits that the chip sustains", 0.01, 1e7},
           l2ReadBytesPerCycle);
    v.real({"l2.write_bytes_per_cycle", "bytes/L2 cycle",
            "writes that the chip sustains while they fit in L2", 0.01, 1e7},
           l2WriteBytesPerCycle);
    v.real({"l2.link_bytes_per_cycle", "bytes/L2 cycle",
            "reads and writes that can cross between the partitions", 0.01, 1e7},
           l2LinkBytesPerCycle);
    v.real({"l2.sm_latency_spread", "L2 cycles", "how much nearer to L2 or farther from it an SM can be", 0,
            1e4},
           l2SmSpread);
    v.real({"l2.slice_latency_spread", "L2 cycles", "the same for a line's slice", 0, 1e4}, l2SliceSpread);
    v.count({"l2.queue_cycles", "cycles", "backlog that L2 holds before requests wait in their SM"},
            l2QueueCycles);
    v.count({"l2.queued_atomics", "sectors", "atomic operations that L2 holds before they wait in their SM",
             1, 1 << 24},
            queuedAtomics);
    v.count({"l2.merge_entries", "lines",
             "reads in flight per GPC that another SM's read of the line can join", 0, 1 << 20},
            l2MergeEntries);
    v.count(
        {"l2.request_bytes", "bytes", "what a slice reads or writes in one L2 cycle: 32, 64 or 128", 32, 128},
        l2RequestBytes);
    v.real({"l2.dirty_share", "share", "part of L2 that takes writes before DRAM has to", 0, 1},
           l2DirtyShare);
    v.real({"l2.atomic_interval", "L2 cycles", "between two integer atomic operations on one address", 0.01,
            1e4},
           atomicInterval);
    v.real({"l2.float_atomic_interval", "L2 cycles", "the same for floating-point ones", 0.01, 1e4},
           floatAtomicInterval);
    v.real({"l2.atomic_sectors_per_cycle", "sectors/L2 cycle",
            "scattered atomic operations that the chip sustains", 1e-4, 1e5},
           atomicSectorsPerCycle);
    v.real(
        {"dram.latency_ns", "ns", "what an unloaded miss adds to a hit in the line's own partition", 0, 1e5},
        dramLatencyNs);
    v.real({"dram.bytes_per_cycle", "bytes/DRAM cycle", "peak of the bus", 0.01, 1e7}, dramBytesPerCycle);
    v.real({"dram.read_efficiency", "share", "part of the peak that streaming reads reach", 0.01, 1},
           dramReadEfficiency);
    v.real({"dram.write_efficiency", "share", "part of the peak that streaming writes reach", 0.01, 1},
           dramWriteEfficiency);
    v.real({"dram.scattered_efficiency", "share",
            "part of the peak that scattered accesses of dram.access_bytes reach", 0.01, 1},
           dramScatteredEfficiency);
    v.real({"dram.mixed_efficiency", "share", "part of the peak that a streaming copy reaches", 0.01, 1},
           dramMixedEfficiency);
    v.real({"dram.queue_ns", "ns", "mean wait for a bank while the bus is half full", 0, 1e4}, dramQueueNs);
    v.real({"dram.refresh_ns", "ns", "how long a refresh holds up a channel", 0, 1e4}, dramRefreshNs);
    v.real({"dram.refresh_interval_ns", "ns", "between two refreshes of a channel", 100, 1e6},
           dramRefreshIntervalNs);
    v.real({"dram.first_touch_ns", "ns",
            "what translating its address adds to a launch's first reads of a page", 0, 1e5},
           dramFirstTouchNs);
    v.count({"dram.channels", "channels", "parts of the bus that queue apart", 1, 4096}, dramChannels);
    v.count({"dram.access_bytes", "bytes", "least that a miss reads: 32, 64 or 128", 32, 128},
            dramAccessBytes);
    visitOrganisation(v);
  }

 private:
  void visitOrganisation(ParameterVisitor& v) {
    v.count({"l2.ways", "ways", "lines in a set of L2", 1, 32}, l2Ways);
    v.count({"l2.line_bytes", "bytes", "what one tag of L2 covers: 32, 64, 128 or 256", 32, 256},
            l2LineBytes);
    v.count(
        {"l2.partition_bytes", "bytes", "consecutive addresses that have one home partition", 256, 1 << 30},
        l2PartitionBytes);
    v.count(
        {"l2.burst_bytes", "bytes",
         "what the link takes for one channel at once, above that channel's share of its rate", 0, 1 << 20},
        l2BurstBytes);
    v.count({"l2.back_pressure_latency", "cycles",
             "from sending a request until the SM learns that L2 cannot take it", 1, 1024},
            backPressureLatency);
    v.real({"l2.partial_share", "share", "lines of L2 that can remember which of their bytes were written", 0,
            1},
           l2PartialShare);
    v.count({"dram.page_bytes", "bytes", "consecutive addresses in one channel and one slice of L2", 256,
             1 << 20},
            dramPageBytes);
    v.count({"dram.open_pages", "pages",
             "that the whole chip keeps open; an access to another counts as scattered", 1, 1 << 20},
            dramOpenPages);
    v.count(
        {"dram.banks", "per channel", "banks; 0 is as many as give dram.queue_ns at dram.bank_load", 0, 4096},
        dramBanks);
    v.count({"dram.bank_bytes", "bytes", "consecutive addresses that one bank serves together", 128, 1 << 20},
            dramBankBytes);
    v.real({"dram.bank_load", "share", "of the time that a bank is busy while the bus is full", 0.01, 1},
           dramBankLoad);
    v.count({"dram.write_batch_bytes", "bytes",
             "writes that a channel gathers before it turns its bus to them", 32, 1 << 20},
            dramWriteBatchBytes);
    v.real({"dram.reorder_share", "share",
            "of a channel's busy spell so far, by which a read can leave its turn", 0, 1},
           dramReorderShare);
    v.count({"dram.translated_bytes", "bytes", "page of virtual memory", 4096, 1 << 30}, translatedBytes);
  }
};

struct Timing {
  Clocks clocks;
  Dispatch dispatch;
  Issue issue;
  Pipes pipes;
  TensorRates tensor;
  Fetch fetch;
  LoadStore lsu;
  Memory memory;

  void visit(ParameterVisitor& v) {
    clocks.visit(v);
    dispatch.visit(v);
    issue.visit(v);
    pipes.visit(v);
    tensor.visit(v);
    fetch.visit(v);
    lsu.visit(v);
    memory.visit(v);
  }
};

}  // namespace warpsim::arch
