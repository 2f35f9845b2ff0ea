#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <warpsim/sim/memory/footprint.hpp>
#include <warpsim/sim/memory/l2.hpp>
#include <warpsim/sim/memory/store_combiner.hpp>

namespace warpsim::sim {

struct Completion {
  Cycle accepted = 0;  ///< The instruction has left the SM's queue.
  Cycle done = 0;      ///< A load's result can be used; a store has reached L2.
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

/// One SM's shared memory, L1 and port to L2. Each call takes the cycle at which an instruction reaches the
/// unit.
class LoadStoreUnit {
 public:
  LoadStoreUnit(const arch::LoadStore& lsu, uint32_t carveoutBytes, L2& l2, uint32_t sm, uint32_t gpc,
                MemoryTraffic& traffic, Arena& arena);

  /// No instruction will come before `floor`.
  void beginWindow(Cycle floor) { floor_ = floor; }

  /// An instruction that only passes over the banks: a shared access or a shuffle.
  Completion pass(Cycle arrival, uint32_t passes, uint32_t latency) {
    const Ticks work = std::max(leastWork_, passes * passWork_);
    const Cycle begin = std::max(banks_.serve(floor_, arrival, work), blockedUntil_);
    return {begin, begin + extraLatency(work) + latency};
  }

  /// Returns when it begins. It takes two passes.
  Cycle readSpecialRegister(Cycle arrival) { return banks_.serve(floor_, arrival, 2 * passWork_); }

  /// `firstLine` is what the footprint's lines are relative to.
  Completion load(Cycle arrival, uint64_t firstLine, const Footprint& footprint, Route route);
  Completion store(Cycle arrival, uint64_t firstLine, const Footprint& footprint, StoreKind kind);
  Completion atomic(Cycle arrival, uint64_t firstLine, const Footprint& footprint, bool floating);

  /// The copy engine, which goes past L1. Returns when the copy is complete.
  /// A load's lines past the first `distinct` are ones that L2 has, or is getting, for another SM.
  Cycle bulkLoad(Cycle arrival, uint64_t firstLine, uint64_t lines, uint64_t distinct);
  Cycle bulkStore(Cycle arrival, uint64_t firstLine, uint64_t lines);

  /// Takes passes over the banks to another SM of the cluster, or back from it: through the port that stores
  /// use, and as far as L2 is.
  Cycle crossCluster(Cycle arrival, uint32_t passes);
  void invalidateL1() {
    if (l1_) l1_->invalidate();
  }

  bool hasL1() const { return l1_.has_value(); }
  /// Of its busiest part.
  double busyCycles() const {
    return std::max(
        {tags_.busyCycles(), banks_.busyCycles(), outgoing_.busyCycles(), incoming_.busyCycles()});
  }

 private:
  /// Results go back to the registers at half the rate of the banks.
  Cycle extraLatency(Ticks work) const { return 2 * (work - leastWork_) >> kTickBits; }
  Completion lookUp(Cycle arrival, const Footprint& footprint);
  void holdUpUntil(Cycle cycle) { blockedUntil_ = std::max(blockedUntil_, cycle); }
  Cycle fetch(Cycle arrival, uint64_t line, uint32_t sectors);
  Cycle accept(Cycle arrival, uint64_t firstLine, const Footprint& footprint, uint32_t sectors);
  Cycle write(Cycle arrival, uint64_t line, const LineUse& use, uint32_t carried);

  const arch::LoadStore& lsu_;
  L2& l2_;
  uint32_t gpc_;
  Cycle distance_;
  MemoryTraffic& traffic_;
  std::optional<SectorCache> l1_;
  Ticks leastWork_;
  Ticks passWork_;
  Ticks lineWork_;
  Ticks requestWork_;
  Ticks writeRequestWork_;
  Ticks readWork_;
  Ticks writeWork_;
  Server tags_;
  Server banks_;
  Server outgoing_;
  Server incoming_;
  Buffer pendingReads_;
  Buffer storeQueue_;
  StoreCombiner combiner_;
  Cycle floor_ = 0;
  std::array<Cycle, 2> readsHeldUntil_{};  ///< By atomic operations that wait on the same way to L2.
  Cycle blockedUntil_ = 0;  ///< Accesses go in order, so one that waits for a buffer holds up the rest.
};

}  // namespace warpsim::sim
