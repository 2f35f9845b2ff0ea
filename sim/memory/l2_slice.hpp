#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <warpsim/sim/memory/dram_channel.hpp>
#include <warpsim/sim/memory/memory_map.hpp>
#include <warpsim/sim/memory/request.hpp>
#include <warpsim/sim/memory/sector_cache.hpp>

namespace warpsim::sim {

/// What L2 holds, which outlives a launch.
class L2Contents {
 public:
  /// The part before one DRAM channel.
  struct alignas(64) Slice {
    std::vector<SectorCache> partitions;  ///< Empty if the GPU has no L2.
    uint64_t modifiedSectors = 0;         ///< Written since their line came in.
    uint64_t dirtySectors = 0;            ///< As many of those as DRAM has not been sent.
    int64_t partialLines = 0;             ///< With sectors that were written in part.
  };

  explicit L2Contents(const arch::Memory& memory);

  Arena arena;
  std::vector<Slice> slices;
  Cycle age = 0;  ///< Of the replays so far, each of which counts its cycles from 0.
};

/// The tags of all the slices of L2 that lie before one DRAM channel, and that channel. A line is at home in
/// one partition, and another keeps a copy once its SMs have read it. Calls come in the order in which the
/// requests were sent, and add their traffic to the request's answer.
class L2Slice {
 public:
  L2Slice(const arch::Gpu& gpu, const MemoryMap& map, L2Contents::Slice& contents, Cycle age,
          const CachePolicyFactory& makePolicy);

  struct Read {
    Cycle present;     ///< When the sectors are in L2.
    uint32_t crossed;  ///< The sectors that have to come from another partition.
  };
  Read read(Cycle sent, const Posted& posted);
  /// Returns when DRAM takes what has to make room; `sent` if nothing has.
  Cycle write(Cycle sent, const Posted& posted);
  /// An atomic operation reads and writes its sectors at their home.
  struct Update {
    Cycle present;
    Cycle taken;
  };
  Update update(Cycle sent, const Posted& posted);

  /// Asks the host for the tags that this request will need.
  void prefetch(const Posted& posted) const {
    if (contents_.partitions.empty() || lineBytes_ != kLineBytes) return;
    const uint32_t set =
        contents_.partitions.front().setOf(map_.hashInChannel(posted.line), map_.lineInPage(posted.line));
    contents_.partitions[map_.homeOf(posted.line)].prefetch(set);
    if (posted.requestKind() == RequestKind::Read) contents_.partitions[posted.partition].prefetch(set);
  }
  const DramChannel& dram() const { return dram_; }

 private:
  /// A line of L2, as a request of 128 bytes sees it: only its own sectors, as bits 0 to 3.
  struct Entry;
  /// The part of a request that lies in one line of L2.
  struct Part {
    uint64_t line;     ///< In units of l2.line_bytes.
    uint32_t shift;    ///< From the request's sectors to the line's.
    uint32_t sectors;  ///< Of the request, those that the line covers.
    uint32_t set;
  };

  template <class Visit>
  void forEachPart(uint64_t line, uint32_t sectors, Visit visit) const;
  Entry touch(uint32_t partition, const Part& part, bool isCopy);
  uint32_t evictable(const SectorCache& cache, uint32_t set, bool isCopy) const;
  void evict(SectorCache::Line victim);
  Cycle fill(const Entry& entry, uint64_t line, uint32_t sectors);
  Cycle modify(const Entry& entry, uint32_t sectors);
  Cycle writePart(const Part& part, uint32_t sectors);
  void readAhead();
  Cycle readDram(uint64_t line, uint32_t sectors);
  Cycle writeDram(uint64_t line, uint32_t sectors);
  void begin(Cycle sent, const Posted& posted);

  const MemoryMap& map_;
  L2Contents::Slice& contents_;
  Cycle age_;
  DramChannel dram_;
  std::vector<std::unique_ptr<CachePolicy>> policies_;  ///< By partition.
  bool watchesHits_ = false;
  uint32_t lineBytes_;
  uint32_t accessBytes_;
  uint32_t copyWays_;  ///< How many ways of a set copies may take from its own lines, in 256ths.
  uint64_t dirtyLimit_;
  int64_t partialLimit_;

  // The request in hand.
  Request* request_ = nullptr;
  uint64_t line_ = 0;
  bool writes_ = false;
  Cycle now_ = 0;
  Cycle roomAt_ = 0;  ///< When DRAM takes the lines that it evicted.
  std::vector<uint64_t> prefetches_;
};

}  // namespace warpsim::sim
