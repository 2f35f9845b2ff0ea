#include <warpsim/explain/rebuilt_warps.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include <warpsim/base/hash.hpp>
#include <warpsim/traces/format/trace_writer.hpp>
#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::explain {
namespace {

using traces::Work;

constexpr double kInstructionBudget = 4e5;
constexpr uint64_t kSectorBytes = 32;
constexpr uint64_t kLineBytes = 128;
constexpr uint64_t kRingBytes = 1 << 19;
constexpr size_t kDeepestLoop = 8;

/// Instructions that all ran equally often, or a loop around such pieces.
struct Piece {
  uint32_t first = 0;
  uint32_t end = 0;
  /// How often it runs per pass through what encloses it; for a loop, the share of the passes that enter it.
  double times = 0;
  double trips = 0;
  std::vector<Piece> body;
};

class Outline {
 public:
  explicit Outline(const SourcePage& page) : page_(page), loopEnds_(page.rows.size()) {
    for (size_t row = 0; row < page.rows.size(); ++row) {
      const std::optional<size_t> head = branchTarget(page, row);
      if (head && *head <= row && page.rows[row].executed > 0)
        loopEnds_[*head] = static_cast<uint32_t>(row + 1);
    }
  }

  std::vector<Piece> piecesOf(uint32_t first, uint32_t end, double passes, size_t depth) const {
    std::vector<Piece> pieces;
    for (uint32_t row = first; row < end;) {
      const bool enclosing = depth > 0 && row == first;
      if (loopEnds_[row] != 0 && loopEnds_[row] <= end && !enclosing && depth < kDeepestLoop &&
          countAt(row) > 0) {
        const double entries =
            std::min(countAt(row), row > 0 && countAt(row - 1) > 0 ? countAt(row - 1) : passes);
        pieces.push_back({row, loopEnds_[row], std::min(1.0, entries / passes),
                          countAt(row) / std::min(entries, passes),
                          piecesOf(row, loopEnds_[row], countAt(row), depth + 1)});
        row = loopEnds_[row];
        continue;
      }
      const bool extends = !pieces.empty() && pieces.back().body.empty() && pieces.back().end == row &&
                           countAt(row - 1) == countAt(row);
      if (extends) {
        ++pieces.back().end;
      } else if (countAt(row) > 0) {
        pieces.push_back({row, row + 1, countAt(row) / passes});
      }
      ++row;
    }
    return pieces;
  }

 private:
  double countAt(uint32_t row) const { return static_cast<double>(page_.rows[row].executed); }

  const SourcePage& page_;
  std::vector<uint32_t> loopEnds_;  ///< By the loop's first row; 0 for other rows.
};

double instructionsOf(const std::vector<Piece>& pieces) {
  double count = 0;
  for (const Piece& piece : pieces) {
    count += piece.times *
             (piece.body.empty() ? piece.end - piece.first : piece.trips * instructionsOf(piece.body));
  }
  return count;
}

void shortenLoops(std::vector<Piece>& pieces, double factor) {
  for (Piece& piece : pieces) {
    if (piece.body.empty()) continue;
    const double trips = std::max(std::min(piece.trips, 2.0), piece.trips * factor);
    shortenLoops(piece.body, std::min(1.0, factor * piece.trips / trips));
    piece.trips = trips;
  }
}

class WarpBuilder {
 public:
  WarpBuilder(const Facts& facts, const SourcePage& page)
      : page_(page),
        l1Hits_(facts.metric(metric::kL1HitPct).value_or(0) / 100),
        l2Hits_(facts.metric(metric::kL2HitPct).value_or(0) / 100) {
    for (const traces::Instruction& instruction : page.program->instructions) {
      works_.push_back(traces::describeOpcode(instruction.opcode).work);
    }
  }

  /// A warp takes every branch whose share of the warps is above its `rank`, from 0 to 1.
  void record(const std::vector<Piece>& pieces, double rank, traces::WarpRecorder& warp) {
    for (const Piece& piece : pieces) {
      const double whole = std::floor(piece.times);
      const auto times = static_cast<uint64_t>(whole) + (rank < piece.times - whole ? 1 : 0);
      if (piece.body.empty()) {
        for (uint64_t time = 0; time < times; ++time) issue(piece, warp);
        continue;
      }
      const auto trips = times * static_cast<uint64_t>(piece.trips + nextRank());
      for (uint64_t trip = 0; trip < trips; ++trip) record(piece.body, nextRank(), warp);
    }
  }

