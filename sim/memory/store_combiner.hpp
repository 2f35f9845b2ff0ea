#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <warpsim/sim/host/prefetch.hpp>
#include <warpsim/sim/memory/line.hpp>

namespace warpsim::sim {

/// The lines that an SM stored to last. A further store to their sectors joins the earlier one.
class StoreCombiner {
 public:
  /// With room for no lines, nothing is combined.
  explicit StoreCombiner(uint32_t lines) : capacity_(lines), entries_(kPlacesPerLine * lines + 1) {}

  /// Those of `sectors` that would have to travel.
  uint32_t newSectors(uint64_t line, uint32_t sectors) const {
    const Entry& entry = entries_[spreadOver(entries_.size(), line)];
    return holds(entry, line) ? sectors & ~entry.sectors : sectors;
  }

  void prefetch(uint64_t line) const { prefetchForHost(&entries_[spreadOver(entries_.size(), line)]); }

  /// Returns those that do.
  uint32_t add(uint64_t line, uint32_t sectors) {
    Entry& entry = entries_[spreadOver(entries_.size(), line)];
    if (!holds(entry, line)) entry = {line, ++opened_, 0};
    return sectors & ~std::exchange(entry.sectors, entry.sectors | sectors);
  }

 private:
  /// A hashed table with this much spare room stands in for a search of the queue.
  static constexpr uint32_t kPlacesPerLine = 8;

  struct Entry {
    uint64_t line = 0;
    uint32_t opened = 0;  ///< Lines are numbered as they come, and leave in that order.
    uint32_t sectors = 0;
  };

  bool holds(const Entry& entry, uint64_t line) const {
    return entry.line == line && opened_ - entry.opened < capacity_;
  }

  uint32_t capacity_;
  uint32_t opened_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace warpsim::sim
