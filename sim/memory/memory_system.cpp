#include <warpsim/sim/memory/memory_system.hpp>

#include <algorithm>
#include <utility>

#include <warpsim/base/error.hpp>

namespace warpsim::sim {

MemorySystem::MemorySystem(const arch::Gpu& gpu, const MemoryMap& map, std::shared_ptr<L2Contents> contents,
                           const CachePolicyFactory& makePolicy, Cycle window, unsigned parts)
    : contents_(std::move(contents)),
      portWork_(parts, PortWork(map.gpcs(), window)),
      mailboxes_(map.channels()) {
  const arch::Memory& memory = gpu.timing.memory;
  if (contents_->slices.size() != map.channels() ||
      contents_->slices.front().partitions.size() != (memory.l2Bytes == 0 ? 0 : memory.l2Partitions))
    fail("the contents of L2 were made for another GPU than {}", gpu.name);
  for (L2Contents::Slice& slice : contents_->slices)
    partitions_.push_back(std::make_unique<MemoryPartition>(gpu, map, slice, contents_->age, makePolicy));
}

void MemorySystem::connect(std::span<Mailbox> mailboxes) {
  for (size_t channel = 0; channel < mailboxes_.size(); ++channel)
    mailboxes_[channel].push_back(&mailboxes[channel]);
}

void MemorySystem::serve(Cycle windowStart, unsigned part) {
  const size_t channels = partitions_.size(), parts = portWork_.size();
  portWork_[part].clear();
  for (size_t channel = channels * part / parts; channel < channels * (part + 1) / parts; ++channel)
    partitions_[channel]->serve(windowStart, mailboxes_[channel], portWork_[part]);
}

void MemorySystem::addUtilisation(Cycle end, Utilisation& utilisation) const {
  const auto cycles = static_cast<double>(std::max<Cycle>(1, end));
  for (const auto& partition : partitions_) {
    utilisation.l2 = std::max(utilisation.l2, std::min(1.0, partition->l2BusyCycles() / cycles));
    utilisation.dramBusy +=
        partition->dram().busyCyclesBefore(end) / cycles / static_cast<double>(partitions_.size());
  }
}

}  // namespace warpsim::sim
