// An SM's memory instructions: from a scheduler's queue to the load-store unit.
#include <warpsim/sim/sm.hpp>

#include <bit>
#include <utility>

namespace warpsim::sim {
namespace {

using traces::Space;
using traces::SpinRole;
using traces::Work;

// Where local memory and tensors of unknown address are taken to lie, in lines: above any real address.
constexpr uint64_t kLocalLines = uint64_t{1} << 52;
constexpr uint64_t kLoadedTensorLines = uint64_t{2} << 52;
constexpr uint64_t kStoredTensorLines = uint64_t{3} << 52;
constexpr uint64_t kLocalLinesPerWarp = (1 << 17) + 1;  // 512 KiB a thread.
constexpr uint32_t kTexturePasses = kWarpSize / 4;      // An SM has four texture units.
constexpr uint64_t kMostBulkBytes = 1 << 20;

}  // namespace

Cycle Sm::enterControlUnit(Partition& partition, const Op& op, Cycle cycle, Ticks work) {
  return partition.leaveMemoryQueue(controlUnit_.serve(floor_, cycle, work), op.portInterval);
}

/// A scheduler gets no more than its share of the unit, but its other memory instructions go in between.
Cycle Sm::loadConstant(Warp& warp, const Op& op, Cycle cycle, Cycle ready) {
  Partition& partition = *warp.partition;
  const Cycle taken =
      enterControlUnit(partition, op, std::max(cycle, partition.nextConstantLoad), constantWork_);
  partition.nextConstantLoad = taken + (constantWork_ * timing_.issue.schedulers >> kTickBits);
  const Cycle done = (frontEnd_.isWarm(op) ? taken : frontEnd_.constantReady(op, taken)) + op.latency;
  complete(warp, op, taken + timing_.lsu.operandLatency, done);
  warp.memoryDone = std::max(warp.memoryDone, done - timing_.lsu.operandLatency);
  return ready;
}

/// It waits behind its scheduler's memory instructions, but passes those that wait in the SM.
Cycle Sm::readSpecialRegister(Warp& warp, const Op& op, Cycle cycle, Cycle ready) {
  Partition& partition = *warp.partition;
  const bool uniform = detailsOf(op).uniform;
  const Cycle arrival = partition.leaveMemoryQueue(
      uniform ? cycle : std::max(cycle, partition.nextSpecialRegister), op.portInterval);
  if (!uniform) partition.nextSpecialRegister = arrival + timing_.pipes[arch::Pipe::SpecialRegister].interval;
  complete(warp, op, arrival, (uniform ? arrival : lsu_.readSpecialRegister(arrival)) + op.latency);
  return ready;
}

Cycle Sm::fence(Warp& warp, const Op& op, Cycle cycle, Cycle ready) {
  if (!detailsOf(op).waits) return stall(op, Stall::Membar, ready, warp.memoryDone);
  const Cycle turn =
      fences_.serve(floor_, std::max(cycle, warp.storesDone), ticksOf(timing_.issue.fenceInterval));
  return stall(op, Stall::Membar, ready, turn + timing_.issue.fenceLatency);
}

Cycle Sm::accessMemory(Warp& warp, const Op& op, Cycle cycle, Cycle ready) {
  const arch::LoadStore& lsu = timing_.lsu;
  const bool ordinary = (op.work >= Work::Load && op.work <= Work::Texture) || op.work == Work::AsyncCopy;
  traces::Access access = ordinary ? nextAddress(warp, op) : traces::Access{};
  const Footprint* footprint =
      access.pattern != 0 ? &launch_.footprints.of(*warp.chunk, access) : asSpill(warp, op, access);
  const bool global = footprint != nullptr && footprint->space != Space::Shared;
  const Cycle arrival = warp.partition->leaveMemoryQueue(std::max(cycle, lsuQueue_.roomAt()),
                                                         global ? lsu.issueInterval : op.portInterval);
  // An access without lanes still makes its pass.
  const Completion completion =
      global                 ? accessGlobal(warp, op, access, *footprint, arrival)
      : footprint != nullptr ? accessShared(op, *footprint, arrival, warp.block->isRemote(access.base))
                             : lsu_.pass(arrival, op.work == Work::Texture ? kTexturePasses : 1, op.latency);
  lsuQueue_.occupyUntil(completion.accepted);
  complete(warp, op, arrival + lsu.operandLatency, completion.done);
  warp.memoryDone = std::max(warp.memoryDone, completion.done);
  if (op.synchronises) [[unlikely]] {
    return synchronise(warp, op, access, completion.accepted, ready);
  }
  return ready;
}

/// For an instruction without a recorded address. Null unless it is a spill, whose offset becomes the base.
const Footprint* Sm::asSpill(const Warp& warp, const Op& op, traces::Access& access) {
  const OpDetails& details = detailsOf(op);
  if (details.spillBytes == 0 || warp.mask == 0) return nullptr;
  access.base = details.spillOffset;
  return &launch_.footprints.ofSpill(warp.mask, details.spillBytes);
}

/// What a memory instruction does besides its access, once it is accepted.
Cycle Sm::synchronise(Warp& warp, const Op& op, traces::Access access, Cycle accepted, Cycle ready) {
  if (op.work == Work::BarrierAwait) return awaitMbarrier(warp, op, ready);
  if (op.work == Work::BarrierSignal) {
    signalMbarrier(warp, nextAddress(warp, op),
                   std::max(accepted, detailsOf(op).afterCopies ? warp.copies.latest() : 0));
  } else if (op.work == Work::BulkLoad || op.work == Work::BulkStore) {
    copyInBulk(warp, op, detailsOf(op).readsTensorMap ? tensorMapsReady(accepted) : accepted);
  } else if (detailsOf(op).spin == SpinRole::Await) {
    return await(warp, op, Stall::LongScoreboard, launch_.globalSignals, access.base, nextValue(warp, op),
                 ready);
  } else {
    // The flag travels to L2, waits half a round trip for the next poll, and comes back with it.
    const Cycle seen = warp.storesDone + 3 * launch_.l2.roundTrip() / 2;
    for (const int64_t offset : warp.chunk->offsetsOf(access.pattern)) {
      launch_.globalSignals.signal(access.base + static_cast<uint64_t>(offset), 1, seen, launch_.floor);
    }
  }
  return ready;
}

Completion Sm::accessShared(const Op& op, const Footprint& footprint, Cycle arrival, bool remote) {
  const OpDetails& details = detailsOf(op);
  uint32_t passes =
      op.work == Work::Atomic && !details.lanesTogether ? footprint.atomicPasses : footprint.passes;
  uint32_t fewest = footprint.fewestPasses;
  if (details.number != 0) {
    // A matrix takes a pass, whichever lanes the trace lists for it.
    passes = passes * details.number / fewest;
    fewest = details.number;
  }
  ++launch_.traffic.sharedAccesses;
  launch_.traffic.sharedConflicts += passes - fewest;
  Completion completion = lsu_.pass(arrival, passes, timing_.lsu.sharedLatency);
  if (remote) completion.done = lsu_.crossCluster(completion.done, passes);
  if (op.work == Work::Store) completion.done = completion.accepted + timing_.lsu.operandLatency;
  return completion;
}

/// For a store, `done` is when the warp is rid of it.
Completion Sm::accessGlobal(Warp& warp, const Op& op, traces::Access access, const Footprint& footprint,
                            Cycle arrival) {
  const OpDetails& details = detailsOf(op);
  const bool local = footprint.space == Space::Local;
  const uint64_t firstLine =
      local ? kLocalLines + (uint64_t{number_} * warps_.size() + warp.slot) * kLocalLinesPerWarp +
                  access.base / 4
            : access.base / kLineBytes;
  const Cycle operandLatency = timing_.lsu.operandLatency;
  if (op.work == Work::Load || op.work == Work::Texture)
    return loadGlobal(warp, op, firstLine, footprint, arrival);
  if (op.work == Work::AsyncCopy) {
    const Completion copy =
        lsu_.load(arrival, firstLine, footprint, op.bypassesL1 ? Route::ToSharedMemory : Route::ThroughL1);
    warp.copies.add(copy.done);
    return {copy.accepted, copy.accepted + operandLatency};
  }
  if (details.narrowOrVolatile) warp.narrowStoreLine = static_cast<uint32_t>(firstLine);
  if (op.work == Work::Atomic && details.spin == SpinRole::None && op.write != kNeverAwaited &&
      warp.chunk->offsetsOf(access.pattern).size() == 1)
    ++launch_.unmodelled.workItems;
  const StoreKind kind = local ? StoreKind::Local : op.bypassesL1 ? StoreKind::Strong : StoreKind::Ordinary;
  const Completion write = op.work == Work::Store
                               ? lsu_.store(arrival, firstLine, footprint, kind)
                               : lsu_.atomic(arrival, firstLine, footprint, details.floating);
  const Cycle inL2 =
      op.work == Work::Store ? write.done : std::max(write.accepted, write.done - launch_.l2.roundTrip());
  warp.storesDone = std::max(warp.storesDone, inL2);
  // The warp hears of the acceptance a way there and back later.
  return op.work == Work::Atomic ? write : Completion{write.accepted, write.accepted + 2 * operandLatency};
}

Completion Sm::loadGlobal(Warp& warp, const Op& op, uint64_t firstLine, const Footprint& footprint,
                          Cycle arrival) {
  constexpr size_t kScatteredLines = 8;
  UnmodelledEvents& events = launch_.unmodelled;
  const uint64_t hitsBefore = launch_.traffic.l1LoadHits;
  const Completion load =
      lsu_.load(arrival, firstLine, footprint, op.bypassesL1 ? Route::PastL1 : Route::ThroughL1);
  const auto line = static_cast<uint32_t>(firstLine);
  if (line == warp.narrowStoreLine && line != 0) ++events.loadsAfterNarrowStores;
  if (footprint.lines.size() >= kScatteredLines && !op.bypassesL1 && lsu_.hasL1()) {
    // A warp that walks along rows of words misses one time in eight, unless its lines are evicted.
    const auto sector =
        line * countOf(kAllSectors) + static_cast<uint32_t>(std::countr_zero(footprint.lines[0].sectors));
    const bool again =
        std::exchange(warp.scatteredLoadLines[op.site % warp.scatteredLoadLines.size()], sector) == sector;
    ++events.scatteredLoads;
    if (again && 2 * (launch_.traffic.l1LoadHits - hitsBefore) < footprint.sectors) ++events.scatteredRereads;
  }
  return load;
}

double Sm::loadStoreBusyCycles() const {
  double busiest = std::max(lsu_.busyCycles(), controlUnit_.busyCycles());
  for (const Partition& partition : partitions_)
    busiest = std::max(busiest, static_cast<double>(partition.memoryPortCycles));
  return busiest;
}

/// The copy engine reads its tensor maps from memory, at the SM's first copy or prefetch of one.
Cycle Sm::tensorMapsReady(Cycle cycle) {
  tensorMapsArrive_ = std::min(tensorMapsArrive_, cycle + launch_.l2.roundTrip() + launch_.l2.dramLatency());
  return std::max(cycle, tensorMapsArrive_);
}

void Sm::copyInBulk(Warp& warp, const Op& op, Cycle cycle) {
  const traces::Access source = nextAddress(warp, op);
  const uint64_t lines = divideUp<uint64_t>(std::min(kMostBulkBytes, nextValue(warp, op)), kLineBytes);
  const bool known = source.pattern != 0;
  if (op.work == Work::BulkStore) {
    warp.copies.add(lsu_.bulkStore(
        cycle, known ? source.base / kLineBytes : kStoredTensorLines + launch_.storedTensorLines, lines));
    launch_.storedTensorLines += lines;
    return;
  }
  Cycle done = 0;
  if (known) {
    done = lsu_.bulkLoad(cycle, source.base / kLineBytes, lines, lines);
  } else {
    // Each copy brings in its share of the tensors for the first time, and finds the rest in L2.
    const traces::TensorTraffic& tensors = launch_.trace.tensors;
    const double share =
        tensors.footprintBytes == 0 || tensors.footprintBytes >= tensors.loadedBytes
            ? 1
            : static_cast<double>(tensors.footprintBytes) / static_cast<double>(tensors.loadedBytes);
    const auto distinctOf = [&](uint64_t loaded) {
      return static_cast<uint64_t>(share * static_cast<double>(loaded));
    };
    const uint64_t before = distinctOf(launch_.loadedTensorLines);
    launch_.loadedTensorLines += lines;
    done = lsu_.bulkLoad(cycle, kLoadedTensorLines + before, lines,
                         distinctOf(launch_.loadedTensorLines) - before);
  }
  signalMbarrier(warp, nextOperand(warp, op.site + 2), done);
}

}  // namespace warpsim::sim
