// Learns a kernel's program from the instruction lines that its warps executed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <warpsim/traces/accelsim/header.hpp>
#include <warpsim/traces/accelsim/tokens.hpp>
#include <warpsim/traces/chunk.hpp>
#include <warpsim/traces/program.hpp>

namespace warpsim::traces::accelsim {

/// What follows the part of a line that is the same in every execution.
enum class Tail : uint8_t { Nothing, Addresses, GenericAddresses, BulkCopy, NoInstruction };

struct KnownLine {
  std::string text;  ///< From the destination count to the width. Empty for a gap in the program.
  uint32_t pc = 0;
  uint32_t index = 0;
  uint32_t follower = 0;  ///< The latest instruction that came next and was not in its slot.
  uint32_t bytes = 0;
  Space space = Space::Global;
  Tail tail = Tail::Nothing;
};

class ProgramBuilder {
 public:
  explicit ProgramBuilder(const Header& header);

  /// Reads a line from its destination count to its width. The result lasts until the next call.
  const KnownLine& identify(uint32_t pc, uint32_t sourceLine, Tokens& tokens) {
    if (const size_t slot = slotOf(pc); skips(slot, pc, tokens)) return lines_[latest_ = slot];
    return identifyElsewhere(pc, sourceLine, tokens);
  }

  std::shared_ptr<const Program> finish();

 private:
  /// An instruction's place in the machine code, so that falling through keeps to consecutive indices.
  size_t slotOf(uint32_t pc) const {
    if (groupWords_ == 0) return pc / 16;
    const uint32_t word = pc / 8;
    return word - word / groupWords_ - (word % groupWords_ != 0);
  }
  /// Passes over the text if it is that of the instruction at `index`.
  bool skips(size_t index, uint32_t pc, Tokens& tokens) const {
    return index < lines_.size() && lines_[index].pc == pc && !lines_[index].text.empty() &&
           tokens.skip(lines_[index].text);
  }
  const KnownLine& identifyElsewhere(uint32_t pc, uint32_t sourceLine, Tokens& tokens);
  /// Nothing for a marker.
  std::optional<uint32_t> indexByText(uint32_t pc, uint32_t sourceLine, Tokens& tokens);
  uint32_t claimIndex(uint32_t pc);

  uint32_t tracerVersion_;
  uint32_t groupWords_;  ///< Before Volta, instructions take 8 bytes, and a control word leads each group.
  Program program_;
  std::vector<KnownLine> lines_;  ///< One per instruction.
  /// PCs start anew in each function, so some instructions are not in their slots. By PC and text.
  std::unordered_map<std::string, uint32_t> indices_;
  size_t latest_ = 0;
  const KnownLine marker_{.tail = Tail::NoInstruction};
};

}  // namespace warpsim::traces::accelsim
