#include <warpsim/sim/approximations.hpp>

#include <algorithm>
#include <numeric>

#include <warpsim/sim/kernel_run.hpp>
#include <warpsim/sim/memory/memory_map.hpp>

namespace warpsim::sim {
namespace {

/// A mechanism is mentioned if it could change the time by this share.
constexpr double kNotableShare = 0.1;

template <class Predicate>
double executed(const KernelPart& whole, Predicate matches) {
  double count = 0;
  for (const Op& op : whole.ops) count += matches(op) ? static_cast<double>(op.executed) : 0;
  return count;
}

class Review {
 public:
  Review(const KernelPart& whole, const MemoryMap& map, const Result& result, double cycles)
      : whole_(whole),
        map_(map),
        timing_(whole.run.gpu.timing),
        events_(whole.unmodelled),
        result_(result),
        cycles_(cycles),
        blocks_(static_cast<double>(whole.run.trace.shape.grid.count())),
        busySms_(std::min<double>(whole.run.gpu.chip.sms, blocks_)),
        warpCycles_(std::accumulate(result.stalls.begin(), result.stalls.end(), 0.0)) {}

  std::vector<std::string> notes() && {
    constantLoads();
    textures();
    loadsAfterStores();
    l1Thrashing();
    workQueue();
    return std::move(notes_);
  }

 private:
  /// The constant cache serves one address at a time, so a load takes up to 32 turns.
  void constantLoads() {
    const double loads =
        executed(whole_, [&](const Op& op) { return whole_.run.code.details[op.index].indexesConstants; });
    const double worstCycles = loads / busySms_ * kWarpSize * timing_.lsu.controlInterval;
    if (worstCycles < (1 + kNotableShare) * cycles_) return;
    notes_.emplace_back(
        "It indexes constant memory with a register, and the trace lacks those addresses. The replay takes "
        "all lanes to read the same one; if they do not, the real launch can take many times as long.");
  }

  void textures() {
    const double fetches = executed(whole_, [](const Op& op) { return op.work == traces::Work::Texture; });
    if (fetches * static_cast<double>(map_.roundTrip()) < kNotableShare * warpCycles_) return;
    notes_.emplace_back(
        "It fetches textures, and the texture cache is not modelled. A fetch without addresses is timed as a "
        "hit in L2, so the time can be too long or too short, and DRAM's traffic is too low.");
  }

  void loadsAfterStores() {
    const auto loads = static_cast<double>(events_.loadsAfterNarrowStores);
    if (loads * static_cast<double>(map_.roundTrip()) < kNotableShare * warpCycles_) return;
    notes_.emplace_back(
        "It loads what it has just stored in bytes, in halves or as volatile. Such loads wait for the store, "
        "which is not modelled, so the real launch can take two to four times as long.");
  }

  void l1Thrashing() {
    if (static_cast<double>(events_.scatteredRereads) <=
        kNotableShare * static_cast<double>(events_.scatteredLoads))
      return;
    notes_.emplace_back(
        "Warps with uncoalesced loads evict each other's lines from L1. Which lines survive depends on the "
        "replacement policy, which is assumed, so the time can be far off either way.");
  }

  /// Blocks that are all resident, and each draw several numbers from a counter, are taken to draw their
  /// work.
  void workQueue() {
    const bool resident = blocks_ <= 1.0 * result_.capacity.blocksPerSm * whole_.run.gpu.chip.sms;
    if (!resident || blocks_ < 2 || static_cast<double>(events_.workItems) < 2 * blocks_) return;
    notes_.emplace_back(
        "Its blocks seem to take their work from an atomic counter. The replay keeps the shares that they "
        "took while they were traced, so it can end late, and a what-if on it does not hold.");
  }

  const KernelPart& whole_;
  const MemoryMap& map_;
  const arch::Timing& timing_;
  const UnmodelledEvents& events_;
  const Result& result_;
  double cycles_;
  double blocks_;
  double busySms_;
  double warpCycles_;
  std::vector<std::string> notes_;
};

}  // namespace

UnmodelledEvents& UnmodelledEvents::operator+=(const UnmodelledEvents& other) {
  loadsAfterNarrowStores += other.loadsAfterNarrowStores;
  scatteredLoads += other.scatteredLoads;
  scatteredRereads += other.scatteredRereads;
  workItems += other.workItems;
  return *this;
}

std::vector<std::string> approximationsOf(const KernelPart& whole, const MemoryMap& map, const Result& result,
                                          double cycles) {
  return Review(whole, map, result, cycles).notes();
}

}  // namespace warpsim::sim
