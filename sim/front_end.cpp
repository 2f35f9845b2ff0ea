#include <warpsim/sim/front_end.hpp>

#include <algorithm>
#include <map>

namespace warpsim::sim {
namespace {

constexpr uint32_t kConstantPageBytes = 256;
constexpr uint32_t kParameterBankEnd = 1 << 16;
/// Lines of code that come from DRAM with the one that was asked for.
constexpr uint32_t kLinesPerDramTrip = 6;

size_t linesOf(const arch::Fetch& fetch, const Code& code) {
  return divideUp<size_t>(code.ops.size(), fetch.instructionLineBytes / kInstructionBytes);
}

}  // namespace

CodeOnChip::CodeOnChip(const arch::Fetch& fetch, const Code& code, Cycle dramTrip)
    : dramTrip_(dramTrip), instructionLines_(linesOf(fetch, code), kNever) {
  std::fill_n(instructionLines_.begin(),
              std::min<size_t>(instructionLines_.size(), fetch.preloadedBytes / fetch.instructionLineBytes),
              0);
  std::map<uint32_t, uint32_t> pages;
  for (const uint32_t address : code.constantLines) {
    const auto [page, isNew] =
        pages.try_emplace(address / kConstantPageBytes, static_cast<uint32_t>(pages.size()));
    if (isNew) constantPages_.push_back(address < kParameterBankEnd ? 0 : kNever);
    pageOfConstantLine_.push_back(page->second);
  }
}

Cycle CodeOnChip::bring(Cycle& arrival, Cycle asked) const {
  arrival = std::min(arrival, asked + dramTrip_);
  return std::max(asked, arrival);
}

Cycle CodeOnChip::instructionLine(uint32_t line, Cycle asked) {
  if (instructionLines_[line] == kNever) {
    for (size_t next = line; next < std::min<size_t>(line + kLinesPerDramTrip, instructionLines_.size());
         ++next)
      bring(instructionLines_[next], asked);
  }
  return std::max(asked, instructionLines_[line]);
}

Cycle CodeOnChip::constantLine(uint32_t line, Cycle asked) {
  return bring(constantPages_[pageOfConstantLine_[line]], asked);
}

FrontEnd::FrontEnd(const arch::Fetch& fetch, const Code& code, CodeOnChip& chip)
    : fetch_(fetch),
      code_(code),
      chip_(chip),
      opsPerLine_(fetch.instructionLineBytes / kInstructionBytes),
      warm_(linesOf(fetch, code) * opsPerLine_),
      instructionLines_(linesOf(fetch, code), kNever),
      constantLines_(code.constantLines.size(), kNever) {}

Cycle FrontEnd::instructionReady(const Op& op, Cycle cycle) {
  const uint32_t line = op.index / opsPerLine_;
  const Cycle latency = cachedLines_.empty() ? fetch_.firstLatency : fetch_.instructionMissLatency;
  const uint32_t beyond = line + fetch_.prefetchLines;
  // The line in use comes last, so that a tiny cache does not lose it to those ahead.
  for (uint32_t next = beyond; next-- > line;) request(next, cycle, latency);
  const Cycle ready =
      std::max(cycle, instructionLines_[line] == kNever ? cycle + latency : instructionLines_[line]);
  // Its arrival makes room for one more request.
  request(beyond, ready, fetch_.instructionMissLatency);
  return ready;
}

bool FrontEnd::arrivedBy(const Op& op, Cycle cycle) const {
  const uint32_t constant = code_.details[op.index].constantLine;
  return instructionLines_[op.index / opsPerLine_] <= cycle &&
         (constant == kNoSite || constantLines_[constant] <= cycle);
}

void FrontEnd::request(uint32_t line, Cycle cycle, Cycle latency) {
  if (line >= instructionLines_.size() || instructionLines_[line] != kNever) return;
  if (!cachedLines_.empty() && cachedLines_.size() * fetch_.instructionLineBytes >= fetch_.cacheBytes) {
    instructionLines_[cachedLines_.front()] = kNever;
    std::fill_n(&warm_[size_t{cachedLines_.front()} * opsPerLine_], opsPerLine_, 0);
    cachedLines_.pop_front();
  }
  instructionLines_[line] = chip_.instructionLine(line, cycle) + latency;
  cachedLines_.push_back(line);
}

Cycle FrontEnd::constantReady(const Op& op, Cycle cycle) {
  const uint32_t line = code_.details[op.index].constantLine;
  if (line == kNoSite) return cycle;
  if (constantLines_[line] == kNever)
    constantLines_[line] =
        chip_.constantLine(line, cycle) +
        (op.work == traces::Work::Constant ? fetch_.constantMissLatency : fetch_.operandMissLatency);
  return std::max(cycle, constantLines_[line]);
}

}  // namespace warpsim::sim
