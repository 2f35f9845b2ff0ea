#include <warpsim/arch/card.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include <warpsim/arch/gpu_changes.hpp>

namespace warpsim::arch {
namespace {

Gpu productOrGeneration(const Card& card) {
  const auto product = findGpuName(card.name);
  if (product || card.architecture == 0) return loadGpu(product.value_or(card.name));
  Gpu gpu = loadGpu(fmt::format("sm_{}", card.architecture));
  if (!card.name.empty()) {
    gpu.title = fmt::format("{}, as {}", card.name, gpu.name);
    gpu.name = card.name;
  }
  return gpu;
}

class CardChanges {
 public:
  CardChanges(const Card& card, const Gpu& typical) {
    describeChip(card, typical);
    describeMemory(card, typical.timing);
    if (card.name.find("GeForce") != std::string::npos && typical.timing.tensor.fp32Accumulate == 1) {
      add("tensor.fp32_accumulate_rate", 0.5, {Origin::Assumed, "as on other GeForce cards"});
    }
  }

  const std::vector<Change>& all() const { return changes_; }

 private:
  void add(const char* key, double value, Provenance provenance) {
    changes_.push_back(
        {{key, fmt::to_string(value), fmt::format("the card's {}", key)}, std::move(provenance)});
  }

  /// Returns the ratio of the two figures: 1 if the card's is unknown.
  double report(const char* key, double reported, double typical) {
    if (reported == 0 || reported == typical) return 1;
    add(key, reported, {Origin::Documented, "what the driver reported"});
    return typical > 0 ? reported / typical : 1;
  }

  void scale(const char* key, double typical, double ratio) {
    if (ratio != 1) add(key, std::ceil(typical * ratio), {Origin::Assumed, "scaled to the card"});
  }

  void describeChip(const Card& card, const Gpu& typical) {
    scale("chip.gpcs", typical.chip.gpcs, report("chip.sms", card.sms, typical.chip.sms));
    const Clocks& clocks = typical.timing.clocks;
    const double clockRatio = report("clock.sm_mhz", card.smMhz, clocks.smMhz);
    if (clocks.l2Mhz == clocks.smMhz) scale("clock.l2_mhz", clocks.l2Mhz, clockRatio);
  }

  /// Each part of the bus comes with its slices of L2, which are built to keep up with it.
  void describeMemory(const Card& card, const Timing& typical) {
    const Memory& memory = typical.memory;
    report("l2.bytes", card.l2Bytes, memory.l2Bytes);
    const double clockRatio = report("clock.dram_mhz", card.dramMhz, typical.clocks.dramMhz);
    const double busRatio =
        report("dram.bytes_per_cycle", 2.0 * card.dramBusBits / 8, memory.dramBytesPerCycle);
    scale("dram.channels", memory.dramChannels, busRatio);
    scale("l2.slices", memory.l2Slices, std::max(busRatio, 1.0 * memory.l2Partitions / memory.l2Slices));
    scale("l2.read_bytes_per_cycle", memory.l2ReadBytesPerCycle, busRatio);
    scale("l2.write_bytes_per_cycle", memory.l2WriteBytesPerCycle, busRatio);
    scale("l2.atomic_sectors_per_cycle", memory.atomicSectorsPerCycle, busRatio);
    scale("l2.link_bytes_per_cycle", memory.l2LinkBytesPerCycle, busRatio * std::max(1.0, clockRatio));
  }

  std::vector<Change> changes_;
};

}  // namespace

Gpu gpuOfCard(const Card& card) {
  Gpu gpu = productOrGeneration(card);
  applyChanges(CardChanges(card, gpu).all(), {}, gpu);
  return gpu;
}

}  // namespace warpsim::arch
