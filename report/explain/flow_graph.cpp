#include <warpsim/report/explain/flow_graph.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include <warpsim/explain/hot_spots.hpp>
#include <warpsim/report/explain/wording.hpp>
#include <warpsim/report/format/text.hpp>
#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/traces/sass/sass.hpp>

namespace warpsim::report {
namespace {

constexpr size_t kMostSeparateBlocks = 16;
constexpr size_t kListedWaits = 3;

/// Instructions `first` to `end` - 1.
struct Stretch {
  size_t first = 0;
  size_t end = 0;
  uint64_t cycles = 0;
};

uint64_t cyclesOf(const sim::InstructionProfile& profile) { return explain::cyclesOf(profile.stalls); }

bool isJump(const traces::Instruction& instruction) {
  const std::string_view mnemonic = traces::mnemonicOf(instruction.opcode);
  return mnemonic == "BRA" || mnemonic == "JMP" || mnemonic == "CALL";
}

bool fallsThrough(const traces::Instruction& instruction) {
  if (!instruction.guard.empty() || instruction.operands.empty()) return true;
  return !instruction.opcode.starts_with("RET") &&
         (instruction.opcode != "BRA" || !instruction.sources.empty());
}

class Flow {
 public:
  Flow(const traces::Program& program, std::span<const sim::InstructionProfile> profile, bool isSampled)
      : program_(program), profile_(profile), isSampled_(isSampled) {
    std::map<uint64_t, size_t> indexOfPc;
    for (size_t i = 0; i < profile.size(); ++i) indexOfPc.emplace(program.instructions[i].pc, i);
    for (size_t i = 0; i < profile.size(); ++i) {
      allCycles_ += cyclesOf(profile[i]);
      if (profile[i].executed == 0 || !isJump(program.instructions[i])) continue;
      const auto target = targetOf(i, indexOfPc);
      if (target && profile[*target].executed > 0) jumps_.emplace(i, *target);
    }
    stretches_ = joinLight(basicBlocks());
  }

  void draw(DotGraph& graph) const {
    std::set<std::pair<size_t, size_t>> edges;
    for (size_t i = 0; i < stretches_.size(); ++i) {
      drawStretch(graph, i);
      const size_t last = stretches_[i].end - 1;
      const bool goesOn =
          fallsThrough(program_.instructions[last]) && profile_[last].exits < profile_[last].executed;
      if (goesOn && i + 1 < stretches_.size() && stretches_[i + 1].first == last + 1) edges.emplace(i, i + 1);
    }
    for (const auto& [from, to] : jumps_) {
      if (to <= from || stretchOf(from) != stretchOf(to)) edges.emplace(stretchOf(from), stretchOf(to));
    }
    for (const auto& [from, to] : edges) {
      graph.edge(std::to_string(from), std::to_string(to),
                 to <= from       ? R"(color="#2f6fde" penwidth=2 constraint=false)"
                 : to == from + 1 ? "weight=20"
                                  : "");
    }
    // These keep the blocks in the program's order, and in one piece where a jump's target is unknown.
    for (size_t i = 1; i < stretches_.size(); ++i) {
      if (!edges.contains({i - 1, i}))
        graph.edge(std::to_string(i - 1), std::to_string(i), "style=invis weight=20");
    }
  }

 private:
  std::optional<size_t> targetOf(size_t jump, const std::map<uint64_t, size_t>& indexOfPc) const {
    const std::optional<uint64_t> pc = traces::branchAddress(program_.instructions[jump]);
    const auto found = pc ? indexOfPc.find(*pc) : indexOfPc.end();
    return found == indexOfPc.end() ? loopStartOf(jump) : found->second;
  }

  /// Guesses a loop's start where the trace has no branch targets. A jump that ran more often than what
  /// follows it closes a loop, made of the instructions before it that ran at least as often.
  std::optional<size_t> loopStartOf(size_t jump) const {
    const uint64_t trips = profile_[jump].executed;
    if (jump + 1 == profile_.size() || profile_[jump + 1].executed >= trips) return std::nullopt;
    size_t start = jump;
    while (start > 0 && profile_[start - 1].executed >= trips) --start;
    return start == 0 ? std::nullopt : std::optional(start);
  }

