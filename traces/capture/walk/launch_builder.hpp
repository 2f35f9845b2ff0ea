// Makes a launch's trace from its records, on several threads, while they arrive.
#pragma once

#include <cstdint>
#include <deque>
#include <future>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include <warpsim/traces/capture/walk/cluster_events.hpp>
#include <warpsim/traces/capture/walk/global_signals.hpp>
#include <warpsim/traces/capture/walk/record_spool.hpp>
#include <warpsim/traces/capture/walk/warp_walker.hpp>
#include <warpsim/traces/format/trace_writer.hpp>

namespace warpsim::capture {

class LaunchBuilder {
 public:
  /// All arguments must outlive it. Of `shape` it needs the grid, the block and the cluster.
  LaunchBuilder(const KernelCode& code, const CodeMap& map, const Shape& shape, traces::TraceWriter& writer);
  ~LaunchBuilder();

  /// Whole records, in the order of the ring.
  void add(std::span<const uint64_t> records);
  /// Writes the last blocks, and adds to `info` what the records told. Gives the warp instructions.
  uint64_t finish(traces::LaunchInfo& info);

 private:
  struct Cluster {
    RecordSpool records;
    uint64_t exitedThreads = 0;
  };
  /// Consecutive clusters that one thread walks.
  struct Batch;

  void keep(Cluster& cluster, std::span<const uint64_t> record);
  void followSignals(const RecordHeader& header, const uint64_t* record, Cluster& cluster);
  void batchFinishedClusters(uint64_t threadsNeeded);
  void submit();
  void writeOldest();

  const KernelCode& code_;
  const CodeMap& map_;
  const Shape& shape_;
  traces::TraceWriter& writer_;

  std::unordered_map<uint64_t, Cluster> clusters_;
  uint64_t nextCluster_ = 0;
  uint64_t exitedThreads_ = 0;
  uint64_t bytesHeld_ = 0;
  GlobalSignals signals_;
  uint32_t dynamicShared_ = 0;
  uint64_t instructions_ = 0;

  std::vector<std::unique_ptr<Batch>> batches_;
  std::vector<Batch*> idle_;
  Batch* filling_ = nullptr;
  uint64_t wordsWalking_ = 0;
  std::deque<std::future<Batch*>> walking_;
};

}  // namespace warpsim::capture