 private:
  double nextRank() { return rank_ = std::fmod(rank_ + std::numbers::phi, 1); }
  double chance() { return static_cast<double>(scramble(++draws_) >> 11) * 0x1p-53; }

  void issue(const Piece& piece, traces::WarpRecorder& warp) {
    warp.execute(piece.first, piece.end - piece.first, ~0U);
    for (uint32_t row = piece.first; row < piece.end; ++row) {
      const Work work = works_[row];
      const bool accesses = work == Work::Load || work == Work::Store || work == Work::Atomic ||
                            work == Work::Reduction || work == Work::AsyncCopy;
      if (accesses) access(row, warp);
    }
  }

  /// The page gives sectors and bank passes, and no addresses: these are made to have as many.
  void access(uint32_t index, traces::WarpRecorder& warp) {
    const validation::MeasuredInstruction& row = page_.rows[index];
    const auto each = [&](uint64_t total) {
      return std::clamp<uint64_t>((total + row.executed / 2) / row.executed, 1, kWarpSize);
    };
    if (row.sectors == 0) {
      const auto lanes = row.predicatedOn == 0 && row.threadsExecuted > 0 ? 0 : ~0U;
      const auto stride = static_cast<int64_t>(4 * std::bit_floor(each(row.wavefronts)));
      return warp.stridedAccess(index, traces::Operand::Address, traces::Space::Shared, lanes, 4, 0, stride);
    }
    const uint64_t sectors = each(row.sectors);
    const uint64_t base =
        nextAddress(roundUp(sectors * kSectorBytes, kLineBytes), works_[index] != Work::Store);
    warp.stridedAccess(index, traces::Operand::Address, traces::Space::Global, ~0U, 1, base,
                       static_cast<int64_t>(sectors));
  }

  /// A hit in L1 reads one place again, a hit in L2 goes round a ring that is larger than L1, and a miss goes
  /// on to new lines.
  uint64_t nextAddress(uint64_t bytes, bool reads) {
    if (reads && chance() < l1Hits_) return 0;
    if (reads && chance() < l2Hits_) return ring_ = (ring_ + bytes) % kRingBytes;
    return std::exchange(fresh_, fresh_ + bytes);
  }

  const SourcePage& page_;
  std::vector<Work> works_;
  double l1Hits_;
  double l2Hits_;
  double rank_ = 0;
  uint64_t draws_ = 0;
  uint64_t ring_ = 0;
  uint64_t fresh_ = 2 * kRingBytes;  ///< The first address that no warp has touched.
};

/// A warp's rank, from 0 to 1, which chooses its path. Where threadIdx decides, it varies within a block;
/// otherwise from block to block, or at random.
double rankOf(WorkDependsOn workDependsOn, uint64_t block, uint32_t warp, uint32_t warpsPerBlock) {
  if (workDependsOn == WorkDependsOn::Thread) return (warp + 0.5) / warpsPerBlock;
  const uint64_t number = workDependsOn == WorkDependsOn::Block ? block : block * warpsPerBlock + warp;
  return std::fmod(0.5 + static_cast<double>(number) * std::numbers::phi, 1);
}

}  // namespace

std::optional<traces::Trace> rebuildWarps(const Facts& facts, const SourcePage& page,
                                          const Miniature& model) {
  const uint32_t warpsPerBlock = model.shape.warpsPerBlock();
  const double allowed = kInstructionBudget / static_cast<double>(model.shape.grid.count() * warpsPerBlock);
  std::vector<Piece> pieces =
      Outline(page).piecesOf(0, static_cast<uint32_t>(page.rows.size()), facts.blocks() * warpsPerBlock, 0);
  if (pieces.empty()) return std::nullopt;
  shortenLoops(pieces, std::min(1.0, allowed / instructionsOf(pieces)));
  if (instructionsOf(pieces) > 4 * allowed) return std::nullopt;
  WarpBuilder builder(facts, page);
  traces::TraceWriter writer;
  std::vector<traces::WarpRecorder> warps(warpsPerBlock);
  for (uint64_t block = 0; block < model.shape.grid.count(); ++block) {
    for (uint32_t warp = 0; warp < warpsPerBlock; ++warp) {
      builder.record(pieces, rankOf(page.workDependsOn, block, warp, warpsPerBlock), warps[warp]);
    }
    writer.addBlock(warps);
  }
  return writer.finish({.shape = model.shape}, page.program).open();
}

}  // namespace warpsim::explain
