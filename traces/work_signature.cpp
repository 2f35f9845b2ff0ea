#include <warpsim/traces/work_signature.hpp>

#include <algorithm>
#include <initializer_list>
#include <numeric>

#include <warpsim/base/hash.hpp>
#include <warpsim/traces/format/chunk_codec.hpp>
#include <warpsim/traces/format/file_layout.hpp>
#include <warpsim/traces/format/program_codec.hpp>
#include <warpsim/traces/sass/opcodes.hpp>

namespace warpsim::traces {
namespace {

constexpr uint64_t kLineBytes = 128;
constexpr double kLaunchTolerance = 0.01;
constexpr double kBlockTolerance = 0.05;

uint64_t mixed(uint64_t hash, std::initializer_list<uint64_t> values) {
  for (const uint64_t value : values) hash = scramble(hash ^ value);
  return hash;
}

template <class T>
uint64_t hashOfItems(std::span<const T> items) {
  return hashBytes({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
}

bool isNear(uint64_t one, uint64_t other, double tolerance) {
  const auto [less, more] = std::minmax(one, other);
  return static_cast<double>(more - less) <= tolerance * static_cast<double>(less);
}

bool isWait(const Instruction& instruction) {
  return instruction.spin == SpinRole::Await || describeOpcode(instruction.opcode).work == Work::BarrierAwait;
}

bool isAtomic(const Instruction& instruction) {
  return describeOpcode(instruction.opcode).work == Work::Atomic;
}

/// The addresses from `begin` up to `end`. Those of a lane pattern are relative to its first lane.
struct Extent {
  int64_t begin = INT64_MAX;
  int64_t end = INT64_MIN;

  bool empty() const { return begin > end; }
  /// Up to the last of `count` copies, each `stride` past the one before.
  Extent repeated(uint32_t count, uint64_t stride) const {
    const auto reach = static_cast<int64_t>((count - 1) * stride);
    return {begin + std::min<int64_t>(reach, 0), end + std::max<int64_t>(reach, 0)};
  }
  void include(const Extent& other, int64_t origin) {
    begin = std::min(begin, origin + other.begin);
    end = std::max(end, origin + other.end);
  }
};

struct PatternFacts {
  uint64_t hash = 0;
  Extent global;  ///< Empty unless it has lanes, and they are in global memory.
};

std::vector<PatternFacts> patternsOf(const Chunk& chunk) {
  std::vector<PatternFacts> all;
  for (const LanePattern& pattern : chunk.patterns) {
    const std::span<const int64_t> offsets = pattern.offsetsIn(chunk.offsets);
    PatternFacts& facts = all.emplace_back();
    facts.hash =
        mixed(hashOfItems(offsets), {pattern.mask, pattern.bytes, static_cast<uint64_t>(pattern.space)});
    if (pattern.space != Space::Global) continue;
    for (const int64_t offset : offsets) facts.global.include({0, pattern.bytes}, offset);
  }
  return all;
}

/// Hashes accesses by their distance from the lowest address that their instruction has in the launch.
class AccessHasher {
 public:
  explicit AccessHasher(const Trace& trace) : extents_(trace.program->instructions.size() * kOperandKinds) {
    // A wait sleeps between its attempts. Other sleeps show in the path.
    for (const Instruction& instruction : trace.program->instructions)
      waits_.push_back(isWait(instruction) || describeOpcode(instruction.opcode).work == Work::Sleep);
    for (size_t index = 0; index < trace.chunkCount; ++index) measure(*trace.readChunk(index));
  }

  /// 0 for the operands of a wait.
  uint64_t hashOf(uint32_t site, std::span<const Run> runs, std::span<const PatternFacts> patterns) const {
    if (waits_[site / kOperandKinds]) return 0;
    uint64_t hash = site;
    for (const Run& run : runs) {
      const PatternFacts& pattern = patterns[run.pattern];
      const uint64_t base = run.base - (pattern.global.empty() ? 0 : extents_[site].begin);
      hash = mixed(hash, {pattern.hash, base, run.count, run.count > 1 ? run.stride : 0, run.repeats,
                          run.repeats > 1 ? run.outerStride : 0});
    }
    return hash;
  }

  /// Which instructions share a buffer, as their extents overlap: `x * x` reads half as much as `x * y`.
  uint64_t hashOfBuffers() const {
    std::vector<uint32_t> sites;
    for (uint32_t site = 0; site < extents_.size(); ++site) {
      if (!extents_[site].empty()) sites.push_back(site);
    }
    std::ranges::stable_sort(sites, {}, [this](uint32_t site) { return extents_[site].begin; });
    uint64_t sum = 0;  // The order of the buffers in memory does not matter.
    Extent buffer;
    uint32_t lowestSite = 0;
    for (const uint32_t site : sites) {
      const Extent& extent = extents_[site];
      if (extent.begin >= buffer.end) {
        buffer = extent;
        lowestSite = site;
      }
      buffer.include(extent, 0);
      const auto begin = static_cast<uint64_t>(extent.begin);
      sum += mixed(0, {site, lowestSite, begin - buffer.begin, begin % kLineBytes});
    }
    return sum;
  }

 private:
  void measure(const Chunk& chunk) {
    const std::vector<PatternFacts> patterns = patternsOf(chunk);
    for (const Series& series : chunk.series) {
      if (waits_[series.site / kOperandKinds]) continue;
      for (const Run& run : series.runs.of(chunk.runs)) {
        const Extent& lanes = patterns[run.pattern].global;
        if (lanes.empty()) continue;
        extents_[series.site].include(
            lanes.repeated(run.count, run.stride).repeated(run.repeats, run.outerStride),
            static_cast<int64_t>(run.base));
      }
    }
  }

  std::vector<Extent> extents_;  ///< By site: the global memory that it accesses in the whole launch.
  std::vector<bool> waits_;      ///< By instruction.
};

}  // namespace

WorkSignature::WorkSignature(const Launch& launch) {
  const Trace trace = launch.open();
  const bool waits = std::ranges::any_of(trace.program->instructions, isWait);
  const bool warpsMaySwap = std::ranges::any_of(trace.program->instructions, isAtomic);
  const AccessHasher accesses(trace);
  hash_ = mixed(hashBytes(encodeProgram(*trace.program)),
                {hashBytes(encodeInfo(launch.info)), accesses.hashOfBuffers()});
  if (waits) blockInstructions_.resize(trace.shape.grid.count());

  uint64_t warpNumber = 0;
  // A sum forgets the order of its terms, so each is mixed with its warp's number where that matters.
  const auto add = [&](uint64_t term) {
    hash_ += term == 0 ? 0 : mixed(term, {warpsMaySwap ? 0 : warpNumber});
  };
  for (size_t index = 0; index < trace.chunkCount; ++index) {
    const std::shared_ptr<const Chunk> chunk = trace.readChunk(index);
    const std::vector<PatternFacts> patterns = patternsOf(*chunk);
    for (const WarpTrace& warp : chunk->warps) {
      if (waits) {
        blockInstructions_[warpNumber / trace.shape.warpsPerBlock()] += countInstructions(*chunk, warp);
      } else {
        add(hashOfItems(warp.steps.of(chunk->steps)));
      }
      for (const Series& series : warp.series.of(chunk->series))
        add(accesses.hashOf(series.site, series.runs.of(chunk->runs), patterns));
      ++warpNumber;
    }
  }
  if (warpsMaySwap) std::ranges::sort(blockInstructions_);
}

bool WorkSignature::matches(const WorkSignature& other) const {
  const auto total = [](const std::vector<uint64_t>& blocks) {
    return std::reduce(blocks.begin(), blocks.end());
  };
  return hash_ == other.hash_ &&
         isNear(total(blockInstructions_), total(other.blockInstructions_), kLaunchTolerance) &&
         std::ranges::equal(blockInstructions_, other.blockInstructions_, [](uint64_t one, uint64_t another) {
           return isNear(one, another, kBlockTolerance);
         });
}

}  // namespace warpsim::traces
