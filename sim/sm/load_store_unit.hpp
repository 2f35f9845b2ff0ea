#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <warpsim/sim/memory/footprint.hpp>
#include <warpsim/sim/memory/sector_cache.hpp>
#include <warpsim/sim/memory/store_combiner.hpp>
#include <warpsim/sim/result.hpp>
#include <warpsim/sim/sm/l2_port.hpp>

namespace warpsim::sim {

/// How an instruction reaches the unit.
struct Arrival {
  Cycle cycle = 0;
  /// The start of the step in which it was issued. An SM's schedulers take turns in steps of a few cycles, so
  /// arrivals are a little out of order. Work queues from here, and no early arrival waits behind a later
  /// one.
  Cycle stepStart = 0;
  Requester requester;
};

struct Completion {
  Cycle accepted = 0;  ///< The instruction has left the SM's queue.
  Cycle done = 0;      ///< Its result can be used. For an access that waits for L2, no sooner than this.
  uint32_t access = L2Port::kNone;  ///< The number of such an access, under which its end is told.
};

enum class Route : uint8_t {
  ThroughL1,
  PastL1,          ///< It neither hits nor leaves a line behind, but holds one while it is in flight.
  ToSharedMemory,  ///< Past L1, and it holds nothing there.
};

enum class StoreKind : uint8_t {
  Ordinary,
  Local,   ///< L1 keeps it.
  Strong,  ///< Other SMs wait for it, so it is combined with no other.
};

/// One SM's shared memory, L1 and port to L2. Instructions pass it in order, so one that waits for a buffer
/// holds up the rest. What needs L2 is not answered at once: it becomes an access in flight, which ends in a
/// later window.
class LoadStoreUnit {
 public:
  LoadStoreUnit(const arch::Gpu& gpu, const MemoryMap& map, uint32_t sm, std::unique_ptr<CachePolicy> policy,
                Arena& arena);

  /// Empties L1, and gives it what the carve-out leaves.
  void configure(uint32_t carveoutBytes);
  void invalidateL1();
  bool hasL1() const { return l1_ != nullptr; }
  L2Port& port() { return port_; }

  /// An instruction that only passes over the banks: a shared access or a shuffle.
  Completion pass(const Arrival& arrival, uint32_t passes, uint32_t latency) {
    const Ticks work = std::max(leastWork_, passes * passWork_);
    const Cycle begin = std::max({banks_.serve(arrival.stepStart, work), arrival.cycle, blockedUntil_});
    return {begin, begin + extraLatency(work) + latency};
  }
  /// Returns when it begins.
  Cycle readSpecialRegister(Cycle cycle, Cycle stepStart) {
    return std::max(cycle, banks_.serve(stepStart, lsu_.specialRegisterPasses * passWork_));
  }
  /// Takes passes over the banks to another SM of the cluster, or back from it: at the rate of stores, and as
  /// far as L2 is. Returns when they are there.
  Cycle crossCluster(Cycle cycle, Cycle stepStart, uint32_t passes);

  // These give nothing, and change nothing, if they wait for a buffer that will not have room in this window.
  // `firstLine` is what the footprint's lines are relative to.
  std::optional<Completion> load(const Arrival& arrival, uint64_t firstLine, const Footprint& footprint,
                                 Route route, MemoryTraffic& traffic);
  /// With `followed`, it is an access in flight until L2 has taken it.
  std::optional<Completion> store(const Arrival& arrival, uint64_t firstLine, const Footprint& footprint,
                                  StoreKind kind, bool followed);
  std::optional<Completion> atomic(const Arrival& arrival, uint64_t firstLine, const Footprint& footprint,
                                   RequestKind kind);

  // The copy engine, which goes past L1. These take at least one line, and return the access.
  /// The lines past the first `distinct` are ones that L2 has, or is getting, for another SM.
  uint32_t bulkLoad(const Arrival& arrival, uint64_t firstLine, uint32_t lines, uint32_t distinct);
  uint32_t bulkStore(const Arrival& arrival, uint64_t firstLine, uint32_t lines);

