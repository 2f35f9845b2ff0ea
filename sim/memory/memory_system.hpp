#pragma once

#include <memory>
#include <vector>

#include <warpsim/sim/memory/memory_partition.hpp>
#include <warpsim/sim/result.hpp>

namespace warpsim::sim {

/// Everything beyond the SMs' ports: a memory partition for each DRAM channel.
class MemorySystem {
 public:
  /// Throws an Error if `contents` are of an L2 with another shape.
  MemorySystem(const arch::Gpu& gpu, const MemoryMap& map, std::shared_ptr<L2Contents> contents,
               const CachePolicyFactory& makePolicy, Cycle window, unsigned parts);

  /// One for each channel. Senders are served in the order of their connection, within a cycle.
  void connect(std::span<Mailbox> mailboxes);
  /// Answers the window's requests to the channels of one of the `parts`, which threads can do side by side.
  void serve(Cycle windowStart, unsigned part);
  /// By part, of the window that was served last.
  std::span<const PortWork> portWork() const { return portWork_; }

  /// Over the time up to `end`, or all that it took.
  void addUtilisation(Cycle end, Utilisation& utilisation) const;
  /// For the next replay with the same contents.
  void age(Cycle cycles) { contents_->age += cycles; }

 private:
  std::shared_ptr<L2Contents> contents_;
  std::vector<std::unique_ptr<MemoryPartition>> partitions_;
  std::vector<PortWork> portWork_;
  std::vector<std::vector<Mailbox*>> mailboxes_;  ///< By channel.
};

}  // namespace warpsim::sim
