#include <warpsim/traces/capture/walk/operand_recorder.hpp>

#include <algorithm>
#include <array>
#include <optional>

namespace warpsim::capture {
namespace {

using traces::kRankShift;
using traces::Operand;
using traces::Space;

constexpr uint32_t kMbarrierBytes = 8;

struct Lanes {
  uint32_t mask = 0;
  uint32_t bytes = 0;
  std::array<uint64_t, kWarpSize> values;  ///< Those of the lanes in the mask, in order.

  std::span<uint64_t> used() { return {values.data(), static_cast<size_t>(std::popcount(mask))}; }
};

class OperandRecorder {
 public:
  OperandRecorder(traces::WarpRecorder& recorder, uint32_t instruction, std::span<const Part> parts,
                  uint32_t rank)
      : recorder_(recorder), instruction_(instruction), parts_(parts), rank_(rank) {}

  /// A generic access counts in the space of its first lanes.
  void access(uint32_t addressingLanes) {
    const Event event = parts_.empty() ? Event::Global : parts_.front().event->event;
    if (event == Event::Remote) return inCluster(Operand::Address, gather(event));
    if (event == Event::Shared) return shared(Operand::Address, addressingLanes);
    record(Operand::Address, event == Event::Local ? Space::Local : Space::Global, gather(event));
  }

  void copy() {
    // A lane that only fills its destination with zeros has no source.
    Lanes sources = gather(Event::Global);
    uint32_t reading = 0, position = 0;
    forEachBit(sources.mask,
               [&](uint32_t lane) { reading |= uint32_t{sources.values[position++] != 0} << lane; });
    record(Operand::Address, Space::Global,
           reading == sources.mask ? sources : gather(Event::Global, reading));
    shared(Operand::Shared, ~0u);
  }

  void signal(bool remote) {
    Lanes lanes = gather(Event::Mbarrier);
    for (uint64_t& address : lanes.used()) address = remote ? address : inBlock(rank_, address);
    mbarriers(Operand::Address, lanes);
  }

  /// Lanes may wait for different mbarriers. The wait that succeeded last stands for all.
  void await() {
    const WarpEvent* last = nullptr;
    for (const Part& part : parts_) {
      if (part.event->event == Event::Mbarrier) last = std::max(last, part.event);
    }
    mbarriers(Operand::Address, last != nullptr ? Lanes{1, 0, {inBlock(rank_, last->base)}} : Lanes{});
    recorder_.value(instruction_, last != nullptr ? last[1].base : 0);  // See ClusterEvents::warps.
  }

  /// A count belongs to the address of its record's first lane.
  void pollCount() {
    uint32_t lanes = 0;
    for (const Part& part : parts_) lanes |= part.lanes;
    const auto counted = std::ranges::find_if(parts_, [lanes](const Part& part) {
      return part.event->event == Event::Register &&
             std::countr_zero(part.event->mask) == std::countr_zero(lanes);
    });
    recorder_.value(instruction_, counted == parts_.end() ? 0 : counted->event->base);
  }

  void bulkCopy(bool loads) {
    const std::optional<uint64_t> address = valueOf(Event::Global), value = valueOf(Event::Bulk);
    const BulkCopy copy = BulkCopy::of(value.value_or(0));
    record(Operand::Address, Space::Global, {address ? 1u : 0u, 16, {address.value_or(0)}});
    if (loads) {
      Lanes lanes;
      if (value) {
        copy.forEachMbarrier([&](uint32_t mbarrier) {
          lanes.values[std::popcount(lanes.mask)] = mbarrier;
          lanes.mask = lanes.mask << 1 | 1;
        });
      }
      mbarriers(Operand::Shared, lanes);
    }
    recorder_.value(instruction_, copy.bytes);
  }

  void barrier(const Site& site) {
    if (site.barrierScale == 0) return;
    const uint64_t probed = site.barrierValue + site.barrierScale * valueOf(Event::Register).value_or(0);
    recorder_.value(instruction_, valueOf(Event::Barrier).value_or(probed));
  }

 private:
  Lanes gather(Event event, uint32_t wanted = ~0u) const {
    Lanes lanes;
    for (const Part& part : parts_) lanes.mask |= part.event->event == event ? part.lanes & wanted : 0;
    for (const auto& [source, taking] : parts_) {
      if (source->event != event) continue;
      lanes.bytes = source->bytes;
      if (source->form == Form::Strided && source->mask == lanes.mask && taking == lanes.mask) {
        for (uint32_t rank = 0; rank < kWarpSize; ++rank)
          lanes.values[rank] = source->base + int64_t{source->stride} * rank;
        break;
      }
      forEachBit(taking & wanted, [&, from = source](uint32_t lane) {
        lanes.values[std::popcount(lanes.mask & ((1u << lane) - 1))] = from->valueOf(lane);
      });
    }
    return lanes;
  }

  std::optional<uint64_t> valueOf(Event event) const {
    const auto found = std::ranges::find(parts_, event, [](const Part& part) { return part.event->event; });
    return found == parts_.end() ? std::nullopt : std::optional(found->event->base);
  }

  void shared(Operand operand, uint32_t wanted) {
    Lanes lanes = gather(Event::Shared, wanted);
    for (uint64_t& address : lanes.used()) address &= kSharedOffsetMask;
    record(operand, Space::Shared, lanes);
  }

  void mbarriers(Operand operand, Lanes lanes) {
    lanes.bytes = kMbarrierBytes;
    inCluster(operand, lanes);
  }

  /// Another block's addresses have its rank + 1 above the offset.
  void inCluster(Operand operand, Lanes lanes) {
    for (uint64_t& address : lanes.used()) {
      address = address >> kRankShift == rank_ ? address & kSharedOffsetMask : address + (1 << kRankShift);
    }
    record(operand, Space::Shared, lanes);
  }

  void record(Operand operand, Space space, const Lanes& lanes) {
    recorder_.access(instruction_, operand, space, lanes.mask, lanes.bytes, lanes.values.data());
  }

  traces::WarpRecorder& recorder_;
  uint32_t instruction_;
  std::span<const Part> parts_;
  uint32_t rank_;
};

}  // namespace

void recordOperands(traces::WarpRecorder& recorder, uint32_t instruction, const Site& site,
                    std::span<const Part> parts, uint32_t rank) {
  OperandRecorder operands(recorder, instruction, parts, rank);
  switch (site.role) {
    case Role::Access:
      return operands.access(site.addressingLanes);
    case Role::Poll:
      operands.access(site.addressingLanes);
      return operands.pollCount();
    case Role::Copy:
      return operands.copy();
    case Role::Signal:
      return operands.signal(site.remote);
    case Role::Await:
      return operands.await();
    case Role::BulkLoad:
      return operands.bulkCopy(true);
    case Role::BulkStore:
      return operands.bulkCopy(false);
    case Role::Barrier:
      return operands.barrier(site);
    case Role::Sleep:
      return recorder.value(instruction, site.sleepNs);
    default:
      return;
  }
}

}  // namespace warpsim::capture
