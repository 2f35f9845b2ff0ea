#pragma once

#include <map>
#include <string>
#include <vector>

#include <warpsim/traces/cursors.hpp>
#include <warpsim/traces/trace.hpp>

/// One execution of an instruction.
struct Executed {
  uint32_t pc = 0;
  std::string opcode;
  uint32_t mask = 0;
  uint32_t accessMask = 0;  ///< The lanes that have an address.
  std::vector<uint64_t> addresses;
  warpsim::traces::Space space{};
  uint32_t bytes = 0;

  bool operator==(const Executed&) const = default;
};
using UnfoldedWarp = std::vector<Executed>;

inline UnfoldedWarp unfold(const warpsim::traces::Program& program, const warpsim::traces::Chunk& chunk,
                           const warpsim::traces::WarpTrace& warp) {
  using namespace warpsim::traces;
  std::map<uint32_t, SeriesCursor> sites;
  for (const Series& series : warp.series.of(chunk.series))
    sites[series.site] = SeriesCursor(series.runs.of(chunk.runs));
  UnfoldedWarp executed;
  for (PathCursor path(warp.steps.of(chunk.steps)); const Step* step = path.next();) {
    for (uint32_t index = step->first; index < step->first + step->count; ++index) {
      const Instruction& instruction = program.instructions[index];
      const Access access = sites[siteOf(index, Operand::Address)].next();
      const LanePattern& pattern = chunk.patterns[access.pattern];
      executed.push_back(
          {instruction.pc, instruction.opcode, step->mask, pattern.mask, {}, pattern.space, pattern.bytes});
      for (const int64_t offset : chunk.offsetsOf(access.pattern))
        executed.back().addresses.push_back(access.base + static_cast<uint64_t>(offset));
    }
  }
  return executed;
}

/// Every warp of the grid, in order.
inline std::vector<UnfoldedWarp> unfold(const warpsim::traces::Trace& trace) {
  std::vector<UnfoldedWarp> warps;
  for (size_t number = 0; number < trace.chunkCount; ++number) {
    const auto chunk = trace.readChunk(number);
    for (const auto& warp : chunk->warps) warps.push_back(unfold(*trace.program, *chunk, warp));
  }
  return warps;
}
