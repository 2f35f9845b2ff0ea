#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include <warpsim/sim/sm/signals.hpp>
#include <warpsim/traces/chunk.hpp>
#include <warpsim/traces/cluster_address.hpp>

namespace warpsim::sim {

/// What the blocks of a cluster share. A block outside any cluster is a cluster of one.
struct Cluster {
  Signals signals;
  uint32_t liveWarps = 0;
  uint32_t arrivedWarps = 0;  ///< At the cluster's barrier.
  Cycle lastArrival = 0;
};

struct BlockBarrier {
  uint32_t arrivedWarps = 0;
  uint32_t expectedWarps = 0;  ///< 0: all that have not exited.
  Cycle lastArrival = 0;
  std::vector<Warp*> waiting;
};

struct Block {
  static constexpr uint32_t kBarriers = 16;

  uint64_t inCluster(uint64_t address) const {
    return address >> traces::kRankShift != 0 ? address : uint64_t{rank + 1} << traces::kRankShift | address;
  }
  bool isRemote(uint64_t address) const {
    return address >> traces::kRankShift != 0 && cluster && address >> traces::kRankShift != rank + 1;
  }

  uint64_t number = 0;
  std::shared_ptr<const traces::Chunk> chunk;
  std::shared_ptr<Cluster> cluster;  ///< Null if the program has no use for one.
  uint32_t rank = 0;
  uint32_t liveWarps = 0;  ///< Those that have not exited.
  uint32_t warpsToRetire = 0;
  uint64_t claimedRegisters = 0;       ///< By setmaxnreg, from those that other warps give up.
  std::vector<BlockBarrier> barriers;  ///< As many as have been used.
};

}  // namespace warpsim::sim
