#include <warpsim/traces/capture/walk/cluster_events.hpp>

#include <algorithm>

#include <warpsim/traces/capture/walk/tensor_copy.hpp>

namespace warpsim::capture {

BlockPlace BlockPlace::of(uint64_t block, const Shape& shape) {
  const Dim3 &grid = shape.grid, &cluster = shape.cluster;
  if (cluster == Dim3{}) return {block, 0};
  const uint64_t x = block % grid.x, y = block / grid.x % grid.y, z = block / grid.x / grid.y;
  return {x / cluster.x + grid.x / cluster.x * (y / cluster.y + grid.y / cluster.y * (z / cluster.z)),
          static_cast<uint32_t>(x % cluster.x + cluster.x * (y % cluster.y + cluster.y * (z % cluster.z)))};
}

ClusterEvents::ClusterEvents(const KernelCode& code, const CodeMap& map, const Shape& shape)
    : code_(code), map_(map), shape_(shape), warps_(shape.cluster.count() * shape.warpsPerBlock()) {}

void ClusterEvents::read(std::span<const uint64_t> records) {
  for (std::vector<WarpEvent>& events : warps_) events.clear();
  signals_.clear();
  arrivals_.clear();
  waits_.clear();
  const uint32_t warpsPerBlock = shape_.warpsPerBlock();
  for (size_t position = 0; position < records.size();) {
    const uint64_t* record = &records[position];
    const RecordHeader header = RecordHeader::read(record);
    position += recordWords(header.form, std::popcount(header.mask));
    const uint32_t instruction = map_.instructionAt(header.pc);
    if (instruction == kNoInstruction || code_.sites[instruction].role == Role::None) continue;
    const uint32_t warp = BlockPlace::of(header.block, shape_).rank * warpsPerBlock + header.warp;
    add(header, WarpEvent::of(header, record, instruction), warp);
  }
  alignMutualWaits();
}

void ClusterEvents::add(const RecordHeader& header, const WarpEvent& event, uint32_t warp) {
  switch (header.event) {
    case Event::Jump:
      return addJumps(header.pc, event, warp);
    case Event::Register:
      return addRegister(event, warp);
    case Event::Mbarrier:
      return addMbarrier(event, warp);
    case Event::Tensor:
      return addTensorCopy(event, warp);
    case Event::Bulk:
      return addBulkCopy(event, warp);
    default:
      return warps_[warp].push_back(event);
  }
}

/// Lanes that jump to different targets get an event for each target.
void ClusterEvents::addJumps(uint64_t pc, const WarpEvent& event, uint32_t warp) {
  const bool together = event.form == Form::Strided && event.stride == 0;
  for (uint32_t left = event.mask; left != 0;) {
    const uint64_t target = event.valueOf(std::countr_zero(left));
    uint32_t lanes = together ? left : 0;
    if (!together)
      forEachBit(left, [&](uint32_t lane) { lanes |= uint32_t{event.valueOf(lane) == target} << lane; });
    warps_[warp].push_back({event.instruction, lanes, map_.targetOf(pc, target), Event::Jump});
    left &= ~lanes;
  }
}

/// The register of a BRXU stands for its jump.
void ClusterEvents::addRegister(WarpEvent event, uint32_t warp) {
  if (const Site& site = code_.sites[event.instruction]; site.role == Role::IndirectBranch) {
    event.event = Event::Jump;
    event.base =
        static_cast<uint32_t>(site.target + static_cast<int32_t>(event.base) / int32_t{kInstructionBytes});
  }
  warps_[warp].push_back(event);
}

/// A signal is recorded before it is given, and a wait after it succeeded. So the signals before a wait's
/// record include all that it needed, and waiting for all of them cannot deadlock: it happened in this order.
void ClusterEvents::addMbarrier(const WarpEvent& event, uint32_t warp) {
  std::vector<WarpEvent>& events = warps_[warp];
  const Site& site = code_.sites[event.instruction];
  const auto mbarrierOf = [&](uint64_t address) {
    return site.remote ? static_cast<uint32_t>(address) : inBlock(warp / shape_.warpsPerBlock(), address);
  };
  if (site.role == Role::Signal) {
    events.push_back(event);
    forEachBit(event.mask, [&](uint32_t lane) { ++signals_[mbarrierOf(event.valueOf(lane))]; });
    arrivals_.emplace(mbarrierOf(event.base), warp);
  } else if (site.role == Role::Await) {
    const uint32_t mbarrier = mbarrierOf(event.base);
    events.push_back(event);
    waits_.push_back({mbarrier, warp, events.size()});
    events.push_back({event.instruction, event.mask, signals_[mbarrier], Event::Register});
  }
}

void ClusterEvents::addTensorCopy(const WarpEvent& event, uint32_t warp) {
  if (event.form != Form::Raw) return;
  const TensorCopy tensor = decodeTensorCopy(code_.program->instructions[event.instruction],
                                             {event.payload, kUniformRegisters + kTensorMapWords});
  warps_[warp].push_back({event.instruction, event.mask, tensor.address, Event::Global});
  addBulkCopy({event.instruction, event.mask, tensor.copy.value(), Event::Bulk}, warp);
  if (code_.sites[event.instruction].role != Role::BulkLoad) return;
  tensorLoads_.bytes += tensor.copy.bytes;
  tensorLoads_.bytesOfTensor[tensor.tensor] = tensor.tensorBytes;
}

void ClusterEvents::addBulkCopy(const WarpEvent& event, uint32_t warp) {
  warps_[warp].push_back(event);
  if (code_.sites[event.instruction].role != Role::BulkLoad) return;
  BulkCopy::of(event.base).forEachMbarrier([this](uint32_t mbarrier) { ++signals_[mbarrier]; });
}

/// Where warps arrive at the mbarrier that they wait for, a quick one may arrive again before a slow one's
/// wait is recorded. The first to pass each phase saw only that phase's signals.
void ClusterEvents::alignMutualWaits() {
  std::erase_if(waits_, [this](const Wait& wait) { return !arrivals_.contains({wait.mbarrier, wait.warp}); });
  std::map<std::pair<uint32_t, uint32_t>, size_t> phasesPassed;
  std::map<uint32_t, std::vector<uint64_t>> firstCounts;
  for (const Wait& wait : waits_) {
    uint64_t& count = warps_[wait.warp][wait.countEvent].base;
    std::vector<uint64_t>& counts = firstCounts[wait.mbarrier];
    const size_t phase = phasesPassed[{wait.mbarrier, wait.warp}]++;
    if (phase == counts.size()) counts.push_back(count);
    count = counts[phase];
  }
}

}  // namespace warpsim::capture
