#include <warpsim/sim/sm/front_end.hpp>

#include <algorithm>
#include <map>
#include <utility>

namespace warpsim::sim {
namespace {

/// Bank 0 of constant memory has the kernel's parameters.
constexpr uint32_t kParameterBankEnd = 1 << 16;
constexpr Cycle kLongAgo = -kLastCycle;

}  // namespace

CodeOnChip::CodeOnChip(const arch::Fetch& fetch, const Code& code)
    : lines(static_cast<uint32_t>(
          divideUp<size_t>(code.ops.size(), fetch.instructionLineBytes / kInstructionBytes))),
      askedAt(lines, kNever) {
  std::fill_n(askedAt.begin(), std::min(lines, fetch.preloadedBytes / fetch.instructionLineBytes), kLongAgo);
  std::map<uint32_t, uint32_t> pages;
  for (const uint32_t address : code.constantLines) {
    holdsParameters.push_back(address < kParameterBankEnd);
    const auto [page, isNew] =
        pages.try_emplace(address / fetch.constantDramBytes, static_cast<uint32_t>(askedAt.size()));
    if (isNew) askedAt.push_back(holdsParameters.back() ? kLongAgo : kNever);
    pieceOfConstantLine.push_back(page->second);
  }
}

FrontEnd::FrontEnd(const arch::Fetch& fetch, const MemoryMap& map, std::vector<CodeOnChip::Miss>& misses)
    : fetch_(fetch),
      map_(map),
      misses_(misses),
      instructionsPerLine_(fetch.instructionLineBytes / kInstructionBytes) {}

CodeImage& FrontEnd::imageOf(CodeOnChip& program, uint32_t kernel) {
  const auto known = std::ranges::find(images_, &program, &CodeImage::onChip);
  if (known == images_.end()) {
    return images_.emplace_front(
        CodeImage{.onChip = &program,
                  .kernel = kernel,
                  .fetched = std::vector<uint8_t>(size_t{program.lines} * instructionsPerLine_),
                  .instructionLines = std::vector<Cycle>(program.lines, kNever),
                  .constantLines = std::vector<Cycle>(program.holdsParameters.size(), kNever)});
  }
  CodeImage& image = *known;
  if (kernel > image.kernel) {
    image.kernel = kernel;
    std::ranges::fill(image.fetched, 0);
    for (size_t line = 0; line < image.constantLines.size(); ++line) {
      if (program.holdsParameters[line]) image.constantLines[line] = kNever;
    }
  }
  return image;
}

Cycle FrontEnd::instructionReady(CodeImage& image, uint32_t instruction, Cycle cycle) {
  const uint32_t line = instruction / instructionsPerLine_;
  const Cycle latency =
      std::exchange(image.untouched, false) ? fetch_.firstLatency : fetch_.instructionMissLatency;
  const uint32_t beyond = line + fetch_.prefetchLines;
  // The line in use comes last, so that a tiny cache does not lose it to those ahead.
  for (uint32_t next = beyond; next-- > line;) request(image, next, cycle, latency);
  const Cycle arrival = image.instructionLines[line];
  const Cycle ready = std::max(cycle, arrival == kNever ? cycle + latency : arrival);
  // Its arrival makes room for one more request.
  request(image, beyond, ready, fetch_.instructionMissLatency);
  return ready;
}

bool FrontEnd::arrivedBy(const CodeImage& image, uint32_t instruction, uint32_t constantLine,
                         Cycle cycle) const {
  return image.instructionLines[instruction / instructionsPerLine_] <= cycle &&
         (constantLine == kNoSite || image.constantLines[constantLine] <= cycle);
}

void FrontEnd::request(CodeImage& image, uint32_t line, Cycle cycle, Cycle latency) {
  if (line >= image.instructionLines.size() || image.instructionLines[line] != kNever) return;
  if (!cachedLines_.empty() && cachedLines_.size() * fetch_.instructionLineBytes >= fetch_.cacheBytes) {
    const CachedLine oldest = cachedLines_.front();
    oldest.image->instructionLines[oldest.line] = kNever;
    std::fill_n(&oldest.image->fetched[size_t{oldest.line} * instructionsPerLine_], instructionsPerLine_, 0);
    cachedLines_.pop_front();
  }
  const uint32_t together = std::min(fetch_.dramLines, image.onChip->lines - line);
  image.instructionLines[line] = onChip(image, line, together, cycle) + latency;
  cachedLines_.push_back({&image, line});
}

Cycle FrontEnd::constantReady(CodeImage& image, uint32_t line, bool byLoad, Cycle cycle) {
  if (line == kNoSite) return cycle;
  if (image.constantLines[line] == kNever) {
    image.constantLines[line] = onChip(image, image.onChip->pieceOfConstantLine[line], 1, cycle) +
                                (byLoad ? fetch_.constantMissLatency : fetch_.operandMissLatency);
  }
  return std::max(cycle, image.constantLines[line]);
}

Cycle FrontEnd::onChip(CodeImage& image, uint32_t piece, uint32_t together, Cycle cycle) {
  // Another SM's request counts once it has had the time to reach L2, whichever window it was in.
  Cycle asked = image.onChip->askedAt[piece];
  if (asked + map_.leastLatency() > cycle) {
    image.askedAt.resize(image.onChip->askedAt.size(), kNever);
    if (image.askedAt[piece] > cycle) {
      for (uint32_t next = piece; next < piece + together; ++next) {
        image.askedAt[next] = std::min(image.askedAt[next], cycle);
        misses_.push_back({image.onChip, next, cycle});
      }
    }
    asked = image.askedAt[piece];
  }
  return std::max(cycle, asked + map_.dramTrip());
}

}  // namespace warpsim::sim
