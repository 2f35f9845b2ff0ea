#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <warpsim/sim/memory/atomic_units.hpp>
#include <warpsim/sim/memory/gpc_ports.hpp>
#include <warpsim/sim/memory/l2_slice.hpp>

namespace warpsim::sim {

/// All that serves the addresses of one DRAM channel: its share of the link between partitions, its slices of
/// L2 with their units for atomic operations, and the channel. No two of these share any state, so each can
/// have a thread.
///
/// A request joins the queues of all the stages on its way when it is sent, and the one with the longest
/// backlog decides how long it waits. So one pass over the requests in order of time answers each for good.
class alignas(64) MemoryPartition {
 public:
  MemoryPartition(const arch::Gpu& gpu, const MemoryMap& map, L2Contents::Slice& contents, Cycle age,
                  const CachePolicyFactory& makePolicy);

  /// Answers a window's requests in the order of their cycle, then of the mailboxes, then of each mailbox.
  void serve(Cycle windowStart, std::span<Mailbox* const> mailboxes, PortWork& portWork);

  /// Of the busiest stage before DRAM.
  double l2BusyCycles() const;
  const DramChannel& dram() const { return slice_.dram(); }

 private:
  /// A read on its way to a GPC, which the same read by another of its SMs can join.
  struct InFlight {
    uint64_t lineAndSectors = 0;
    Cycle arrival = 0;
  };

  void sortByCycle(std::span<Mailbox* const> mailboxes);
  void read(Cycle sent, const Posted& posted, PortWork& portWork);
  void write(Cycle sent, const Posted& posted, PortWork& portWork);
  void atomic(Cycle sent, const Posted& posted, PortWork& portWork);
  Cycle passSlices(Cycle sent, uint32_t sectors);
  Cycle crossLink(Cycle sent, uint32_t sectors);
  bool isFar(const Posted& posted) const { return map_.homeOf(posted.line) != posted.partition; }

  const MemoryMap& map_;
  L2Slice slice_;
  AtomicUnits atomics_;
  std::vector<InFlight> inFlight_;  ///< GPC by GPC.
  Server slices_;
  Server link_;

  uint32_t mergeEntries_;
  uint32_t requestBytes_;
  uint32_t writeMaskBytes_;
  bool hasL2_;
  Cycle queueCycles_;
  // The time that a sector takes of a GPC's port, of the slices and of this channel's share of the link.
  Ticks readSector_;
  Ticks writeSector_;
  Ticks atomicSector_;
  Ticks sliceSector_;
  Ticks linkSector_;
  Cycle linkBurst_;  ///< By how many cycles a burst may be ahead of that share.

  std::vector<Posted> sorted_;
  std::vector<uint32_t> firstOfCycle_;
};

}  // namespace warpsim::sim
