#include <warpsim/traces/description/chunk_maker.hpp>

#include <algorithm>
#include <utility>

#include <warpsim/traces/description/address_formula.hpp>
#include <warpsim/traces/description/bounds.hpp>
#include <warpsim/traces/format/pattern_dictionary.hpp>

namespace warpsim::traces::description {
namespace {

constexpr double kItemsOfLanePattern = 8;
constexpr double kItemsOfFormula = 8;

/// A Run holds two loops. Those outside them, and those that the address is irregular in, are gone through.
uint32_t enumeratedLoops(const Address& address, const Visit& visit) {
  return std::max(address.irregularLoops, visit.depth - std::min(visit.depth, 2u));
}

/// Whether the lanes' offsets may change from one iteration to the next.
bool lanesMove(const Address& address) {
  return std::ranges::any_of(address.ofLane, [](const auto& term) { return term.uses >> kFirstLoop != 0; });
}

/// The product of the counts of the visit's outermost loops.
double iterationsOf(const Visit& visit, uint32_t loops) {
  double iterations = 1;
  for (uint32_t depth = 0; depth < loops; ++depth) iterations *= visit.loops[depth].count;
  return iterations;
}

/// Whether a formula takes less room than the visit's runs, and one run can count its executions.
bool suitsFormula(const Address& address, const Visit& visit) {
  const double items =
      iterationsOf(visit, enumeratedLoops(address, visit)) * (lanesMove(address) ? kItemsOfLanePattern : 1);
  return items > kItemsOfFormula && iterationsOf(visit, visit.depth) <= UINT32_MAX;
}

class ChunkMaker {
 public:
  /// With `formulas`, irregular loops go there, and are not stored.
  explicit ChunkMaker(const Kernel& kernel, std::vector<AddressFormula>* formulas = nullptr)
      : kernel_(kernel), formulas_(formulas), walk_(kernel), extents_(kernel.addresses.size()) {}

  MadeChunk make(uint64_t firstBlock, uint32_t blocks) && {
    chunk_ = {.firstBlock = firstBlock, .blocks = blocks};
    for (uint64_t block = firstBlock; block < firstBlock + blocks; ++block) {
      walk_.enterBlock(block);
      for (uint32_t warp = 0; warp < kernel_.shape.warpsPerBlock(); ++warp) addWarp(warp);
    }
    checkExtents(kernel_, extents_);
    patterns_.copyTo(chunk_);
    addFormulaPatterns();
    return {std::move(chunk_), std::move(extents_)};
  }

 private:
  void addWarp(uint32_t warp) {
    walk_.walk(warp);
    Range steps = chunk_.warps.empty() ? Range{} : chunk_.warps.back().steps;
    if (!std::ranges::equal(steps.of(chunk_.steps), walk_.steps())) {
      steps.begin = endOf(chunk_.steps);
      std::ranges::copy(walk_.steps(), std::back_inserter(chunk_.steps));
      steps.end = endOf(chunk_.steps);
    }
    visits_.assign(walk_.visits().begin(), walk_.visits().end());
    const auto byPlace = [](const Visit& visit) { return visit.statement->address; };
    if (!std::ranges::is_sorted(visits_, {}, byPlace)) std::ranges::stable_sort(visits_, {}, byPlace);
    const uint32_t firstSeries = endOf(chunk_.series);
    for (auto first = visits_.begin(); first != visits_.end();) {
      const auto end = std::find_if(first, visits_.end(),
                                    [&](const Visit& visit) { return visit.statement != first->statement; });
      addSeries({first, end});
      first = end;
    }
    chunk_.warps.push_back({steps, {firstSeries, endOf(chunk_.series)}});
  }

  /// All of a warp's visits to one step.
  void addSeries(std::span<const Visit> visits) {
    const Range instructions = visits.front().statement->instructions;
    const Address& address = kernel_.addresses[visits.front().statement->address];
    const bool copiesDiffer =
        std::ranges::any_of(address.ofLane, [](const auto& term) { return (term.uses >> kCopy & 1) != 0; });
    lanesMove_ = lanesMove(address);
    lanes_.mask = 0;
    for (uint32_t instruction = instructions.begin; instruction < instructions.end; ++instruction) {
      walk_.values()[kCopy] = instruction - instructions.begin;
      if (copiesDiffer) lanes_.mask = 0;
      const uint32_t firstOfSeries = firstRun_ = endOf(chunk_.runs);
      for (const Visit& visit : visits) {
        if (formulas_ != nullptr && suitsFormula(address, visit)) {
          addFormula(address, visit);
        } else {
          enumerate(address, visit, 0, 0);
        }
      }
      chunk_.series.push_back({siteOf(instruction, Operand::Address), {firstOfSeries, endOf(chunk_.runs)}});
    }
  }

  void addFormula(const Address& address, const Visit& visit) {
    if (!lanesMove_ && lanes_.mask != visit.mask) placeLanes(address, visit.mask);
    formulas_->push_back({visit, walk_.values(), lanesMove_ ? 0 : lanes_.pattern, lanes_.places});
    runOfFormula_.push_back(endOf(chunk_.runs));
    chunk_.runs.push_back({.stride = 1, .count = static_cast<uint32_t>(iterationsOf(visit, visit.depth))});
    firstRun_ = endOf(chunk_.runs);
  }

