#include <warpsim/traces/capture/walk/launch_builder.hpp>

#include <unistd.h>

#include <array>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/base/parallel.hpp>

namespace warpsim::capture {
namespace {

constexpr size_t kBatchWords = 1 << 17;
constexpr size_t kBatchWarps = 1 << 11;
const uint64_t kMemoryBytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
/// Of one cluster, and of all that are being walked. A walk takes a few times the memory of its records.
const uint64_t kMostWords = kMemoryBytes / 16 / sizeof(uint64_t);

}  // namespace

struct LaunchBuilder::Batch {
  Batch(const KernelCode& code, const CodeMap& map, const Shape& shape)
      : events(code, map, shape), walker(code) {}

  void walk(const Shape& shape) {
    const uint32_t warpsPerBlock = shape.warpsPerBlock();
    const uint32_t lastLanes = ~0u >> (warpsPerBlock * kWarpSize - shape.block.count());
    if (recorders.size() < warps()) recorders.resize(warps());
    auto recorder = recorders.begin();
    for (RecordSpool& spool : clusters) {
      const std::vector<uint64_t> records = spool.take();
      events.read(records);
      for (uint32_t warp = 0; warp < events.warps().size(); ++warp) {
        const uint32_t lanes = (warp + 1) % warpsPerBlock == 0 ? lastLanes : ~0u;
        walker.walk(events.warps()[warp], lanes, warp / warpsPerBlock, *recorder++);
      }
    }
  }

  size_t warps() const { return clusters.size() * events.warps().size(); }

  std::vector<RecordSpool> clusters;
  size_t words = 0;
  ClusterEvents events;
  WarpWalker walker;
  std::vector<traces::WarpRecorder> recorders;
};

LaunchBuilder::LaunchBuilder(const KernelCode& code, const CodeMap& map, const Shape& shape,
                             traces::TraceWriter& writer)
    : code_(code), map_(map), shape_(shape), writer_(writer) {}

LaunchBuilder::~LaunchBuilder() = default;

void LaunchBuilder::add(std::span<const uint64_t> records) {
  const uint64_t blocks = shape_.grid.count();
  const uint32_t warpsPerBlock = shape_.warpsPerBlock();
  for (size_t position = 0, words = 0; position < records.size(); position += words) {
    const uint64_t* record = &records[position];
    const RecordHeader header = RecordHeader::read(record);
    words = recordWords(header.form, std::popcount(header.mask));
    if (header.block >= blocks || header.warp >= warpsPerBlock) {
      fail("a record lies outside the grid; kernels that launch kernels cannot be traced");
    }
    Cluster& cluster = clusters_[BlockPlace::of(header.block, shape_).cluster];
    keep(cluster, {record, words});
    if (header.event == Event::Exit) {
      cluster.exitedThreads += std::popcount(header.mask);
      exitedThreads_ += std::popcount(header.mask);
      dynamicShared_ = record[kHeaderWords];
    } else if (code_.polls && header.event == Event::Global) {
      followSignals(header, record, cluster);
    }
  }
  if (exitedThreads_ / 2 / shape_.block.count() >= blocks)
    fail(
        "its threads ran more than once; a kernel in a graph's loop, or one that launches itself, cannot be "
        "traced");
  batchFinishedClusters(shape_.cluster.count() * shape_.block.count());
}

void LaunchBuilder::keep(Cluster& cluster, std::span<const uint64_t> record) {
  bytesHeld_ -= cluster.records.bytesHeld();
  cluster.records.append(record);
  bytesHeld_ += cluster.records.bytesHeld();

  if (bytesHeld_ > kMemoryBytes / 2 || cluster.records.words() > kMostWords) {
    fail("the records of its running blocks would not fit in memory; trace it on a smaller input");
  }
}

/// Only here is the order of different blocks' records still known.
void LaunchBuilder::followSignals(const RecordHeader& header, const uint64_t* record, Cluster& cluster) {
  const uint32_t index = map_.instructionAt(header.pc);
  if (index == kNoInstruction) return;
  const traces::Instruction& instruction = code_.program->instructions[index];
  const WarpEvent event = WarpEvent::of(header, record, index);
  if (instruction.spin == traces::SpinRole::Signal) {
    signals_.signal(event, !instruction.opcode.starts_with("ST"));
  } else if (instruction.spin == traces::SpinRole::Await) {
    RecordHeader count = header;
    count.event = Event::Register;
    count.form = Form::Strided;
    const uint64_t signals = signals_.poll(header.block * kWarpSize + header.warp, event.base);
    keep(cluster, std::array{count.word(0), count.word(1), count.word(2), signals});
  }
}

void LaunchBuilder::batchFinishedClusters(uint64_t threadsNeeded) {
  for (auto next = clusters_.find(nextCluster_);
       next != clusters_.end() && next->second.exitedThreads >= threadsNeeded;
       next = clusters_.find(++nextCluster_)) {
    if (filling_ == nullptr) {
      if (idle_.empty())
        idle_.push_back(batches_.emplace_back(std::make_unique<Batch>(code_, map_, shape_)).get());
      filling_ = idle_.back();
      idle_.pop_back();
    }
    filling_->words += next->second.records.words();
    bytesHeld_ -= next->second.records.bytesHeld();
    filling_->clusters.push_back(std::move(next->second.records));
    clusters_.erase(next);
    if (filling_->words >= kBatchWords || filling_->warps() >= kBatchWarps) submit();
  }
}

void LaunchBuilder::submit() {
  wordsWalking_ += filling_->words;
  walking_.push_back(std::async(std::launch::async, [this, batch = std::exchange(filling_, nullptr)] {
    batch->walk(shape_);
    return batch;
  }));
  while (walking_.size() > availableCores() || wordsWalking_ > kMostWords) writeOldest();
}

void LaunchBuilder::writeOldest() {
  Batch& batch = *walking_.front().get();
  walking_.pop_front();
  const std::span warps(batch.recorders.data(), batch.warps());
  for (const traces::WarpRecorder& warp : warps) instructions_ += warp.instructions();
  for (size_t first = 0; first < warps.size(); first += shape_.warpsPerBlock()) {
    writer_.addBlock(warps.subspan(first, shape_.warpsPerBlock()));
  }
  batch.clusters.clear();
  wordsWalking_ -= std::exchange(batch.words, 0);
  idle_.push_back(&batch);
}

uint64_t LaunchBuilder::finish(traces::LaunchInfo& info) {
  batchFinishedClusters(0);
  if (nextCluster_ * shape_.cluster.count() != shape_.grid.count()) fail("some of its blocks left no record");
  if (filling_ != nullptr) submit();
  while (!walking_.empty()) writeOldest();

  Doubts doubts;
  std::map<uint64_t, uint64_t> bytesOfTensor;
  for (const std::unique_ptr<Batch>& batch : batches_) {
    doubts.add(batch->walker.doubts());
    const TensorLoads& loads = batch->events.tensorLoads();
    info.tensors.loadedBytes += loads.bytes;
    bytesOfTensor.insert(loads.bytesOfTensor.begin(), loads.bytesOfTensor.end());
  }
  for (const auto& [tensor, bytes] : bytesOfTensor) info.tensors.footprintBytes += bytes;
  info.shape.dynamicShared = dynamicShared_;
  info.approximations.insert(info.approximations.end(), code_.approximations.begin(),
                             code_.approximations.end());
  for (std::string& sentence : doubts.approximations()) info.approximations.push_back(std::move(sentence));
  return instructions_;
}

}  // namespace warpsim::capture
