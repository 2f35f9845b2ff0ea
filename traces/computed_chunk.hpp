// A chunk that holds formulas in place of some irregular addresses. A stored gather takes 300 bytes, for
// every iteration of every resident warp; a formula takes as much for the whole loop.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/cursors.hpp>

namespace warpsim::traces {

/// In LanePattern::firstOffset, this bit marks a formula, and the other bits number it. A run with such a
/// pattern counts the formula's executions from 0, where another run has addresses.
inline constexpr uint32_t kFormulaBit = uint32_t{1} << 31;

inline bool isFormula(const LanePattern& pattern) { return (pattern.firstOffset & kFormulaBit) != 0; }

using LaneOffsets = std::array<int64_t, kWarpSize>;

/// Every chunk with a formula among its patterns is one of these.
struct ComputedChunk : Chunk {
  /// The real access behind one whose pattern is a formula. If its lanes are those of a stored pattern, it
  /// names that one. Otherwise it keeps the formula's, and `offsets` gets the lanes.
  std::function<Access(uint32_t formula, Access access, LaneOffsets& offsets)> compute;
  /// The same blocks with every address stored.
  std::function<Chunk()> store;
};

/// See ComputedChunk::compute. `access` must have a formula as its pattern.
inline Access computeAccess(const Chunk& chunk, Access access, LaneOffsets& offsets) {
  const uint32_t formula = chunk.patterns[access.pattern].firstOffset & ~kFormulaBit;
  return static_cast<const ComputedChunk&>(chunk).compute(formula, access, offsets);
}

/// The chunk itself, or if it has formulas, a copy without: for readers of all its addresses.
inline std::shared_ptr<const Chunk> withStoredAddresses(std::shared_ptr<const Chunk> chunk) {
  if (std::ranges::none_of(chunk->patterns, isFormula)) return chunk;
  return std::make_shared<const Chunk>(static_cast<const ComputedChunk&>(*chunk).store());
}

}  // namespace warpsim::traces
