// Where and when blocks start, from the clock readings of warps that live for a set time.
#include <algorithm>
#include <climits>
#include <cstdlib>

#include "probe.cuh"

namespace warpsim::probes {
namespace {

struct Life {
  uint32_t cycles = 0;          ///< of a long warp, at least
  uint32_t spread = 0;          ///< up to this many more, by block
  uint32_t longWarps = 32;      ///< the first of a block
  uint32_t shortCycles = 2000;  ///< of the others
  uint32_t storesAtEnd = 0;     ///< 512 bytes each; without any, nothing but EXIT follows the wait
  uint32_t never = 0;
};

struct Stamp {
  uint32_t sm, slot, start, end;
  uint32_t stepCycle, stepNs, unused[2];
};

/// Never runs: it only makes the kernel claim registers and barriers.
template <int kRegisters, int kBarriers>
__device__ void claimResources(volatile int* data) {
  int values[kRegisters - 8];
#pragma unroll
  for (int i = 0; i < kRegisters - 8; ++i) values[i] = data[i];
  if (kBarriers > 0) asm volatile("bar.sync %0;" ::"n"(kBarriers > 0 ? kBarriers - 1 : 0));
#pragma unroll
  for (int i = 0; i < kRegisters - 8; ++i) data[i] = values[i];
}

/// The threads of this many registers each that fill an SM, in whole warps for each of its four schedulers.
template <int kRegisters>
constexpr int kFillingThreads = 65536 / kRegisters / 128 * 128;

/// Its bounds hold it to `kRegisters`, as __maxnreg__ would from CUDA 12.4 on.
template <int kRegisters, int kBarriers = 0, int kBlocks = (kFillingThreads<kRegisters> + 1023) / 1024>
__global__ void __launch_bounds__(kFillingThreads<kRegisters> / kBlocks, kBlocks)
    live(Life life, Stamp* stamps, int4* sink) {
  const uint32_t start = now();
  const uint32_t warp = threadIdx.x / 32;
  const uint32_t end =
      start +
      (warp < life.longWarps ? life.cycles + __umulhi(scramble(blockIdx.x), life.spread) : life.shortCycles);
  Stamp& stamp = stamps[blockIdx.x * (blockDim.x / 32) + warp];
  *reinterpret_cast<uint4*>(&stamp) = {smId(), warpSlot(), start, end};
  if (warp == 0) {
    const uint32_t step = awaitTimerStep();
    *reinterpret_cast<uint2*>(&stamp.stepCycle) = {now(), step};
  }
  if (life.never) claimResources<kRegisters, kBarriers>(&sink->x);
  sink += (smId() * 64 + warpSlot()) * 2048 + threadIdx.x % 32;
  const uint32_t stores = life.storesAtEnd;
  // Sleeping warps leave the issue slots to those that are starting.
  while (static_cast<int>(end - now()) > 2500) __nanosleep(200);
  spinUntil(end);
  if (stores == 0) return;
#pragma unroll 1
  for (uint32_t i = 0; i < stores; ++i) sink[i * 32] = {};
}

using LiveKernel = void (*)(Life, Stamp*, int4*);

/// The stamps of one launch, on a clock that all SMs share and that starts with the first warp.
class Timeline {
 public:
  Timeline(const Device& device, double gigahertz, LiveKernel kernel, Shape shape, Life life)
      : kernel_(kernel), shape_(shape), life_(life), warps_(shape.block / 32) {
    launch(kernel, shape, life, device.results<Stamp>(), reinterpret_cast<int4*>(device.zeros()));
    stamps_ = device.read<Stamp>(shape.grid * warps_);
    align(device.sms(), gigahertz);
  }

  /// Blocks of the SMs below `sms`, in the grid's order.
  void describe(Record& record, uint32_t sms, bool withEnds) const {
    std::vector<int> block, sm, slot, start, lastStart, end;
    for (uint32_t b = 0; b < shape_.grid; ++b) {
      const Stamp* first = &stamps_[b * warps_];
      if (first->sm >= sms) continue;
      const auto starts =
          std::minmax_element(first, first + warps_, [](auto& x, auto& y) { return x.start < y.start; });
      const auto ends =
          std::minmax_element(first, first + warps_, [](auto& x, auto& y) { return x.end < y.end; });
      block.push_back(b);
      sm.push_back(first->sm);
      slot.push_back(first->slot);
      start.push_back(starts.first->start);
      lastStart.push_back(starts.second->start);
      end.push_back(ends.second->end);
    }
    describeLaunch(record);
    record.list("sm", sm).list("start", start);
    if (withEnds) record.list("id", block).list("slot", slot).list("last_start", lastStart).list("end", end);
  }

  /// The warps of the grid's last block.
  void describeWarps(Record& record) const {
    std::vector<int> slot, start;
    for (const Stamp* warp = &stamps_[stamps_.size() - warps_]; warp <= &stamps_.back(); ++warp) {
      slot.push_back(warp->slot);
      start.push_back(warp->start);
    }
    record.list("warp_slot", slot).list("warp_start", start);
  }

