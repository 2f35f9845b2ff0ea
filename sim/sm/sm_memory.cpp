// What an instruction does when it reaches the load/store unit, and when L2 has answered it.
#include <warpsim/sim/sm/sm.hpp>

#include <bit>
#include <utility>

namespace warpsim::sim {
namespace {

using traces::Space;
using traces::SpinRole;
using traces::Work;

/// Where local memory is taken to lie, in lines: above any real address, with 512 KiB for each thread.
constexpr uint64_t kLocalLines = uint64_t{1} << 42;
constexpr uint64_t kLocalLinesPerWarp = (1 << 17) + 1;

void countAnswer(const L2Port::Entry& entry, Cycle done, const MemoryMap& map, KernelPart& kernel) {
  const Answer& answer = entry.request.answer;
  MemoryTraffic& traffic = kernel.traffic;
  --kernel.unansweredRequests;
  traffic.dramReadBytes += uint64_t{answer.dramReadSectors} * kSectorBytes;
  traffic.dramWriteBytes += uint64_t{answer.dramWriteSectors} * kSectorBytes;
  if (entry.kind == RequestKind::Read) {
    traffic.l2ReadSectors += answer.readSectors;
    traffic.l2ReadHits += answer.readSectors - answer.missedSectors;
    return;
  }
  traffic.l2WriteSectors += countOf(entry.request.sectors.carried);
  // The kernel does not wait for the result of an atomic operation to travel back.
  if (entry.kind != RequestKind::Write) done = std::max(entry.cycle + answer.taken, done - map.dramTrip());
  kernel.lastWrite = std::max(kernel.lastWrite, done);
}

}  // namespace

/// Null for an instruction without lanes. A spill has no recorded address: its offset becomes the base.
const Footprint* Sm::footprintOf(const MemoryInstruction& instruction, traces::Access& access) const {
  const Warp& warp = *instruction.warp;
  if (!instruction.op->hasLaneAddresses) return nullptr;
  if (access.pattern != 0) return &warp.kernel->footprints.of(*warp.chunk, access);
  const OpDetails& details = detailsOf(warp, *instruction.op);
  if (details.spillBytes == 0 || instruction.mask == 0) return nullptr;
  access.base = details.spillOffset;
  return &warp.kernel->footprints.ofSpill(instruction.mask, details.spillBytes);
}

bool Sm::isGlobal(const MemoryInstruction& instruction) const {
  if (instruction.op->hasLaneAddresses && instruction.access.pattern != 0) {
    const traces::LanePattern& pattern = instruction.warp->chunk->patterns[instruction.access.pattern];
    if (!traces::isFormula(pattern)) return pattern.space != Space::Shared;
  }
  traces::Access access = instruction.access;
  const Footprint* footprint = footprintOf(instruction, access);
  return footprint != nullptr && footprint->space != Space::Shared;
}

Arrival Sm::arrivalOf(const MemoryInstruction& instruction) const {
  return {instruction.cycle,
          instruction.stepStart,
          {instruction.warp->kernel->run.index, instruction.op->index, static_cast<uint16_t>(number_),
           instruction.warp->slot}};
}

[[gnu::flatten]] bool Sm::accessMemory(MemoryInstruction& instruction) {
  // Field by field, as they have just been stored: the host would wait to load them as one.
  traces::Access access{instruction.access.base, instruction.access.pattern};
  const Footprint* footprint = footprintOf(instruction, access);
  Warp& warp = *instruction.warp;
  const Op& op = *instruction.op;
  Completion completion;
  if (footprint == nullptr) {
    // An access without lanes still makes its pass.
    completion = lsu_.pass({instruction.cycle, instruction.stepStart},
                           op.work == Work::Texture ? timing_.lsu.texturePasses : 1, op.latency);
  } else if (footprint->space == Space::Shared) {
    completion = accessShared(warp, op, *footprint, access.base, {instruction.cycle, instruction.stepStart});
  } else {
    const uint32_t addedBefore = lsu_.port().added();
    const std::optional<Completion> global = accessGlobal(instruction, *footprint, access);
    if (!global) return false;
    completion = *global;
    accessesGlobalMemory_ = true;
    warp.kernel->unansweredRequests += lsu_.port().added() - addedBefore;
  }
  lsuQueue_.occupyUntil(completion.accepted);

  const bool inFlight = completion.access != L2Port::kNone;
  if (inFlight) follow(completion.access, instruction);
  if (op.work != Work::Load) {
    if (!inFlight && op.work == Work::AsyncCopy) finishCopy(warp, instruction.copySegment, completion.done);
    if (op.work == Work::AsyncCopy) completion.done = completion.accepted + timing_.lsu.operandLatency;
    if (!inFlight && warp.kernel->run.code.awaitsStores &&
        (op.work == Work::Store || op.work == Work::Atomic || op.work == Work::Reduction))
      --warp.unansweredStores;
    if (op.synchronises) [[unlikely]] {
      synchronise(instruction, completion, access);
    }
  }
  if (inFlight && (op.work == Work::Load || op.work == Work::Texture || op.work == Work::Atomic)) {
    leaveOpen(instruction);
  } else {
    warp.memoryDone = std::max(warp.memoryDone, completion.done);
    finish(instruction, completion.done);
  }
  return true;
}

/// What a memory instruction does besides its access, once it is accepted.
void Sm::synchronise(const MemoryInstruction& instruction, const Completion& completion,
                     traces::Access access) {
  Warp& warp = *instruction.warp;
  const Op& op = *instruction.op;
  const OpDetails& details = detailsOf(warp, op);
  if (op.work == Work::BarrierSignal) {
    details.afterCopies ? finishCopy(warp, instruction.copySegment, completion.accepted)
                        : signalMbarriers(warp, instruction.access, completion.accepted);
  } else if (op.work == Work::BulkLoad || op.work == Work::BulkStore) {
    copyInBulk(instruction, completion.accepted);
  } else if (details.spin == SpinRole::Signal && completion.access != L2Port::kNone) {
    for (const int64_t offset : warp.chunk->offsetsOf(access.pattern))
      inFlight_[completion.access].signals.push_back({access.base + static_cast<uint64_t>(offset), 1});
  }
}

/// For a store or a reduction, `done` is when the warp is rid of it.
std::optional<Completion> Sm::accessGlobal(MemoryInstruction& instruction, const Footprint& footprint,
                                           traces::Access access) {
  Warp& warp = *instruction.warp;
  const Op& op = *instruction.op;
  const bool local = footprint.space == Space::Local;
  const uint64_t firstLine =
      local ? kLocalLines + (uint64_t{number_} * warps_.size() + warp.slot) * kLocalLinesPerWarp +
                  access.base / 4
            : access.base / kLineBytes;
  if (op.work == Work::Load || op.work == Work::Texture) return loadGlobal(instruction, firstLine, footprint);
  if (op.work == Work::AsyncCopy) {
    return lsu_.load(arrivalOf(instruction), firstLine, footprint,
                     op.bypassesL1 ? Route::ToSharedMemory : Route::ThroughL1, warp.kernel->traffic);
  }
  const OpDetails& details = detailsOf(warp, op);
  const StoreKind kind = local ? StoreKind::Local : op.bypassesL1 ? StoreKind::Strong : StoreKind::Ordinary;
  std::optional<Completion> write =
      op.work == Work::Store
          ? lsu_.store(arrivalOf(instruction), firstLine, footprint, kind, warp.kernel->run.code.awaitsStores)
          : lsu_.atomic(arrivalOf(instruction), firstLine, footprint,
                        details.floating ? RequestKind::FloatAtomic : RequestKind::Atomic);
  if (!write) return write;
  write->done = write->accepted + storeAcknowledge_;
  if (details.narrowOrVolatile) warp.narrowStoreLine = static_cast<uint32_t>(firstLine);
  if (op.work == Work::Atomic && details.spin == SpinRole::None && op.write != kNeverAwaited &&
      warp.chunk->offsetsOf(access.pattern).size() == 1)
    ++warp.kernel->unmodelled.workItems;
  return write;
}

std::optional<Completion> Sm::loadGlobal(const MemoryInstruction& instruction, uint64_t firstLine,
                                         const Footprint& footprint) {
  constexpr size_t kScatteredLines = 8;
  Warp& warp = *instruction.warp;
  const Op& op = *instruction.op;
  MemoryTraffic& traffic = warp.kernel->traffic;
  const uint64_t hitsBefore = traffic.l1LoadHits;
  const auto load = lsu_.load(arrivalOf(instruction), firstLine, footprint,
                              op.bypassesL1 ? Route::PastL1 : Route::ThroughL1, traffic);
  if (!load) return load;

  UnmodelledEvents& events = warp.kernel->unmodelled;
  const auto line = static_cast<uint32_t>(firstLine);
  if (warp.kernel->run.code.storesNarrowly && line == warp.narrowStoreLine && line != 0)
    ++events.loadsAfterNarrowStores;
  if (footprint.lines.size() >= kScatteredLines && !op.bypassesL1 && lsu_.hasL1()) {
    // A warp that reads the same sectors again should hit, unless its lines were evicted.
    const auto sector =
        line * countOf(kAllSectors) + static_cast<uint32_t>(std::countr_zero(footprint.lines[0].sectors));
    uint32_t& latest = warp.scatteredLoadSectors[op.site % warp.scatteredLoadSectors.size()];
    ++events.scatteredLoads;
    if (std::exchange(latest, sector) == sector && 2 * (traffic.l1LoadHits - hitsBefore) < footprint.sectors)
      ++events.scatteredRereads;
  }
  return load;
}

Sm::InFlight& Sm::follow(uint32_t access, const MemoryInstruction& instruction) {
  if (access >= inFlight_.size()) inFlight_.resize(access + 1);
  InFlight& entry = inFlight_[access];
  entry.warp = instruction.warp;
  entry.op = instruction.op;
  entry.marks = instruction.warp->marks;
  entry.kernel = instruction.warp->kernel;
  entry.copySegment = instruction.copySegment;
  return entry;
}

/// Each pass asks the host for what the next one needs: a window has passed since any of it was used.
[[gnu::flatten]] void Sm::takeAnswers(const GpcPorts& gpc) {
  const L2Port& port = lsu_.port();
  port.forEachAnswered([&](const L2Port::Entry& entry) {
    lsu_.prefetchFor(entry);
    if (entry.access != L2Port::kNone) prefetchForHost(&inFlight_[entry.access]);
    countAnswer(entry, entry.kind == RequestKind::Read ? 0 : port.doneAt(entry, gpc), context_.map,
                *context_.kernels[entry.request.requester.kernel]);
  });
  const std::span<const LoadStoreUnit::EndedAccess> ended = lsu_.takeAnswers(gpc);
  for (const LoadStoreUnit::EndedAccess& one : ended) {
    const Warp& warp = *inFlight_[one.access].warp;
    prefetchForHost(&warp);
    prefetchForHost(&warp.subPartition);
    prefetchForHost(inFlight_[one.access].marks);
  }
  for (const auto [access, done] : ended) endAccess(inFlight_[access], done);
}

/// After a store, a reduction or a bulk load, the warp may be gone, and another in its slot.
void Sm::endAccess(InFlight& access, Cycle done) {
  Warp& warp = *access.warp;
  const Op& op = *access.op;
  if (op.work == Work::BulkLoad)
    return signalMbarriers(*std::exchange(access.cluster, nullptr), access.signals, done);
  if (op.work == Work::AsyncCopy || op.work == Work::BulkStore)
    return finishCopy(warp, access.copySegment, done);
  if (op.work != Work::Load && op.work != Work::Texture && access.kernel->run.code.awaitsStores) {
    const Cycle roundTrip = context_.map.roundTrip();
    warp.storesDone = std::max(warp.storesDone, op.work == Work::Store ? done : done - roundTrip);
    // The flag travels to L2, waits half a round trip for the next poll, and comes back with it.
    for (const PendingSignal& signal : access.signals)
      context_.globalSignals.push_back(
          {warp.storesDone + 3 * roundTrip / 2, signal.address, access.kernel->run.index});
    access.signals.clear();
    --warp.unansweredStores;
    if (warp.waitsForItself) goOn(warp);
  }
  if (op.work == Work::Store || op.work == Work::Reduction) return;
  warp.memoryDone = std::max(warp.memoryDone, done);
  finish({.warp = &warp, .op = &op, .writeIsOpen = true}, done);
}

}  // namespace warpsim::sim
