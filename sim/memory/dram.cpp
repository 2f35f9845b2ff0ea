#include <warpsim/sim/memory/dram.hpp>

#include <utility>

#include <warpsim/base/hash.hpp>
#include <warpsim/sim/memory/sector_cache.hpp>

namespace warpsim::sim {
namespace {

constexpr uint64_t kPageLines = 4;
/// Lines that wait for one bank and one refresh. An unloaded read of 512 bytes takes as long as the slower of
/// two.
constexpr uint64_t kLinesInBank = 2;
/// Past this load the queue for the bus, which is modelled request by request, takes over from the formula.
constexpr double kHighestLoad = 0.85;
constexpr uint32_t kMostUnmixedReads = 4096;

/// Sixteen equally likely waits of an exponential distribution, in sixteenths of its mean.
constexpr std::array<uint32_t, 16> kWaitSpread = {1, 2, 3, 4, 5, 7, 8, 10, 12, 14, 17, 20, 24, 30, 38, 61};

}  // namespace

Dram::Dram(const arch::Timing& timing)
    : bytesPerCycle_(timing.memory.dramBytesPerCycle * timing.clocks.dramMhz / timing.clocks.smMhz),
      channels_(timing.memory.dramChannels) {
  const arch::Memory& memory = timing.memory;
  const double cyclesPerNs = timing.clocks.smMhz / 1000;
  latency_ = static_cast<Cycle>(memory.dramLatencyNs * cyclesPerNs);
  firstTouch_ = static_cast<Cycle>(memory.dramFirstTouchNs * cyclesPerNs);
  queueCycles_ = memory.dramQueueNs * cyclesPerNs;
  refreshCycles_ = static_cast<uint32_t>(memory.dramRefreshNs * cyclesPerNs);
  refreshInterval_ = static_cast<uint32_t>(memory.dramRefreshIntervalNs * cyclesPerNs) + 1;
  const auto timeOf = [&](uint32_t bytes, double efficiency) {
    return ticksOf(static_cast<double>(channels_.size()) * bytes / (bytesPerCycle_ * efficiency));
  };
  readSector_ = timeOf(kSectorBytes, memory.dramReadEfficiency);
  writeSector_ = timeOf(kSectorBytes, memory.dramWriteEfficiency);
  turnaround_ =
      std::max<Ticks>(0, timeOf(2 * kSectorBytes, memory.dramMixedEfficiency) - readSector_ - writeSector_);
  openPage_ = timeOf(memory.dramAccessBytes, memory.dramScatteredEfficiency);
}

void Dram::beginWindow(Cycle floor) {
  if (floor == floor_) return;
  // A mean over about one trip to DRAM.
  const auto elapsed = static_cast<double>(floor - floor_);
  const double weight = elapsed / (elapsed + static_cast<double>(latency_));
  const double work = busyCyclesBefore(floor);
  load_ += weight * ((work - workAtFloor_) / elapsed - load_);
  const double load = std::clamp(load_, 0.0, kHighestLoad);
  bankWait_ = static_cast<uint32_t>(queueCycles_ * load / (1 - load));
  workAtFloor_ = work;
  floor_ = floor;
  lastWindowWork_ = std::exchange(windowWork_, 0);
  arrivalSpan_ = 1;
}

// The channels see a window's requests SM by SM, so in a burst the first SM would get all its data before the
// last got any. Each request is instead moved to the place that its time gives it among all those expected in
// the window.
void Dram::beginTurn(size_t turn, size_t turns, Cycle windowEnd) {
  constexpr float kTurnsOfLastWindow = 4;
  const auto done = static_cast<float>(turn), all = static_cast<float>(turns);
  const float cyclesPerTick = 1.0F / static_cast<float>(channels_.size() << kTickBits);
  const float soFar = static_cast<float>(windowWork_) * cyclesPerTick;
  const float last = static_cast<float>(lastWindowWork_) * cyclesPerTick;
  const float perTurn = (soFar + kTurnsOfLastWindow * last / all) / (done + kTurnsOfLastWindow);
  arrivalSpan_ = std::max(arrivalSpan_, windowEnd - floor_);
  expectedCycles_ = soFar + perTurn * (all - done);
  cyclesBeforeTurn_ = soFar;
}

Cycle Dram::read(Cycle arrival, uint64_t line, uint32_t sectors) {
  readSectors_ += sectors;
  unmixedReads_ = std::min(kMostUnmixedReads, unmixedReads_ + sectors);
  const uint64_t draw = scramble(line / kLinesInBank);
  const Cycle begin = transfer(translate(arrival, line), line / kPageLines, sectors * readSector_);
  const uint32_t sinceRefresh =
      (static_cast<uint32_t>(begin) + static_cast<uint32_t>(draw >> 40)) % refreshInterval_;
  const uint32_t refreshWait = sinceRefresh < refreshCycles_ ? refreshCycles_ - sinceRefresh : 0;
  return begin + latency_ + refreshWait + bankWait_ * kWaitSpread[(draw >> 32) % kWaitSpread.size()] / 16;
}

Cycle Dram::write(Cycle arrival, uint64_t line, uint32_t sectors) {
  writtenSectors_ += sectors;
  const uint32_t mixed = std::min(sectors, unmixedReads_);
  unmixedReads_ -= mixed;
  return transfer(arrival, line / kPageLines, sectors * writeSector_ + mixed * turnaround_);
}

Cycle Dram::translate(Cycle arrival, uint64_t line) {
  constexpr uint64_t kLinesInMemoryPage = (2 << 20) / kLineBytes;
  const uint64_t number = line / kLinesInMemoryPage + 1;
  auto& [page, since] = translated_[number % translated_.size()];
  since = page == number ? std::min(since, arrival + firstTouch_) : arrival + firstTouch_;
  page = number;
  return std::max(arrival, since);
}

/// Returns when it begins. Opening a page takes a least time of the channel.
Cycle Dram::transfer(Cycle arrival, uint64_t page, Ticks work) {
  if (work < openPage_ && std::exchange(openPages_[spreadOver(openPages_.size(), page)],
                                        static_cast<uint32_t>(page)) != static_cast<uint32_t>(page))
    work = openPage_;
  lastBegin_ = channels_[spreadOver(channels_.size(), page)].serve(floor_, floor_, work);
  windowWork_ += work;
  // Requests leave an SM one by one, so those of a burst arrive until long after its window.
  arrivalSpan_ = std::max(arrivalSpan_, arrival - floor_);
  const float share =
      static_cast<float>(std::max<Cycle>(0, arrival - floor_)) / static_cast<float>(arrivalSpan_);
  return std::max(arrival, lastBegin_ + static_cast<Cycle>(share * expectedCycles_ - cyclesBeforeTurn_));
}

double Dram::busyCyclesBefore(Cycle cycle) const {
  double work = 0;
  for (const Server& channel : channels_) work += channel.busyCyclesBefore(cycle);
  return work / static_cast<double>(channels_.size());
}

uint64_t Dram::readBytes() const { return readSectors_ * kSectorBytes; }

uint64_t Dram::writtenBytes() const { return writtenSectors_ * kSectorBytes; }

}  // namespace warpsim::sim
