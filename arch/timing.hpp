// The parameters that decide how long things take. Cycles are the SM's unless a unit says otherwise.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <warpsim/arch/memory_timing.hpp>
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
