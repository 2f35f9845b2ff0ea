#include <warpsim/traces/format/warp_recorder.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include <warpsim/base/shape.hpp>
#include <warpsim/traces/format/loop_folding.hpp>

namespace warpsim::traces {
namespace {

/// Steps that are folded together. Thousands of warps are recorded at once, so this bounds a capture's
/// memory.
constexpr size_t kFoldWindow = 1024;
constexpr uint32_t kMaxCount = std::numeric_limits<uint32_t>::max();

}  // namespace

void WarpRecorder::execute(uint32_t first, uint32_t count, uint32_t mask) {
  if (count == 0) return;
  instructions_ += count;
  if (!pending_.empty()) {
    Step& last = pending_.back();
    if (last.first + last.count == first && last.mask == mask) {
      last.count += count;
      return;
    }
    if (pending_.size() == kFoldWindow) foldPending();
  }
  pending_.push_back({first, count, mask});
}

void WarpRecorder::access(uint32_t instruction, Operand operand, Space space, uint32_t mask, uint32_t bytes,
                          const uint64_t* addresses) {
  OpenSeries& series = seriesAt(siteOf(instruction, operand));
  if (mask == 0) return append(series, 0, 0);
  const auto lanes = static_cast<size_t>(std::popcount(mask));
  std::array<int64_t, kWarpSize> offsets;
  for (size_t lane = 0; lane < lanes; ++lane)
    offsets[lane] = static_cast<int64_t>(addresses[lane] - addresses[0]);
  const LanePattern pattern{.mask = mask, .bytes = static_cast<uint16_t>(bytes), .space = space};
  append(series, addresses[0], patterns_.intern(pattern, {offsets.data(), lanes}, series.current.pattern));
}

void WarpRecorder::stridedAccess(uint32_t instruction, Operand operand, Space space, uint32_t mask,
                                 uint32_t bytes, uint64_t base, int64_t laneStride) {
  std::array<uint64_t, kWarpSize> addresses;
  for (uint64_t& address : addresses) {
    address = base;
    base += static_cast<uint64_t>(laneStride);
  }
  access(instruction, operand, space, mask, bytes, addresses.data());
}

void WarpRecorder::value(uint32_t instruction, uint64_t number) {
  append(seriesAt(siteOf(instruction, Operand::Value)), number, 0);
}

uint64_t WarpRecorder::heldBytes() const {
  uint64_t bytes = folded_.size() * sizeof(Step) + patterns_.offsetCount() * sizeof(int64_t);
  for (const OpenSeries& open : series()) bytes += open.closed.size() * sizeof(Run);
  return bytes;
}

void WarpRecorder::clear() {
  folded_.clear();
  pending_.clear();
  seriesCount_ = 0;
  lastSeries_ = 0;
  patterns_.clear();
  instructions_ = 0;
}

WarpRecorder::OpenSeries& WarpRecorder::seriesAt(uint32_t site) {
  // Code mostly runs forwards, so the wanted series is usually the next one.
  if (++lastSeries_ < seriesCount_ && series_[lastSeries_].site == site) return series_[lastSeries_];
  const auto end = series_.begin() + static_cast<ptrdiff_t>(seriesCount_);
  lastSeries_ = static_cast<size_t>(
      std::ranges::lower_bound(series_.begin(), end, site, {}, &OpenSeries::site) - series_.begin());
  if (lastSeries_ < seriesCount_ && series_[lastSeries_].site == site) return series_[lastSeries_];

  if (seriesCount_ == series_.size()) series_.emplace_back();
  OpenSeries* spare = &series_[seriesCount_++];
  spare->site = site;
  spare->current = {.count = 0};
  spare->closed.clear();
  std::rotate(&series_[lastSeries_], spare, spare + 1);
  return series_[lastSeries_];
}

void WarpRecorder::append(OpenSeries& series, uint64_t base, uint32_t pattern) {
  Run& run = series.current;
  if (run.count == 1 && run.pattern == pattern) run.stride = base - run.base;
  if (run.count != 0 && run.count != kMaxCount && run.pattern == pattern &&
      base == run.base + run.count * run.stride) {
    ++run.count;
    return;
  }
  closeRun(series);
  run = {.base = base, .pattern = pattern};
}

void WarpRecorder::closeRun(OpenSeries& series) {
  const Run& run = series.current;
  if (run.count == 0) return;
  if (!series.closed.empty()) {
    Run& outer = series.closed.back();
    if (outer.count == run.count && outer.stride == run.stride && outer.pattern == run.pattern) {
      if (outer.repeats == 1) outer.outerStride = run.base - outer.base;
      if (outer.repeats != kMaxCount && run.base == outer.base + outer.repeats * outer.outerStride) {
        ++outer.repeats;
        return;
      }
    }
  }
  series.closed.push_back(run);
}

void WarpRecorder::foldPending() {
  foldLoops(pending_, folded_);
  pending_.clear();
}

void WarpRecorder::finish() {
  foldPending();
  for (size_t i = 0; i < seriesCount_; ++i) closeRun(series_[i]);
}

}  // namespace warpsim::traces