  /// The slots of all warps on SM 0, block by block.
  void describeSlots(Record& record) const {
    std::vector<int> slots;
    for (const Stamp& warp : stamps_)
      if (warp.sm == 0) slots.push_back(warp.slot);
    record.list("slots", slots);
  }

 private:
  void describeLaunch(Record& record) const {
    cudaFuncAttributes attributes;
    check(cudaFuncGetAttributes(&attributes, kernel_));
    int fit = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fit, kernel_, shape_.block, shape_.sharedBytes));
    record.number("grid", shape_.grid).number("block", shape_.block).number("registers", attributes.numRegs);
    record.number("shared", shape_.sharedBytes).number("blocks_per_sm", fit);
    record.number("long_warps", std::min(life_.longWarps, warps_)).number("stores", life_.storesAtEnd);
  }

  void align(uint32_t sms, double gigahertz) {
    // A warp can only see the timer's step late, so an SM's earliest sighting is its best.
    std::vector<uint32_t> offsets(sms);
    std::vector<bool> seen(sms);
    for (size_t i = 0; i < stamps_.size(); i += warps_) {
      const Stamp& stamp = stamps_[i];
      const int sinceFirst = stamp.stepNs - stamps_[0].stepNs;
      const uint32_t offset = stamp.stepCycle - static_cast<int>(sinceFirst * gigahertz);
      if (!seen[stamp.sm] || static_cast<int>(offset - offsets[stamp.sm]) < 0) offsets[stamp.sm] = offset;
      seen[stamp.sm] = true;
    }
    int earliest = INT_MAX;
    for (const Stamp& stamp : stamps_) earliest = std::min<int>(earliest, stamp.start - offsets[stamp.sm]);
    for (Stamp& stamp : stamps_) {
      stamp.start -= offsets[stamp.sm] + earliest;
      stamp.end -= offsets[stamp.sm] + earliest;
    }
  }

  LiveKernel kernel_;
  Shape shape_;
  Life life_;
  uint32_t warps_;
  std::vector<Stamp> stamps_;
};

class DispatchProbes {
 public:
  explicit DispatchProbes(const Device& device) : device_(device), gigahertz_(measureGigahertz(device)) {}

  void firstWaves(bool cold) const {
    for (const uint32_t block : {32, 128, 256, 1024}) {
      const uint32_t fit =
          std::min<uint32_t>(device_.maxThreads() / block, device_.properties().maxBlocksPerMultiProcessor);
      firstWave({device_.sms() * fit, block}, cold);
    }
    firstWave({device_.sms(), 128, device_.sharedFor(1)}, cold);
    firstWave({device_.sms(), 128}, cold);
    firstWave({device_.sms() * 2, 256}, cold);
    firstWave({device_.sms() / 2, 256}, cold);
    firstWave({device_.sms() * 4, 128, device_.sharedFor(4)}, cold);
  }

  /// One block at a time on each SM, so that every start answers one end.
  void turnovers() const {
    const uint32_t alone = device_.sharedFor(1);
    const Life life{.cycles = 4000, .spread = 4000};
    for (const uint32_t block : {32, 64, 128, 256, 512, 1024})
      timeline("turnover", live<32>, {0, block, alone}, life, 10);
    for (const uint32_t block : {32, 128, 512}) timeline("turnover", live<128>, {0, block, alone}, life, 10);
    timeline("turnover", live<64>, {0, 1024}, life, 10);
    for (const uint32_t stores : {1, 4, 16, 64})
      timeline("turnover", live<32>, {0, 32, alone}, {.cycles = 4000, .spread = 4000, .storesAtEnd = stores},
               10);
    timeline("turnover", live<32>, {0, 1024, alone}, {.cycles = 4000, .spread = 4000, .longWarps = 1}, 10);
    for (const uint32_t block : {32, 256, 1024})
      timeline("refill", live<32>, {0, block}, {.cycles = 20000, .spread = 40000}, block == 32 ? 64 : 24);
    timeline("refill", live<32>, {0, 256}, {.cycles = 20000}, 24);
  }

  /// Blocks whose warps do not go evenly round the schedulers.
  void unevenBlocks() const {
    for (const LiveKernel kernel : {live<32>, live<96>})
      for (const uint32_t block : {64, 96, 160, 192, 224}) {
        const Timeline timeline(device_, gigahertz_, kernel, {device_.sms() * 40, block},
                                {.cycles = 10000, .spread = 10000});
        Record record("uneven_blocks");
        timeline.describe(record, 1, true);
        timeline.describeSlots(record);
      }
  }