  std::vector<Stretch> basicBlocks() const {
    std::set<size_t> starts;
    for (const auto& [from, to] : jumps_) starts.insert({from + 1, to});
    std::vector<Stretch> blocks;
    for (size_t i = 0; i < profile_.size(); ++i) {
      if (profile_[i].executed == 0) continue;
      if (i == 0 || starts.contains(i) || profile_[i].executed != profile_[i - 1].executed)
        blocks.push_back({i});
      blocks.back().end = i + 1;
      blocks.back().cycles += cyclesOf(profile_[i]);
    }
    return blocks;
  }

  static std::vector<Stretch> joinLight(const std::vector<Stretch>& blocks) {
    if (blocks.size() <= kMostSeparateBlocks) return blocks;
    std::vector<Stretch> byWeight = blocks;
    std::ranges::sort(byWeight, std::greater(), &Stretch::cycles);
    const auto isLight = [&](const Stretch& block) {
      return block.cycles <= byWeight[kMostSeparateBlocks / 2].cycles;
    };
    std::vector<Stretch> joined;
    for (size_t i = 0; i < blocks.size(); ++i) {
      if (i == 0 || !isLight(blocks[i]) || !isLight(blocks[i - 1])) joined.push_back({blocks[i].first});
      joined.back().end = blocks[i].end;
      joined.back().cycles += blocks[i].cycles;
    }
    return joined;
  }

  size_t stretchOf(size_t instruction) const {
    return static_cast<size_t>(std::ranges::upper_bound(stretches_, instruction, {}, &Stretch::end) -
                               stretches_.begin());
  }

  double shareOf(uint64_t cycles) const {
    return static_cast<double>(cycles) / static_cast<double>(std::max<uint64_t>(allCycles_, 1));
  }

  std::string waitText(size_t index) const {
    const explain::HotSpot spot =
        explain::waitAt(program_, static_cast<uint32_t>(index), profile_[index].stalls,
                        100 * shareOf(cyclesOf(profile_[index])));
    return fmt::format("{:>6} {:04x} {}{}{}", percentText(spot.sharePct), spot.pc,
                       program_.instructions[index].opcode,
                       !isSampled_ || spot.stall != "wait" ? " (" + spot.stall + ")" : "",
                       spot.line == 0 ? "" : " " + placeOf(spot));
  }

  void drawStretch(DotGraph& graph, size_t position) const {
    const auto& [first, end, cycles] = stretches_[position];
    std::vector<size_t> waits(end - first);
    std::iota(waits.begin(), waits.end(), first);
    const uint64_t runs =
        std::ranges::max(profile_.subspan(first, end - first), {}, &sim::InstructionProfile::executed)
            .executed;
    std::vector<std::string> lines = {
        fmt::format("{:>6} {:04x}-{:04x}, run {} times",
                    allCycles_ > 0 ? percentText(100 * shareOf(cycles)) : "", program_.instructions[first].pc,
                    program_.instructions[end - 1].pc, grouped(static_cast<double>(runs)))};
    std::ranges::stable_sort(waits, std::greater(), [&](size_t i) { return cyclesOf(profile_[i]); });
    waits.resize(std::min(waits.size(), kListedWaits));
    for (const size_t wait : waits) {
      if (shareOf(cyclesOf(profile_[wait])) >= 0.01) lines.push_back("  " + waitText(wait));
    }
    graph.listing(std::to_string(position), lines,
                  fmt::format(R"(fillcolor="0.98 {:.2f} 0.99" penwidth={:.1f})", 0.4 * shareOf(cycles),
                              1 + 2 * shareOf(cycles)));
  }

  const traces::Program& program_;
  std::span<const sim::InstructionProfile> profile_;
  bool isSampled_;
  uint64_t allCycles_ = 0;
  std::map<size_t, size_t> jumps_;
  std::vector<Stretch> stretches_;
};

}  // namespace

void addFlowGraph(DotGraph& graph, const traces::Program& program,
                  std::span<const sim::InstructionProfile> profile, bool isSampled) {
  Flow(program, profile.first(std::min(profile.size(), program.instructions.size())), isSampled).draw(graph);
}

}  // namespace warpsim::report
