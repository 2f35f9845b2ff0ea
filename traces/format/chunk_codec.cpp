#include <warpsim/traces/format/chunk_codec.hpp>

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include <warpsim/traces/format/byte_stream.hpp>
#include <warpsim/traces/limits.hpp>

namespace warpsim::traces {
namespace {

// A run's first number: which optional fields follow, and its pattern.
constexpr uint64_t kHasStride = 1;
constexpr uint64_t kHasRepeats = 2;
constexpr uint64_t kHasSuccessor = 4;
constexpr int kPatternShift = 3;

/// Numbers that first appear in rising order are stored as 0 then, and as one more than themselves later.
class FirstUseCode {
 public:
  explicit FirstUseCode(uint64_t firstUnused) : unused_(firstUnused) {}
  uint64_t encode(uint64_t number) {
    const uint64_t code = number == unused_ ? 0 : number + 1;
    unused_ = std::max(unused_, number + 1);
    return code;
  }
  uint64_t decode(uint64_t code) {
    const uint64_t number = code == 0 ? unused_ : code - 1;
    unused_ = std::max(unused_, number + 1);
    return number;
  }

 private:
  uint64_t unused_;
};

/// The first address that the latest warp had at a site.
uint64_t& latestBase(std::vector<uint64_t>& bases, uint32_t site) {
  if (site >= bases.size()) bases.resize(site + 1);
  return bases[site];
}

/// Also checks that loops nest, no deeper than a cursor follows.
uint64_t pathInstructions(std::span<const Step> steps, uint32_t depth = 0) {
  uint64_t total = 0;
  while (!steps.empty()) {
    const Step step = steps.back();
    steps = steps.first(steps.size() - 1);
    total += step.count;
    if (step.endsLoop()) {
      if (step.bodySteps() == 0 || step.bodySteps() > steps.size() || step.repeats() == 0)
        fail("a loop has no body");
      if (depth == Step::kMaxLoopDepth) fail("loops nest more than {} deep", Step::kMaxLoopDepth);
      const uint64_t body = pathInstructions(steps.last(step.bodySteps()), depth + 1);
      total += std::min(body, kMaxWarpInstructions / step.repeats() + 1) * step.repeats();
      steps = steps.first(steps.size() - step.bodySteps());
    }
    if (total > kMaxWarpInstructions) fail("a warp has more than {} instructions", kMaxWarpInstructions);
  }
  return total;
}

class Encoder {
 public:
  explicit Encoder(const Chunk& chunk) : chunk_(chunk) {}

  std::string encode() {
    out_.number(chunk_.patterns.size() - 1);
    out_.number(chunk_.offsets.size());
    for (uint32_t i = 1; i < chunk_.patterns.size(); ++i) pattern(chunk_.patterns[i], chunk_.offsetsOf(i));
    out_.number(chunk_.series.size());
    uint64_t runCount = 0;  // Series may share their runs in memory, but not in the file.
    for (const Series& series : chunk_.series) runCount += series.runs.size();
    out_.number(runCount);
    for (const WarpTrace& warp : chunk_.warps) {
      path(warp.steps);
      out_.number(warp.series.size());
      uint32_t nextSite = 0;
      for (const Series& series : warp.series.of(chunk_.series)) {
        out_.number(series.site - nextSite);
        nextSite = series.site + 1;
        runs(series);
      }
    }
    return out_.take();
  }

 private:
  void pattern(const LanePattern& pattern, std::span<const int64_t> offsets) {
    uint64_t allBits = uint64_t{1} << 63;
    for (const int64_t offset : offsets) allBits |= static_cast<uint64_t>(offset);
    const int alignment = std::countr_zero(allBits);
    out_.number(~pattern.mask);
    out_.number(pattern.bytes);
    out_.number(static_cast<uint64_t>(pattern.space));
    out_.number(static_cast<uint64_t>(alignment));
    for (size_t lane = 1; lane < offsets.size(); ++lane) {
      out_.difference(static_cast<uint64_t>(offsets[lane] >> alignment) -
                      static_cast<uint64_t>(offsets[lane - 1] >> alignment));
    }
  }

