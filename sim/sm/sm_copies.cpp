// Copies that go on while their warp does: cp.async, which the load/store unit makes, and the copy engine's.
#include <warpsim/sim/sm/sm.hpp>

#include <utility>

namespace warpsim::sim {
namespace {

using traces::Work;

/// Where tensors of unknown address are taken to lie, in lines: above any real address, and apart for each
/// SM.
constexpr uint64_t kLoadedTensorLines = uint64_t{2} << 42;
constexpr uint64_t kStoredTensorLines = uint64_t{3} << 42;
constexpr uint64_t kTensorLinesPerSm = (uint64_t{1} << 30) + 4100;
/// More than any shared memory holds; a damaged trace may claim more.
constexpr uint64_t kMostBulkBytes = 1 << 20;

}  // namespace

/// Returns the number of the segment that a new copy belongs to.
uint32_t Sm::joinCopies(const Warp& warp) {
  Ring<CopySegment>& segments = copiesOf(warp);
  if (segments.empty() || segments.back().closedBy != nullptr) segments.push() = {};
  ++segments.back().unfinished;
  return segments.end() - 1;
}

/// The closing instruction is a part of its segment too, to be finished like a copy.
uint32_t Sm::closeCopies(Warp& warp, const Op& op, traces::Access mbarrier) {
  const uint32_t number = joinCopies(warp);
  CopySegment& segment = copiesOf(warp)[number];
  segment.closedBy = &op;
  segment.mbarrier = mbarrier;
  return number;
}

void Sm::commitCopies(Warp& warp, const Op& op) {
  warp.marks[op.read] += kUnknownResult;
  openWriteMarks(warp, op);
  ++warp.openCommits;
  finishCopy(warp, closeCopies(warp, op, {}), 0);
}

void Sm::finishCopy(Warp& warp, uint32_t segment, Cycle done) {
  Ring<CopySegment>& segments = copiesOf(warp);
  segments[segment].done = std::max(segments[segment].done, done);
  --segments[segment].unfinished;
  if (segments.front().unfinished != 0) return;
  for (; !segments.empty() && segments.front().unfinished == 0; segments.pop()) {
    const CopySegment& ended = segments.front();
    warp.copies.add(ended.done);
    if (ended.closedBy == nullptr) continue;
    if (ended.closedBy->work == Work::BarrierSignal) {
      signalMbarriers(warp, ended.mbarrier, warp.copies.latest());
      continue;
    }
    warp.copies.commit();
    --warp.openCommits;
    setMark(warp, ended.closedBy->read, *ended.closedBy, warp.copies.latest(), true);
    setWriteMarks(warp, *ended.closedBy, warp.copies.latest(), true);
  }
  goOn(warp);
}

/// The copy engine reads a launch's tensor maps from memory, at the SM's first copy or prefetch of one.
Cycle Sm::tensorMapsReady(const Warp& warp, Cycle cycle) {
  const uint32_t kernel = warp.kernel->run.index;
  if (kernelOfTensorMaps_ == ~0U || kernel > kernelOfTensorMaps_) {
    kernelOfTensorMaps_ = kernel;
    tensorMapsArrive_ = kNever;
  }
  tensorMapsArrive_ = std::min(tensorMapsArrive_, cycle + context_.map.dramTrip());
  return std::max(cycle, tensorMapsArrive_);
}

void Sm::copyInBulk(const MemoryInstruction& instruction, Cycle accepted) {
  Warp& warp = *instruction.warp;
  const Op& op = *instruction.op;
  Arrival arrival = arrivalOf(instruction);
  arrival.cycle = detailsOf(warp, op).readsTensorMap ? tensorMapsReady(warp, accepted) : accepted;
  const traces::Access source = nextAddress(warp, op);
  const auto lines =
      static_cast<uint32_t>(divideUp<uint64_t>(std::min(kMostBulkBytes, nextValue(warp, op)), kLineBytes));
  const bool known = source.pattern != 0;
  const uint32_t addedBefore = lsu_.port().added();
  if (op.work == Work::BulkStore) {
    const uint64_t unknown = kStoredTensorLines + number_ * kTensorLinesPerSm + storedTensorLines_;
    storedTensorLines_ += lines;
    if (lines == 0) return finishCopy(warp, instruction.copySegment, arrival.cycle);
    follow(lsu_.bulkStore(arrival, known ? source.base / kLineBytes : unknown, lines), instruction);
  } else {
    const traces::Access mbarrier = nextOperand(warp, op.site + 2);
    if (lines == 0) return signalMbarriers(warp, mbarrier, arrival.cycle);
    // A copy without an address brings in its share of the tensors for the first time, and finds the rest in
    // L2.
    const traces::TensorTraffic& tensors = warp.kernel->run.trace.tensors;
    const bool allDistinct = tensors.footprintBytes == 0 || tensors.footprintBytes >= tensors.loadedBytes;
    const auto before = static_cast<uint64_t>(loadedTensorLines_);
    loadedTensorLines_ +=
        allDistinct ? lines : 1.0 * lines * tensors.footprintBytes / static_cast<double>(tensors.loadedBytes);
    const auto distinct = static_cast<uint32_t>(static_cast<uint64_t>(loadedTensorLines_) - before);
    InFlight& copy =
        follow(known ? lsu_.bulkLoad(arrival, source.base / kLineBytes, lines, lines)
                     : lsu_.bulkLoad(arrival, kLoadedTensorLines + number_ * kTensorLinesPerSm + before,
                                     lines, std::min(lines, distinct)),
               instruction);
    copy.cluster = warp.block->cluster;
    appendSignals(warp, mbarrier, copy.signals);
  }
  warp.kernel->unansweredRequests += lsu_.port().added() - addedBefore;
}

}  // namespace warpsim::sim
