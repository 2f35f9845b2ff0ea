// How instructions and constants get to an SM: from DRAM onto the chip, and from there into the SM's caches.
#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <vector>

#include <warpsim/sim/cycle.hpp>
#include <warpsim/sim/decode/code.hpp>
#include <warpsim/sim/memory/memory_map.hpp>

namespace warpsim::sim {

/// When any SM first asked DRAM for each piece of a program: its lines of code, and then its pages of
/// constants. It outlives a launch. SMs only read it; what they ask for is added between windows.
struct CodeOnChip {
  /// An SM's request for a piece.
  struct Miss {
    CodeOnChip* program;
    uint32_t piece;
    Cycle cycle;
  };

  CodeOnChip(const arch::Fetch& fetch, const Code& code);

  uint32_t lines;
  std::vector<uint32_t> pieceOfConstantLine;
  std::vector<bool> holdsParameters;  ///< By constant line. Each launch brings its own.
  std::vector<Cycle> askedAt;         ///< By piece: kNever, or far in the past if a launch brings it along.
};

/// What one SM's caches have of one program. Each time is when a line arrives, or kNever if it is not there.
struct CodeImage {
  CodeOnChip* onChip = nullptr;
  uint32_t kernel = 0;  ///< The latest launch of it on this SM.
  bool untouched = true;
  std::vector<uint8_t> fetched;  ///< By instruction: it and its constants are surely at hand.
  std::vector<Cycle> instructionLines;
  std::vector<Cycle> constantLines;
  std::vector<Cycle> askedAt;  ///< By piece, when this SM asked DRAM for it.
};

/// One SM's instruction and constant caches. They start cold, and keep what they have from launch to launch.
class FrontEnd {
 public:
  /// `misses` gets what the SM asks DRAM for.
  FrontEnd(const arch::Fetch& fetch, const MemoryMap& map, std::vector<CodeOnChip::Miss>& misses);

  /// For a block of a launch.
  CodeImage& imageOf(CodeOnChip& program, uint32_t kernel);

  /// When an instruction that is wanted at `cycle` is there.
  Cycle instructionReady(CodeImage& image, uint32_t instruction, Cycle cycle);
  /// The same for a line of constants, or kNoSite. `byLoad` is for LDC, which has a cache of its own.
  Cycle constantReady(CodeImage& image, uint32_t line, bool byLoad, Cycle cycle);
  bool arrivedBy(const CodeImage& image, uint32_t instruction, uint32_t constantLine, Cycle cycle) const;

 private:
  struct CachedLine {
    CodeImage* image;
    uint32_t line;
  };

  /// Unless the line is there or on its way.
  void request(CodeImage& image, uint32_t line, Cycle cycle, Cycle latency);
  /// When a piece is on the chip. A miss brings `together` pieces from there on.
  Cycle onChip(CodeImage& image, uint32_t piece, uint32_t together, Cycle cycle);

  const arch::Fetch& fetch_;
  const MemoryMap& map_;
  std::vector<CodeOnChip::Miss>& misses_;
  uint32_t instructionsPerLine_;
  std::list<CodeImage> images_;
  std::deque<CachedLine> cachedLines_;  ///< Oldest first.
};

}  // namespace warpsim::sim
