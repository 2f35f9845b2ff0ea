#pragma once

#include <cstdint>
#include <vector>

#include <warpsim/arch/gpu.hpp>

namespace warpsim::sim {

/// The order in which equally free SMs get blocks. An SM's rank is its place in it.
struct PlacementOrder {
  explicit PlacementOrder(const arch::Gpu& gpu);

  std::vector<uint32_t> smOfRank;
  std::vector<uint32_t> rankOfSm;
  std::vector<uint32_t> gpcOfSm;
};

/// For one kernel, how many blocks the work distributor believes each SM to have room for. It hears of new
/// room only now and then (dispatch.refill).
class ReportedRoom {
 public:
  explicit ReportedRoom(const PlacementOrder& order);

  uint32_t of(uint32_t sm) const { return roomOfSm_[sm]; }
  uint32_t inGpcOf(uint32_t sm) const { return roomOfGpc_[order_->gpcOfSm[sm]]; }
  uint32_t most() const { return mostRoom_; }
  /// Of the SMs with the most room, the next in the placement order after the one that got the last block.
  uint32_t roomiestSm() const;
  /// The same among the SMs of one GPC, but the first in the placement order.
  uint32_t roomiestSmInGpc(uint32_t gpc) const;
  uint32_t roomiestGpc() const;

  void set(uint32_t sm, uint32_t room);
  /// The SM gets a block.
  void take(uint32_t sm);

 private:
  uint64_t* ranksWith(uint32_t room) { return &ranksByRoom_[room * words_]; }

  const PlacementOrder* order_;
  std::vector<uint32_t> roomOfSm_;
  std::vector<uint32_t> roomOfGpc_;
  size_t words_;
  std::vector<uint64_t> ranksByRoom_;  ///< A set of ranks for each amount of room, a bit each.
  std::vector<uint32_t> smsWithRoom_;  ///< The size of each set.
  uint32_t mostRoom_ = 0;
  uint32_t nextRank_ = 0;
};

}  // namespace warpsim::sim