  void path(Range steps) {
    const auto [known, isNew] = paths_.try_emplace(uint64_t{steps.begin} << 32 | steps.end, paths_.size());
    out_.number(isNew ? 0 : known->second + 1);
    if (!isNew) return;
    out_.number(steps.size());
    Step previous;
    for (const Step& step : steps.of(chunk_.steps)) {
      out_.number(step.count);
      out_.number(step.first);
      out_.number(step.endsLoop() ? step.repeats() : step.mask ^ previous.mask);
      if (!step.endsLoop()) previous = step;
    }
  }

  void runs(const Series& series) {
    const auto all = series.runs.of(chunk_.runs);
    uint64_t previous = std::exchange(latestBase(bases_, series.site), all.front().base);
    for (const Run& run : all) {
      out_.number(patterns_.encode(run.pattern) << kPatternShift | (run.count > 1 ? kHasStride : 0) |
                  (run.repeats > 1 ? kHasRepeats : 0) | (&run != &all.back() ? kHasSuccessor : 0));
      out_.difference(run.base - std::exchange(previous, run.base));
      if (run.count > 1) {
        out_.number(run.count);
        out_.difference(run.stride);
      }
      if (run.repeats > 1) {
        out_.number(run.repeats);
        out_.difference(run.outerStride);
      }
    }
  }

  const Chunk& chunk_;
  ByteWriter out_;
  std::unordered_map<uint64_t, size_t> paths_;
  std::vector<uint64_t> bases_;
  FirstUseCode patterns_{1};
};

class Decoder {
 public:
  Decoder(std::string_view bytes, const ChunkBounds& bounds)
      : in_(bytes), bounds_(bounds), chunk_{.firstBlock = bounds.firstBlock, .blocks = bounds.blocks} {}

  Chunk decode() {
    chunk_.patterns.resize(in_.length("the number of lane patterns", 4) + 1);
    chunk_.offsets.reserve(in_.length("the number of lane offsets"));
    for (size_t i = 1; i < chunk_.patterns.size(); ++i) pattern(chunk_.patterns[i]);
    chunk_.series.reserve(in_.length("the number of series", 3));
    chunk_.runs.reserve(in_.length("the number of runs", 2));
    uint64_t instructions = 0;
    for (uint64_t warp = 0; warp < uint64_t{bounds_.blocks} * bounds_.warpsPerBlock; ++warp) {
      const Path& taken = path();
      instructions += taken.instructions;
      if (instructions > bounds_.warpInstructions) break;
      chunk_.warps.push_back({taken.steps, allSeries()});
    }
    if (instructions != bounds_.warpInstructions)
      fail("it does not hold the {} instructions that the index lists", bounds_.warpInstructions);
    in_.expectEnd();
    return std::move(chunk_);
  }

 private:
  struct Path {
    Range steps;
    uint64_t instructions;
  };

  void pattern(LanePattern& pattern) {
    constexpr uint32_t kWidestLane = 128;
    pattern.mask = ~in_.word("a lane mask");
    if (pattern.mask == 0) fail("a lane pattern has no lanes");
    pattern.firstOffset = endOf(chunk_.offsets);
    pattern.bytes = in_.upTo<uint16_t>(kWidestLane, "a lane's width");
    pattern.space = in_.upTo<Space>(static_cast<uint64_t>(Space::Local), "an address space");
    const uint32_t alignment = in_.upTo(63, "an alignment");
    uint64_t offset = 0;
    chunk_.offsets.push_back(0);
    for (int lane = 1; lane < std::popcount(pattern.mask); ++lane) {
      offset += in_.difference() << alignment;
      chunk_.offsets.push_back(static_cast<int64_t>(offset));
    }
  }