  /// Most warps leave early; each launch is held back by another resource.
  void releases() const {
    const Life oneLong{.cycles = 10000, .spread = 60000, .longWarps = 1};
    timeline("release_slots", live<32>, {0, 704}, {.cycles = 10000, .spread = 60000, .longWarps = 20}, 40);
    timeline("release_slots", live<32>, {0, 1024}, oneLong, 40);
    timeline("release_registers", live<128>, {0, 256}, oneLong, 40);
    timeline("release_shared", live<32>, {0, 256, device_.sharedFor(3)}, oneLong, 20);
    timeline("release_barriers", live<32, 16>, {0, 128}, oneLong, 20);
    for (const uint32_t block : {256, 512}) timeline("release_blocks", live<32>, {0, block}, oneLong, 80);
  }

 private:
  /// Set WARPSIM_PROBES_ALL_SMS for timelines of the whole chip.
  uint32_t shownSms() const { return std::getenv("WARPSIM_PROBES_ALL_SMS") ? device_.sms() : 4; }

  void firstWave(Shape shape, bool cold) const {
    const Life life{.cycles = 30000};
    if (!cold) Timeline(device_, gigahertz_, live<32>, shape, life);
    const Timeline timeline(device_, gigahertz_, live<32>, shape, life);
    Record record(cold ? "cold_first_wave" : "first_wave");
    timeline.describe(record, device_.sms(), shownSms() == device_.sms());
    if (cold) record.withCounters();
  }

  void timeline(const char* probe, LiveKernel kernel, Shape shape, Life life, uint32_t blocksPerSm) const {
    shape.grid = device_.sms() * blocksPerSm;
    const Timeline timeline(device_, gigahertz_, kernel, shape, life);
    Record record(probe);
    timeline.describe(record, shownSms(), true);
    timeline.describeWarps(record);
  }

  const Device& device_;
  double gigahertz_;
};

__global__ void noteSm(int* out) {
  if (threadIdx.x == 0) out[blockIdx.x] = smId();
}

__global__ void holdSm(int* out) {
  out[blockIdx.x] = smId();
  spinUntil(now() + 4000 + scramble(blockIdx.x) % 8192);
}

/// Which SMs get the blocks when all have room.
void probePreference(const Device& device) {
  for (const uint32_t block : {32, 1024}) {
    const uint32_t grid = device.sms() * 400;
    launch(noteSm, {grid, block}, device.results());
    std::vector<int> blocks(device.sms());
    for (const int sm : device.read(grid)) ++blocks[sm];
    Record("preference").number("block", block).list("blocks_of_sm", blocks);
  }
}

struct SmSet {
  uint32_t ids[8];
};

/// Blocks on the chosen SMs end at once, and the others hold their SMs until the grid is used up.
__global__ void endOnlyOn(SmSet chosen, uint32_t holdCycles, int2* out) {
  bool isChosen = false;
  for (const uint32_t id : chosen.ids) isChosen |= id == smId();
  const uint32_t start = now();
  out[blockIdx.x] = make_int2(isChosen ? static_cast<int>(smId()) : -1, start);
  if (!isChosen) spinUntil(start + holdCycles);
}

/// Whether the limit on blocks per cycle is the chip's or each GPC's.
void probeEndRate(const Device& device, const char* where, const SmSet& chosen) {
  constexpr uint32_t kQuickBlocks = 16000;
  const uint32_t grid = device.sms() * device.properties().maxBlocksPerMultiProcessor + kQuickBlocks;
  launch(endOnlyOn, {grid, 32}, chosen, kQuickBlocks * 50, device.results<int2>());
  std::vector<int> starts;
  uint32_t blocks = 0;
  for (const int2 block : device.read<int2>(grid)) {
    blocks += block.x >= 0;
    if (block.x == static_cast<int>(chosen.ids[0])) starts.push_back(block.y);
  }
  if (starts.empty()) return;
  Record("end_rate")
      .text("sms", where)
      .number("blocks", blocks)
      .number("cycles", 0u + starts.back() - starts.front());
}

}  // namespace

void probeTopology(const Device& device) {
  if (!device.isHopper()) return;
  for (const uint32_t cluster : {2, 4, 8}) {
    const uint32_t grid = device.sms() * 6 / cluster * cluster;
    launch(holdSm, {grid, 32, device.sharedFor(1), cluster}, device.results());
    Record("clusters").number("size", cluster).list("sm", device.read(grid));
  }
  const SmSet lastCluster = device.read<SmSet>(2).back();
  probeEndRate(device, "one_gpc", lastCluster);
  probeEndRate(device, "eight_tpcs", {0, 2, 4, 6, 8, 10, 12, 14});
  probeEndRate(device, "one_sm", {});
}

void probeDispatch(const Device& device) {
  const DispatchProbes probes(device);
  probes.firstWaves(false);
  probes.turnovers();
  probes.releases();
  probes.unevenBlocks();
  probePreference(device);
}

void countDispatch(const Device& device) { DispatchProbes(device).firstWaves(true); }

}  // namespace warpsim::probes