  void prefetch() const {
    prefetchAll(hitsOnMisses_);
    pendingLines_.prefetch();
    port_.prefetch();
  }
  /// Asks the host for what an access to this line will need.
  void prefetchLine(uint64_t line) const;
  /// Asks the host for what the answer to a request will change.
  void prefetchFor(const L2Port::Entry& entry) const {
    if (entry.access != L2Port::kNone) prefetchForHost(&accesses_[entry.access]);
    if (entry.kind == RequestKind::Read && entry.setOrHolder != L2Port::kNone)
      l1_->prefetch(entry.setOrHolder);
  }

  struct EndedAccess {
    uint32_t access;
    Cycle done;  ///< A load's or an atomic operation's result can be used; a store is in L2.
  };
  /// Takes the port's answers, and gives the accesses that they end. Valid until the next call.
  std::span<const EndedAccess> takeAnswers(const GpcPorts& gpc);

  /// Of its busiest part.
  double busyCycles() const {
    return std::max({tags_.busyCycles(), banks_.busyCycles(), port_.busyCycles()});
  }

 private:
  struct Access {
    Cycle done;
    uint32_t unanswered;  ///< Its own requests, and others' for lines that it hit.
    uint32_t holder;      ///< Its place among the pending lines, or kNone.
    uint32_t latency;     ///< From an answer to its result.
  };

  /// An access that hit a line for which an earlier one's request is still unanswered.
  struct HitOnMiss {
    uint32_t ticket;
    uint32_t access;
  };

  struct Lookup {
    Cycle present;  ///< When the line's sectors are there, as far as that is known.
    uint32_t hits;
  };

  Cycle extraLatency(Ticks work) const {
    return static_cast<Cycle>(lsu_.resultCycles * static_cast<double>(work - leastWork_)) >> kTickBits;
  }
  Completion passDataStage(Cycle cycle, Cycle stepStart, const Footprint& footprint);
  Cycle acceptWrite(const Arrival& arrival, const Footprint& footprint, uint32_t sectors);
  bool canAcceptWrite(uint32_t sectors);
  Lookup lookUp(const Arrival& arrival, Cycle cycle, uint64_t line, uint32_t sectors, uint32_t access);
  /// The line in L1, which is allocated if it is not there; unset if the policy keeps it out.
  SectorCache::Line touch(const Arrival& arrival, uint64_t line, bool write, uint32_t& set, uint32_t& way);
  void readAhead(const Arrival& arrival, Cycle cycle);
  L2Port::Entry& request(const Arrival& arrival, Cycle cycle, RequestKind kind, uint64_t line,
                         Sectors sectors, uint32_t access);
  L2Port::Entry& read(const Arrival& arrival, Cycle cycle, uint64_t line, uint32_t sectors, uint32_t access);
  uint32_t openAccess(uint32_t latency);
  void answer(uint32_t access, Cycle cycle);
  size_t pathOf(uint64_t line) const { return line / 2 % readsHeldUntil_.size(); }

  const arch::LoadStore& lsu_;
  const MemoryMap& map_;
  Arena& arena_;
  SectorCache* l1_ = nullptr;
  std::vector<std::pair<uint32_t, std::unique_ptr<SectorCache>>> l1BySize_;
  bool l1IsEmpty_ = true;
  std::unique_ptr<CachePolicy> policy_;
  bool watchesHits_;
  std::vector<uint64_t> prefetches_;

  Ticks leastWork_;
  Ticks passWork_;
  Ticks lineWork_;
  // The port's cycles for a request, and for a sector.
  float readRequestCycles_;
  float writeRequestCycles_;
  float writeSectorCycles_;
  Cycle queueCycles_;

  Server tags_;
  Server banks_;
  Server clusterPort_;
  Buffer pendingLines_;
  StoreCombiner combiner_;
  /// In lines. The schedulers' stores take turns, so a wider one has left before its warp's next comes.
  uint32_t widestCombined_;
  L2Port port_;
  Cycle blockedUntil_ = 0;
  std::vector<Cycle> readsHeldUntil_;  ///< By path to L2: by the atomic operations that wait on it.
  bool anyReadsHeld_ = false;

  std::vector<Access> accesses_;
  std::vector<uint32_t> freeAccesses_;
  std::vector<HitOnMiss> hitsOnMisses_;
  std::vector<EndedAccess> ended_;
};

}  // namespace warpsim::sim
