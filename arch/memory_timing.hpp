// The parameters of the way to memory, from an SM's queues to DRAM. Cycles are the SM's unless a unit says
// otherwise.
#pragma once

#include <cstdint>

#include <warpsim/arch/parameter.hpp>

namespace warpsim::arch {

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

}  // namespace warpsim::arch