  /// They follow the stored patterns, whose number is known only at the end.
  void addFormulaPatterns() {
    for (uint32_t number = 0; number < runOfFormula_.size(); ++number) {
      const Visit& visit = (*formulas_)[number].visit;
      const Address& address = kernel_.addresses[visit.statement->address];
      chunk_.runs[runOfFormula_[number]].pattern = endOf(chunk_.patterns);
      chunk_.patterns.push_back(
          {visit.mask, kFormulaBit | number, static_cast<uint16_t>(address.bytes), address.space});
    }
  }

  void enumerate(const Address& address, const Visit& visit, uint32_t depth, int64_t offset) {
    if (depth == enumeratedLoops(address, visit)) return addRun(address, visit, depth, offset);
    const Iterations loop = visit.loops[depth];
    for (uint32_t i = loop.first; i - loop.first < loop.count; ++i) {
      walk_.values()[kFirstLoop + depth] = i;
      enumerate(address, visit, depth + 1,
                address.index.add(offset, address.index.multiply(i, address.strides[depth])));
    }
  }

  void addRun(const Address& address, const Visit& visit, uint32_t depth, int64_t offset) {
    if (lanesMove_ || lanes_.mask != visit.mask) placeLanes(address, visit.mask);
    const Expression& index = address.index;
    int64_t start = index.add(offset, address.sum(address.ofWarp, walk_.values()));
    Extent extent = lanes_.places.extent;
    Run run{.pattern = lanes_.pattern};
    for (; depth < visit.depth; ++depth) {
      const auto [first, count] = visit.loops[depth];
      start = index.add(start, index.multiply(first, address.strides[depth]));
      if (count == 1) continue;
      extent.cover(address.shifted(extent, index.multiply(count - 1, address.strides[depth])));
      run.repeats = std::exchange(run.count, count);
      run.outerStride = std::exchange(run.stride, static_cast<uint64_t>(address.strides[depth]));
    }
    extents_[visit.statement->address].cover(address.shifted(extent, start));
    run.base = address.base + static_cast<uint64_t>(start + lanes_.places.first);
    if (endOf(chunk_.runs) == firstRun_ || !extend(chunk_.runs.back(), run)) chunk_.runs.push_back(run);
  }

  /// Adds a single access to the run before it, if it lies on that run's line.
  static bool extend(Run& last, const Run& next) {
    if (next.count != 1 || last.repeats != 1 || last.pattern != next.pattern || last.count == UINT32_MAX)
      return false;
    if (last.count == 1) last.stride = next.base - last.base;
    if (next.base != last.base + last.count * last.stride) return false;
    ++last.count;
    return true;
  }

  void placeLanes(const Address& address, uint32_t mask) {
    const ActiveLanes& lanes = walk_.lanes(mask);
    LaneValues offsets;
    lanes_.places = address.placeLanes(walk_.values(), lanes, offsets);
    lanes_.mask = mask;
    lanes_.pattern = patterns_.intern(
        {.mask = mask, .bytes = static_cast<uint16_t>(address.bytes), .space = address.space},
        {offsets.data(), lanes.count}, lanes_.pattern);
  }

  /// The latest placing of the lanes.
  struct Lanes {
    uint32_t mask = 0;
    uint32_t pattern = 0;
    LanePlaces places;
  };

  const Kernel& kernel_;
  std::vector<AddressFormula>* formulas_;
  std::vector<uint32_t> runOfFormula_;
  WarpWalk walk_;
  Chunk chunk_;
  std::vector<Extent> extents_;
  PatternDictionary patterns_;
  std::vector<Visit> visits_;
  Lanes lanes_;
  bool lanesMove_ = false;
  uint32_t firstRun_ = 0;  ///< The first that may still be extended.
};

}  // namespace

MadeChunk makeChunk(const Kernel& kernel, uint64_t firstBlock, uint32_t blocks) {
  return ChunkMaker(kernel).make(firstBlock, blocks);
}

ComputedChunk makeComputedChunk(const std::shared_ptr<const Kernel>& kernel, uint64_t firstBlock,
                                uint32_t blocks) {
  std::vector<AddressFormula> made;
  Chunk chunk = ChunkMaker(*kernel, &made).make(firstBlock, blocks).chunk;
  return {std::move(chunk),
          [kernel, formulas = std::move(made)](uint32_t formula, Access access, LaneOffsets& offsets) {
            return formulas[formula].compute(*kernel, access, offsets);
          },
          [=] { return makeChunk(*kernel, firstBlock, blocks).chunk; }};
}

double itemsOf(const Kernel& kernel, const WarpWalk& walk) {
  auto items = static_cast<double>(1 + walk.steps().size());
  for (const Visit& visit : walk.visits()) {
    const Address& address = kernel.addresses[visit.statement->address];
    const double runs =
        visit.statement->instructions.size() * iterationsOf(visit, enumeratedLoops(address, visit));
    items += runs * (lanesMove(address) ? kItemsOfLanePattern : 1);
  }
  return items;
}

}  // namespace warpsim::traces::description
