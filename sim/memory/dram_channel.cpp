#include <warpsim/sim/memory/dram_channel.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <warpsim/base/hash.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/sim/memory/line.hpp>

namespace warpsim::sim {
namespace {

constexpr size_t kFirstTranslations = 16;
/// With pages of 2 MiB, the translations of 8 GiB are remembered.
constexpr size_t kMostTranslations = 4096;
constexpr double kMostDramBanks = 4096;

}  // namespace

DramChannel::DramChannel(const arch::Timing& timing)
    : channels_(timing.memory.dramChannels),
      pageShift_(shiftTo(timing.memory.dramPageBytes)),
      rowShift_(shiftTo(timing.memory.dramBankBytes)),
      translationShift_(shiftTo(timing.memory.translatedBytes)),
      batchSectors_(timing.memory.dramWriteBatchBytes / kSectorBytes),
      reorderShare_(ticksOf(timing.memory.dramReorderShare)),
      openPages_(divideUp(timing.memory.dramOpenPages, timing.memory.dramChannels), ~0U),
      translations_(kFirstTranslations) {
  const arch::Memory& memory = timing.memory;
  const double cyclesPerNs = timing.clocks.smMhz / 1000;
  latency_ = static_cast<Cycle>(memory.dramLatencyNs * cyclesPerNs);
  firstTouch_ = static_cast<Cycle>(memory.dramFirstTouchNs * cyclesPerNs);
  refreshCycles_ = static_cast<uint32_t>(memory.dramRefreshNs * cyclesPerNs);
  refreshInterval_ = static_cast<uint32_t>(memory.dramRefreshIntervalNs * cyclesPerNs) + 1;
  const double bytesPerCycle =
      memory.dramBytesPerCycle * timing.clocks.dramMhz / timing.clocks.smMhz / memory.dramChannels;
  const auto timeOf = [&](uint32_t bytes, double efficiency) {
    return ticksOf(bytes / (bytesPerCycle * efficiency));
  };
  readSector_ = std::max<Ticks>(1, timeOf(kSectorBytes, memory.dramReadEfficiency));
  writeSector_ = timeOf(kSectorBytes, memory.dramWriteEfficiency);
  turnaround_ =
      std::max<Ticks>(0, timeOf(2 * kSectorBytes, memory.dramMixedEfficiency) - readSector_ - writeSector_);
  openPage_ = timeOf(memory.dramAccessBytes, memory.dramScatteredEfficiency);
  sizeBanks(timing);
}

/// A bank that is busy for a share u of the time, for S at a time, makes random arrivals wait
/// S x u / (2 x (1 - u)). With the bus half full, that is dram.queue_ns.
void DramChannel::sizeBanks(const arch::Timing& timing) {
  const arch::Memory& memory = timing.memory;
  const double halfLoad = memory.dramBankLoad / 2;
  const double rowInBank = 2 * memory.dramQueueNs * timing.clocks.smMhz / 1000 * (1 - halfLoad) / halfLoad;
  const double rowOnBus = static_cast<double>(readSector_) / ticksOf(1) * memory.dramBankBytes / kSectorBytes;
  bankSlowness_ = rowInBank / rowOnBus;
  const double explaining = std::ceil(bankSlowness_ / memory.dramBankLoad);
  banks_.resize(memory.dramBanks != 0 ? memory.dramBanks
                                      : static_cast<size_t>(std::clamp(explaining, 1.0, kMostDramBanks)));
  if (memory.dramBanks == 0) bankSlowness_ = std::min(bankSlowness_, kMostDramBanks * memory.dramBankLoad);
}

[[gnu::flatten]] Cycle DramChannel::read(Cycle cycle, uint64_t line, uint32_t sectors) {
  readSectors_ += sectors;
  const Ticks work = workOf(line, sectors * readSector_);
  const Cycle onBus = reordered(cycle, line, takeBus(cycle, work));
  const Cycle begin = std::max({onBus, openRow(cycle, line, work), cycle + translationDelay(cycle, line)});
  // Rows are refreshed at different times. The bus's loss to that is part of its measured efficiency.
  const uint32_t sinceRefresh =
      (static_cast<uint32_t>(begin) + static_cast<uint32_t>(scramble(line >> rowShift_) >> 40)) %
      refreshInterval_;
  const uint32_t refreshWait = sinceRefresh < refreshCycles_ ? refreshCycles_ - sinceRefresh : 0;
  return begin + refreshWait + latency_;
}

Cycle DramChannel::write(Cycle cycle, uint64_t line, uint32_t sectors) {
  const Ticks work = workOf(line, sectors * writeSector_);
  openRow(cycle, line, work);
  writeWork_ += work;
  writtenSectors_ += sectors;
  if (writtenSectors_ < batchSectors_) return std::max(cycle, bus_.freeAt());
  const auto mixed = static_cast<Ticks>(std::min<uint64_t>(writtenSectors_, readSectors_));
  readSectors_ = writtenSectors_ = 0;
  return takeBus(cycle, std::exchange(writeWork_, 0) + mixed * turnaround_);
}

/// Returns when the line's bank has its row open. `work` is the access's time on the bus.
Cycle DramChannel::openRow(Cycle cycle, uint64_t line, Ticks work) {
  // Within a page of virtual memory, the address map spreads rows evenly over the banks. Those pages lie
  // anywhere.
  const uint64_t row = line >> rowShift_, page = line >> pageShift_;
  const uint32_t hash = hashOf(page) * channels_ + hashOf(row - (page << pageShift_ >> rowShift_)) +
                        static_cast<uint32_t>(scramble(line >> translationShift_));
  Bank& bank = banks_[placeOf(banks_.size(), hash)];
  const Cycle turn = bank.queue.serve(cycle, static_cast<Ticks>(static_cast<double>(work) * bankSlowness_));
  if (std::exchange(bank.row, row) != row) bank.openedAt = turn;
  return bank.openedAt;
}

Cycle DramChannel::takeBus(Cycle cycle, Ticks work) {
  if (bus_.freeAt() < cycle) busySince_ = cycle;
  return bus_.serve(cycle, work);
}

/// A controller serves first what suits its open rows, so a read comes before or after its `turn`, and the
/// mean wait stays. Who passes whom depends on later requests, which are not known yet; so the page's address
/// decides. The range is the whole wait once the bus has long been busy, and small in a burst, which has to
/// end on time.
Cycle DramChannel::reordered(Cycle cycle, uint64_t line, Cycle turn) const {
  const Cycle range = std::min(turn - cycle, (cycle - busySince_) * reorderShare_ >> kTickBits);
  const auto draw = static_cast<uint32_t>(scramble(line >> pageShift_) >> 32);
  return turn - range + placeOf(static_cast<uint64_t>(2 * range + 1), draw);
}

/// An access to a page that is not open takes a least time of the bus.
Ticks DramChannel::workOf(uint64_t line, Ticks transfer) {
  if (transfer >= openPage_) return transfer;
  const uint64_t page = line >> pageShift_;
  uint32_t& open = openPages_[placeOf(openPages_.size(), static_cast<uint32_t>(scramble(page)))];
  return std::exchange(open, static_cast<uint32_t>(page)) == static_cast<uint32_t>(page) ? transfer
                                                                                         : openPage_;
}

Cycle DramChannel::translationDelay(Cycle cycle, uint64_t line) {
  if (firstTouch_ == 0) return 0;
  const uint64_t page = line >> translationShift_;
  const auto entryOf = [](std::vector<Translation>& table, uint64_t number) -> Translation& {
    return table[number & (table.size() - 1)];
  };
  // Most launches touch few pages, so the table grows only when two of them meet in it.
  while (entryOf(translations_, page).page != page &&
         entryOf(translations_, page).page != Translation().page &&
         translations_.size() < kMostTranslations) {
    std::vector<Translation> larger(4 * translations_.size());
    for (const Translation& known : translations_) {
      if (known.page != Translation().page) entryOf(larger, known.page) = known;
    }
    translations_ = std::move(larger);
  }
  Translation& entry = entryOf(translations_, page);
  if (entry.page != page) entry = {page, cycle + firstTouch_};
  return std::max<Cycle>(0, entry.ready - cycle);
}

}  // namespace warpsim::sim
