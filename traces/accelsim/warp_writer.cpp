#include <warpsim/traces/accelsim/warp_writer.hpp>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include <warpsim/base/bits.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/traces/accelsim/instruction_text.hpp>
#include <warpsim/traces/accelsim/older_opcodes.hpp>
#include <warpsim/traces/sass/opcodes.hpp>

namespace warpsim::traces::accelsim {
namespace {

constexpr size_t kFlushBytes = 1 << 20;

template <class Format, class... Args>
void append(std::string& text, const Format& format, Args... args) {
  std::array<char, 64> field;
  text.append(field.data(), fmt::format_to(field.data(), format, args...));
}

/// Our masks hold the active lanes whatever the guard says, while Accel-Sim retires every lane in an EXIT's
/// mask. So a lane is put in the last EXIT that it is active at, and in no other.
struct Extent {
  uint64_t instructions = 0;
  std::array<uint64_t, kWarpSize> lastExit{};  ///< Counted from 1.

  uint32_t lanesEndingAt(uint64_t number) const {
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) mask |= uint32_t{lastExit[lane] == number} << lane;
    return mask;
  }
};

template <class Visit>
void forEachInstruction(std::span<const Step> steps, Visit visit) {
  PathCursor path(steps);
  while (const Step* step = path.next()) {
    for (uint32_t index = step->first; index < step->first + step->count; ++index) visit(index, step->mask);
  }
}

/// Accel-Sim's stride mode needs one unbroken run of lanes, and a stride of 32 bits.
bool isStrided(uint32_t mask, std::span<const int64_t> offsets) {
  const uint32_t run = mask >> std::countr_zero(mask);
  if (offsets.size() < 2 || (run & (run + 1)) != 0 || offsets[1] != static_cast<int32_t>(offsets[1]))
    return false;
  for (size_t lane = 0; lane < offsets.size(); ++lane) {
    if (offsets[lane] != offsets[1] * static_cast<int64_t>(lane)) return false;
  }
  return true;
}

}  // namespace

WarpWriter::WarpWriter(const Program& program, bool olderOpcodes, AtomicFile& file)
    : file_(file),
      hasLineNumbers_(std::ranges::any_of(program.instructions, &Instruction::line)),
      cursors_(program.instructions.size()) {
  for (const Instruction& instruction : program.instructions)
    lines_.push_back(describe(instruction, olderOpcodes));
}

WarpWriter::Line WarpWriter::describe(const Instruction& instruction, bool olderOpcodes) const {
  const std::string opcode = olderOpcodes ? olderOpcode(instruction.opcode) : instruction.opcode;
  const std::string_view mnemonic = mnemonicOf(opcode);
  Line line{.beforeMask = fmt::format("{:04x} ", instruction.pc),
            .afterMask = fmt::format(" {} ", listInstruction(instruction, opcode)),
            .immediate = "0 \n"};
  if (hasLineNumbers_) line.beforeMask.insert(0, fmt::format("{} ", instruction.line));
  if (const size_t comma = instruction.operands.find(',');
      mnemonic == "DEPBAR" && comma != std::string::npos) {
    line.immediate = fmt::format("{} \n", std::strtol(instruction.operands.c_str() + comma + 1, nullptr, 0));
  }
  const Work work = describeOpcode(opcode).work;
  if (work == Work::Exit) line.kind = Kind::Exit;
  if (work == Work::Load || work == Work::Store || work == Work::Atomic || work == Work::Reduction ||
      work == Work::AsyncCopy) {
    line.kind = isGeneric(mnemonic) ? Kind::GenericAccess : Kind::Access;
  }
  return line;
}

void WarpWriter::writeWarp(const Chunk& chunk, const WarpTrace& warp) {
  Extent extent;
  forEachInstruction(warp.steps.of(chunk.steps), [&](uint32_t index, uint32_t mask) {
    ++extent.instructions;
    if (lines_[index].kind != Kind::Exit) return;
    forEachBit(mask, [&](uint32_t lane) { extent.lastExit[lane] = extent.instructions; });
  });
  append(text_, FMT_COMPILE("insts = {}\n"), extent.instructions);

  for (const Series& series : warp.series.of(chunk.series)) {
    const uint32_t index = series.site / kOperandKinds;
    if (series.site == siteOf(index, Operand::Address))
      cursors_[index] = SeriesCursor(series.runs.of(chunk.runs));
  }
  uint64_t number = 0;
  forEachInstruction(warp.steps.of(chunk.steps), [&](uint32_t index, uint32_t mask) {
    Line& line = lines_[index];
    ++number;
    if (line.kind == Kind::Access || line.kind == Kind::GenericAccess) {
      writeAccess(line, chunk, cursors_[index].next());
    } else {
      writeStart(line, line.kind == Kind::Exit ? extent.lanesEndingAt(number) : mask);
      text_ += "0 ";
    }
    text_ += line.immediate;
    if (text_.size() >= kFlushBytes) flush();
  });
  for (const Series& series : warp.series.of(chunk.series)) cursors_[series.site / kOperandKinds] = {};
}

void WarpWriter::writeStart(const Line& line, uint32_t mask) {
  text_ += line.beforeMask;
  if (mask == UINT32_MAX) {
    text_ += "ffffffff";
  } else {
    append(text_, FMT_COMPILE("{:08x}"), mask);
  }
  text_ += line.afterMask;
}

void WarpWriter::writeAccess(Line& line, const Chunk& chunk, Access access) {
  const LanePattern& pattern = chunk.patterns[access.pattern];
  writeStart(line, pattern.mask);
  if (pattern.mask == 0) return append(text_, FMT_COMPILE("{} 1 0x0 0 "), line.width);

  const auto offsets = chunk.offsetsOf(access.pattern);
  uint64_t base = access.base + static_cast<uint64_t>(offsets[0]);
  if (line.kind == Kind::GenericAccess && pattern.space != Space::Global) {
    base += pattern.space == Space::Shared ? kSharedWindow : kLocalWindow;
  }
  line.width = std::max<uint16_t>(pattern.bytes, 1);
  const bool strided = isStrided(pattern.mask, offsets);
  append(text_, FMT_COMPILE("{} {} 0x{:x} "), line.width,
         static_cast<int>(strided ? AddressMode::Stride : AddressMode::Deltas), base);
  for (size_t lane = 1; lane < (strided ? 2 : offsets.size()); ++lane) {
    const uint64_t difference =
        static_cast<uint64_t>(offsets[lane]) - static_cast<uint64_t>(offsets[lane - 1]);
    append(text_, FMT_COMPILE("{} "), static_cast<int64_t>(difference));
  }
}

void WarpWriter::flush() {
  file_.write(text_);
  text_.clear();
}

}  // namespace warpsim::traces::accelsim
