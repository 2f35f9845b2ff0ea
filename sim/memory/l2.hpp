#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/sim/memory/atomic_units.hpp>
#include <warpsim/sim/memory/dram.hpp>
#include <warpsim/sim/memory/footprint.hpp>
#include <warpsim/sim/result.hpp>

namespace warpsim::sim {

/// What L2 holds, which can outlive a launch. Two partitions lose room to copies of each other's lines.
class L2Contents {
 public:
  explicit L2Contents(const arch::Memory& memory)
      : lines(static_cast<uint64_t>(memory.l2Bytes * (memory.l2Partitions > 1 ? memory.l2UsableShare : 1)),
              arena) {}

  Arena arena;
  SectorCache lines;
  uint64_t modifiedSectors = 0;  ///< Written since their line came in.
  uint64_t dirtySectors = 0;     ///< As many of those as DRAM has not been sent.
  int64_t partialLines = 0;      ///< With sectors that were written in part.
};

/// Everything beyond the SMs: each GPC's port, L2 in one or two partitions, and DRAM. A line belongs to one
/// partition, and the other keeps a copy once its SMs have read it. A request is answered as it is made, with
/// the time of its completion.
class L2 {
 public:
  L2(const arch::Gpu& gpu, L2Contents& contents);

  /// No request will be made before `floor`.
  void beginWindow(Cycle floor) {
    floor_ = floor;
    dram_.beginWindow(floor);
  }
  void beginTurn(size_t turn, size_t turns, Cycle windowEnd) { dram_.beginTurn(turn, turns, windowEnd); }
  void prefetch(uint64_t line) { contents_.lines.prefetch(line); }

  /// Returns when the data is back at an SM of that GPC.
  Cycle read(uint32_t gpc, Cycle sent, uint64_t line, uint32_t sectors);
  /// Returns when the data has a place on its way, and is out of its SM. Sectors that are not `carried` have
  /// joined an earlier write.
  Cycle write(uint32_t gpc, Cycle sent, uint64_t line, const LineUse& use, uint32_t carried);

  struct AtomicTimes {
    Cycle taken;  ///< Out of its SM, as for a write.
    Cycle answered;
  };
  AtomicTimes atomic(uint32_t gpc, Cycle sent, uint64_t line, const LineUse& use, bool floating);

  /// To the farthest slice and back.
  Cycle roundTrip() const { return latency_ + farLatency_; }
  /// What an SM's place on the chip adds to the latencies above; it may be negative.
  Cycle distanceOf(uint32_t sm) const;
  /// A request that waits longer than this at L2 spends the rest in its SM, and holds up those behind it.
  Cycle queueCycles() const { return queueCycles_; }
  /// Of the atomic operations so far.
  Cycle lastTaken() const { return lastTaken_; }

  Cycle dramLatency() const { return dram_.latency(); }
  void report(double cycles, Result& result) const;

 private:
  /// A read on its way to a GPC.
  struct InFlight {
    uint32_t tag = 0;  ///< Of the line and the sectors.
    uint32_t arrival = 0;
  };

  struct Port {
    Server reads;
    Server writes;
    std::vector<InFlight> inFlight;
  };

  Cycle readFromSlice(uint32_t gpc, Cycle sent, uint64_t line, uint32_t sectors);
  Cycle passSlice(Cycle arrival, uint32_t sectors);
  Cycle cross(Cycle arrival, uint32_t sectors);
  Cycle latencyOf(uint64_t line) const;
  bool isFar(uint32_t gpc, uint64_t line) const;
  SectorCache::Line touch(uint64_t line, Cycle& arrival);
  Cycle fill(SectorCache::Line& entry, Cycle arrival, uint64_t line, uint32_t sectors);
  Cycle modify(SectorCache::Line& entry, Cycle arrival, uint64_t line, uint32_t sectors);

  L2Contents& contents_;
  Dram dram_;
  std::vector<Port> ports_;
  Server slices_;  ///< Together, as the address hash spreads requests evenly.
  Server link_;
  AtomicUnits atomics_;
  bool caches_;
  uint32_t sideMask_;
  uint32_t requestBytes_;
  uint32_t accessBytes_;
  uint64_t dirtyLimit_;
  int64_t partialLimit_;
  Cycle latency_;
  Cycle farLatency_;
  Ticks readSector_;
  Ticks writeSector_;
  Ticks sliceSector_;
  Ticks linkSector_;
  uint32_t sliceSpread_;
  double smSpread_;
  Cycle queueCycles_;
  Cycle lastTaken_ = 0;
  Ticks atomicPortSector_;
  Cycle floor_ = 0;
  uint64_t readSectors_ = 0;
  uint64_t missedSectors_ = 0;
  uint64_t writtenSectors_ = 0;
};

}  // namespace warpsim::sim
