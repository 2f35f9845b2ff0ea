#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <warpsim/arch/timing.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/sim/memory/line.hpp>
#include <warpsim/traces/computed_chunk.hpp>

namespace warpsim::sim {

/// A lane of local memory can have four words, each in a line of its own.
inline constexpr uint32_t kMostLinesInAccess = 4 * kWarpSize;

struct LineUse {
  int64_t line = 0;          ///< Relative to the line of the access's base.
  uint8_t sectors = 0;       ///< A bit each.
  uint8_t wholeSectors = 0;  ///< Those of which every byte is accessed.
  uint8_t turns = 1;         ///< The most lanes that are at one word.
  uint8_t sectorTurns = 0;   ///< The same for each sector, summed.
};

/// What one access costs on this GPU.
struct Footprint {
  std::vector<LineUse> lines;  ///< One per request. None for shared memory.
  traces::Space space = traces::Space::Global;
  uint32_t sectors = 0;
  uint32_t lookUps = 0;       ///< The lines whose tags L1 could have read in the time that this takes.
  uint32_t passes = 0;        ///< Over the banks of shared memory or of L1.
  uint32_t fewestPasses = 0;  ///< Without conflicts.
  uint32_t atomicPasses = 0;  ///< In shared memory, if lanes at one word take turns.
};

/// Derives sectors and bank conflicts from lane patterns, and remembers them: most accesses repeat a few
/// patterns.
class Footprints {
 public:
  explicit Footprints(const arch::LoadStore& lsu) : lsu_(lsu), entries_(kEntries) {}

  /// Valid until the next call. The pattern must have lanes. If it is a formula, `access` gets its address.
  const Footprint& of(const traces::Chunk& chunk, traces::Access& access) {
    const auto alignment = static_cast<uint32_t>(access.base % kAlignment);
    const uint64_t key = uint64_t{access.pattern} * kAlignment + alignment;
    Entry& entry = entries_[spreadOver(kEntries, key + (chunk.firstBlock << 20))];
    if (entry.key != key || entry.firstBlock != chunk.firstBlock) {
      const traces::LanePattern& pattern = chunk.patterns[access.pattern];
      if (traces::isFormula(pattern)) [[unlikely]]
        return ofFormula(chunk, access);
      entry.key = key;
      entry.firstBlock = chunk.firstBlock;
      derive(pattern, &chunk.offsets[pattern.firstOffset], alignment, entry.footprint);
    }
    return entry.footprint;
  }

  /// The lanes in `mask` access `bytes` at one offset of their local memory. Valid until the next call.
  const Footprint& ofSpill(uint32_t mask, uint32_t bytes);

 private:
  static constexpr uint32_t kAlignment = 128;
  static constexpr size_t kEntries = 1024;

  struct Entry {
    uint64_t key = 0;
    uint64_t firstBlock = 0;
    Footprint footprint;
  };

  const Footprint& ofFormula(const traces::Chunk& chunk, traces::Access& access);
  void derive(const traces::LanePattern& pattern, const int64_t* offset, uint32_t alignment,
              Footprint& result) const;

  const arch::LoadStore& lsu_;
  std::vector<Entry> entries_;
  Footprint computed_;
  std::array<Entry, 3> spills_;  ///< Of one, two and four words.
};

}  // namespace warpsim::sim
