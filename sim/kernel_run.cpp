#include <warpsim/sim/kernel_run.hpp>

#include <algorithm>

#include <warpsim/base/error.hpp>
#include <warpsim/sim/host/thread_team.hpp>

namespace warpsim::sim {

KernelRun::KernelRun(const arch::Gpu& gpuToUse, const traces::Trace& traceToRun, uint32_t itsIndex,
                     Cycle itsStart, bool useControlBits, bool profileInstructions)
    : gpu(gpuToUse),
      trace(traceToRun),
      index(itsIndex),
      start(itsStart),
      profiled(profileInstructions),
      needs(gpu, trace.shape),
      code(decode(*trace.program, gpu, useControlBits)) {
  code.needsCluster |= trace.shape.cluster.count() > 1;
  if (!profiled) return;
  // The slower ways also note which instruction each wait is for.
  for (Op& op : code.ops) {
    op.plain = false;
    op.hasMoreWaits = true;
  }
}

void KernelRun::readBlocks(uint64_t first, uint64_t last, ThreadTeam& team) {
  while (!chunks_.empty() && chunks_.front()->firstBlock + chunks_.front()->blocks <= first)
    chunks_.pop_front();
  const Shape& shape = trace.shape;
  const auto refuse = [&] {
    fail("the trace does not hold {} blocks of {} warps", shape.grid.count(), shape.warpsPerBlock());
  };
  while (blocksRead_ <= last) {
    // A chunk takes far longer than a window, so every thread reads one while they would all wait for the
    // next.
    std::vector<std::shared_ptr<const traces::Chunk>> batch(
        std::min<size_t>(team.size(), trace.chunkCount - nextChunk_));
    if (batch.empty()) refuse();
    team.run(batch.size() > 1, [&](unsigned member) {
      if (member < batch.size()) batch[member] = trace.readChunk(nextChunk_ + member);
    });
    nextChunk_ += batch.size();
    for (std::shared_ptr<const traces::Chunk>& chunk : batch) {
      if (chunk->firstBlock != blocksRead_ ||
          chunk->warps.size() != uint64_t{chunk->blocks} * shape.warpsPerBlock())
        refuse();
      blocksRead_ += chunk->blocks;
      chunks_.push_back(std::move(chunk));
    }
  }
}

const std::shared_ptr<const traces::Chunk>& KernelRun::chunkOf(uint64_t block) const {
  return *(std::ranges::upper_bound(chunks_, block, {}, [](const auto& chunk) { return chunk->firstBlock; }) -
           1);
}

KernelPart::KernelPart(const KernelRun& itsRun)
    : run(itsRun),
      details(run.code.details.data()),
      ops(run.code.ops),
      profiles(ops.size()),
      footprints(run.gpu.timing.lsu) {}

void KernelPart::add(const KernelPart& other) {
  for (Op& op : ops) {
    op.executed += other.ops[op.index].executed;
    op.dependenceCycles += other.ops[op.index].dependenceCycles;
    op.contentionCycles += other.ops[op.index].contentionCycles;
    InstructionProfile& profile = profiles[op.index];
    const InstructionProfile& more = other.profiles[op.index];
    profile.exits += more.exits;
    profile.awaitedCycles += more.awaitedCycles;
    for (size_t reason = 0; reason < profile.stalls.size(); ++reason)
      profile.stalls[reason] += more.stalls[reason];
  }
  traffic += other.traffic;
  unmodelled += other.unmodelled;
  passedOver.all += other.passedOver.all;
  passedOver.forMemory += other.passedOver.forMemory;
  drainWithoutInstructions += other.drainWithoutInstructions;
  lastWrite = std::max(lastWrite, other.lastWrite);
}

MemoryTraffic& MemoryTraffic::operator+=(const MemoryTraffic& other) {
  for (const auto count :
       {&MemoryTraffic::l1LoadSectors, &MemoryTraffic::l1LoadHits, &MemoryTraffic::l2ReadSectors,
        &MemoryTraffic::l2ReadHits, &MemoryTraffic::l2WriteSectors, &MemoryTraffic::dramReadBytes,
        &MemoryTraffic::dramWriteBytes, &MemoryTraffic::sharedAccesses, &MemoryTraffic::sharedConflicts})
    this->*count += other.*count;
  return *this;
}

}  // namespace warpsim::sim