  const Path& path() {
    if (const uint32_t known = in_.upTo(paths_.size(), "a path's number")) return paths_[known - 1];
    const auto begin = endOf(chunk_.steps);
    const Range steps{begin, begin + in_.length("a path's length", 3)};
    uint32_t mask = 0;
    while (chunk_.steps.size() < steps.end) {
      Step step{.count = in_.upTo(bounds_.programSize, "a step's length")};
      step.first = step.endsLoop() ? in_.word("a loop's length")
                                   : in_.upTo(bounds_.programSize - step.count, "a step's first instruction");
      step.mask = in_.word("a lane mask");
      if (!step.endsLoop()) step.mask = mask ^= step.mask;
      chunk_.steps.push_back(step);
    }
    return paths_.emplace_back(Path{steps, pathInstructions(steps.of(chunk_.steps))});
  }

  Range allSeries() {
    const auto begin = endOf(chunk_.series);
    const Range all{begin, begin + in_.length("a warp's number of series", 3)};
    const size_t warps = chunk_.warps.size();
    Range twin = warps < bounds_.warpsPerBlock ? Range{} : chunk_.warps[warps - bounds_.warpsPerBlock].series;
    for (uint64_t site = 0; chunk_.series.size() < all.end; ++site) {
      site += in_.word("an operand's place");
      if (site >= uint64_t{bounds_.programSize} * kOperandKinds) fail("an operand belongs to no instruction");
      Range own = runs(static_cast<uint32_t>(site));
      if (twin.size() != 0) own = shareWith(chunk_.series[twin.begin++].runs, own);
      chunk_.series.push_back({static_cast<uint32_t>(site), own});
    }
    return all;
  }

  /// A warp's shared and local addresses are mostly those of its twin in the block before, and are kept once.
  Range shareWith(Range earlier, Range latest) {
    if (!std::ranges::equal(earlier.of(chunk_.runs), latest.of(chunk_.runs))) return latest;
    chunk_.runs.resize(latest.begin);
    return earlier;
  }

  Range runs(uint32_t site) {
    const auto begin = endOf(chunk_.runs);
    uint64_t& latest = latestBase(bases_, site);
    uint64_t base = latest;
    for (uint64_t head = kHasSuccessor; (head & kHasSuccessor) != 0;) {
      head = in_.number();
      const uint64_t pattern = patterns_.decode(head >> kPatternShift);
      if (pattern >= chunk_.patterns.size()) fail("lane pattern {} does not exist", pattern);
      Run& run = chunk_.runs.emplace_back();
      run.base = base += in_.difference();
      run.pattern = static_cast<uint32_t>(pattern);
      if ((head & kHasStride) != 0) {
        run.count = in_.word("a run's length");
        run.stride = in_.difference();
      }
      if ((head & kHasRepeats) != 0) {
        run.repeats = in_.word("a run's repeats");
        run.outerStride = in_.difference();
      }
      if (run.count == 0 || run.repeats == 0) fail("a run of addresses is empty");
    }
    latest = chunk_.runs[begin].base;
    return {begin, endOf(chunk_.runs)};
  }

  ByteReader in_;
  const ChunkBounds& bounds_;
  Chunk chunk_;
  std::vector<Path> paths_;
  std::vector<uint64_t> bases_;
  FirstUseCode patterns_{1};
};

}  // namespace

std::string encodeChunk(const Chunk& chunk) { return Encoder(chunk).encode(); }

Chunk decodeChunk(std::string_view bytes, const ChunkBounds& bounds) {
  return Decoder(bytes, bounds).decode();
}

uint64_t countInstructions(const Chunk& chunk, const WarpTrace& warp) {
  return pathInstructions(warp.steps.of(chunk.steps));
}

uint64_t countInstructions(const Chunk& chunk) {
  uint64_t total = 0;
  for (const WarpTrace& warp : chunk.warps) total += countInstructions(chunk, warp);
  return total;
}

}  // namespace warpsim::traces
