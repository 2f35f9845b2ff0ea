#include <warpsim/explain/hot_spots.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace warpsim::explain {
namespace {

constexpr size_t kMostSpots = 8;
constexpr double kLeastSharePct = 1;

std::string mainReason(const sim::StallCycles& stalls) {
  return std::string(
      sim::kStallNames[static_cast<size_t>(std::ranges::max_element(stalls) - stalls.begin())]);
}

HotSpot spotAt(const traces::Program& program, uint32_t index, double sharePct) {
  const traces::Instruction& instruction = program.instructions[index];
  std::string text = (instruction.guard.empty() ? "" : "@" + instruction.guard + " ") + instruction.opcode;
  if (!instruction.operands.empty()) text += " " + instruction.operands;
  const bool hasLine = instruction.line != 0 && instruction.file < program.files.size();
  return {index,
          instruction.pc,
          std::move(text),
          hasLine ? program.files[instruction.file] : "",
          hasLine ? instruction.line : 0,
          sharePct};
}

void keepLargest(std::vector<HotSpot>& spots) {
  std::ranges::stable_sort(spots, std::greater(), &HotSpot::sharePct);
  spots.resize(std::min(spots.size(), kMostSpots));
}

void findWaits(Explanation& explanation) {
  const traces::Program& program = *explanation.program;
  double all = 0;
  for (const sim::InstructionProfile& profile : explanation.instructions)
    all += static_cast<double>(cyclesOf(profile.stalls));
  std::map<std::pair<uint32_t, uint32_t>, sim::StallCycles> byLine;
  for (uint32_t index = 0; index < explanation.instructions.size() && all > 0; ++index) {
    const sim::StallCycles& stalls = explanation.instructions[index].stalls;
    const traces::Instruction& instruction = program.instructions[index];
    if (instruction.line != 0 && instruction.file < program.files.size()) {
      sim::StallCycles& line = byLine[{instruction.file, instruction.line}];
      std::ranges::transform(line, stalls, line.begin(), std::plus());
    }
    const double sharePct = 100 * static_cast<double>(cyclesOf(stalls)) / all;
    if (sharePct >= kLeastSharePct) explanation.waits.push_back(waitAt(program, index, stalls, sharePct));
    const double awaitedPct = 100 * static_cast<double>(explanation.instructions[index].awaitedCycles) / all;
    if (awaitedPct >= kLeastSharePct) explanation.awaited.push_back(spotAt(program, index, awaitedPct));
  }
  for (const auto& [place, stalls] : byLine) {
    const double sharePct = 100 * static_cast<double>(cyclesOf(stalls)) / all;
    if (sharePct < kLeastSharePct) continue;
    explanation.lines.push_back({.file = program.files[place.first],
                                 .line = place.second,
                                 .sharePct = sharePct,
                                 .stall = mainReason(stalls)});
  }
  keepLargest(explanation.waits);
  keepLargest(explanation.awaited);
  keepLargest(explanation.lines);
}

/// An exit is early if the warps that pass it go on to issue a good part of what they had issued before it.
void findEarlyExits(Explanation& explanation) {
  const std::vector<sim::InstructionProfile>& profiles = explanation.instructions;
  double warps = 0;
  double issuedAfter = 0;
  for (const sim::InstructionProfile& profile : profiles) {
    warps += static_cast<double>(profile.exits);
    issuedAfter += static_cast<double>(profile.executed);
  }
  double issuedBefore = 0;
  double staying = warps;
  for (uint32_t index = 0; index < profiles.size(); ++index) {
    issuedBefore += static_cast<double>(profiles[index].executed);
    issuedAfter -= static_cast<double>(profiles[index].executed);
    const auto exits = static_cast<double>(profiles[index].exits);
    staying -= exits;
    const bool early = staying > 0 && issuedAfter / staying >= 0.25 * issuedBefore / warps;
    if (early && 100 * exits / warps >= kLeastSharePct) {
      explanation.earlyExits.push_back(spotAt(*explanation.program, index, 100 * exits / warps));
    }
  }
  keepLargest(explanation.earlyExits);
}

}  // namespace

uint64_t cyclesOf(const sim::StallCycles& stalls) {
  return std::accumulate(stalls.begin(), stalls.end(), uint64_t{0});
}

HotSpot waitAt(const traces::Program& program, uint32_t index, const sim::StallCycles& stalls,
               double sharePct) {
  HotSpot spot = spotAt(program, index, sharePct);
  spot.stall = mainReason(stalls);
  return spot;
}

void findHotSpots(Explanation& explanation) {
  if (!explanation.program || explanation.instructions.size() != explanation.program->instructions.size())
    return;
  findWaits(explanation);
  findEarlyExits(explanation);
}

}  // namespace warpsim::explain
