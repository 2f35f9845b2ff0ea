#include <warpsim/traces/description/block_copier.hpp>

#include <algorithm>
#include <iterator>

#include <warpsim/traces/description/bounds.hpp>
#include <warpsim/traces/description/chunk_maker.hpp>

namespace warpsim::traces::description {
namespace {

void numberInstructions(const std::vector<Statement>& statements, std::vector<uint32_t>& addressOf) {
  for (const Statement& statement : statements) {
    std::fill_n(addressOf.begin() + statement.instructions.begin, statement.instructions.size(),
                statement.address);
    numberInstructions(statement.body, addressOf);
    numberInstructions(statement.otherwise, addressOf);
  }
}

}  // namespace

bool blocksAreAlike(const Kernel& kernel) {
  const auto mixes = [](const Expression::Term& term) {
    return (term.uses & kOfBlock) != 0 && (term.uses & ~kOfBlock) != 0;
  };
  return (kernel.controlUses & kOfBlock) == 0 &&
         std::ranges::none_of(kernel.addresses, [&](const Address& address) {
           return std::ranges::any_of(address.ofLane, mixes) || std::ranges::any_of(address.ofWarp, mixes);
         });
}

BlockCopier::BlockCopier(const Kernel& kernel) : kernel_(kernel) {
  MadeChunk made = makeChunk(kernel, 0, 1);
  first_ = std::move(made.chunk);
  extents_ = std::move(made.extents);
  for (const Address& address : kernel.addresses) {
    std::ranges::copy_if(address.ofWarp, std::back_inserter(ofBlock_.emplace_back()),
                         [](const auto& term) { return (term.uses & kOfBlock) != 0; });
  }
  std::vector<uint32_t> addressOf(kernel.program->instructions.size());
  numberInstructions(kernel.body, addressOf);
  for (const Series& series : first_.series)
    addressOfRun_.resize(series.runs.end, addressOf[series.site / kOperandKinds]);
  const std::vector<int64_t> shifts = shiftsAt({});
  for (size_t i = 0; i < first_.runs.size(); ++i)
    first_.runs[i].base -= static_cast<uint64_t>(shifts[addressOfRun_[i]]);
  for (size_t i = 0; i < extents_.size(); ++i) {
    const Address& address = kernel.addresses[i];
    if (!extents_[i].empty())
      extents_[i] = address.shifted(extents_[i], address.index.multiply(-1, shifts[i]));
  }
}

Chunk BlockCopier::make(uint64_t firstBlock, uint32_t blocks) const {
  Chunk chunk{.firstBlock = firstBlock,
              .blocks = blocks,
              .steps = first_.steps,
              .patterns = first_.patterns,
              .offsets = first_.offsets};
  chunk.warps.reserve(blocks * first_.warps.size());
  chunk.series.reserve(blocks * first_.series.size());
  chunk.runs.reserve(blocks * first_.runs.size());
  WarpWalk walk(kernel_);
  std::vector<Extent> extents(extents_.size());
  for (uint64_t block = firstBlock; block < firstBlock + blocks; ++block) {
    const uint32_t series = endOf(chunk.series);
    const uint32_t runs = endOf(chunk.runs);
    for (const WarpTrace& warp : first_.warps)
      chunk.warps.push_back({warp.steps, {warp.series.begin + series, warp.series.end + series}});
    for (const Series& each : first_.series)
      chunk.series.push_back({each.site, {each.runs.begin + runs, each.runs.end + runs}});
    walk.enterBlock(block);
    const std::vector<int64_t> shifts = shiftsAt(walk.values());
    for (size_t i = 0; i < first_.runs.size(); ++i)
      chunk.runs.emplace_back(first_.runs[i]).base += static_cast<uint64_t>(shifts[addressOfRun_[i]]);
    for (size_t i = 0; i < extents.size(); ++i) {
      if (!extents_[i].empty()) extents[i].cover(kernel_.addresses[i].shifted(extents_[i], shifts[i]));
    }
  }
  checkExtents(kernel_, extents);
  return chunk;
}

std::vector<int64_t> BlockCopier::shiftsAt(const Values& values) const {
  std::vector<int64_t> shifts(ofBlock_.size());
  for (size_t i = 0; i < shifts.size(); ++i) {
    if (!extents_[i].empty()) shifts[i] = kernel_.addresses[i].sum(ofBlock_[i], values);
  }
  return shifts;
}

}  // namespace warpsim::traces::description
