#include <warpsim/sim/dispatch/reported_room.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include <warpsim/base/shape.hpp>

namespace warpsim::sim {

/// The listed SMs that exist, then any others, one from each GPC in turn.
PlacementOrder::PlacementOrder(const arch::Gpu& gpu)
    : smOfRank(gpu.chip.sms), rankOfSm(gpu.chip.sms), gpcOfSm(gpu.chip.gpcOfEachSm()) {
  const std::vector<uint32_t>& listed = gpu.timing.dispatch.order;
  std::vector<uint64_t> keys(gpcOfSm.size());
  std::vector<uint64_t> seenInGpc(std::ranges::max(gpcOfSm) + 1);
  for (size_t sm = 0; sm < keys.size(); ++sm) keys[sm] = ++seenInGpc[gpcOfSm[sm]] << 32 | gpcOfSm[sm];
  for (size_t place = listed.size(); place-- > 0;) {
    if (listed[place] < keys.size()) keys[listed[place]] = place;
  }
  std::iota(smOfRank.begin(), smOfRank.end(), 0);
  std::ranges::sort(smOfRank, {}, [&](uint32_t sm) { return keys[sm]; });
  for (uint32_t rank = 0; rank < smOfRank.size(); ++rank) rankOfSm[smOfRank[rank]] = rank;
}

ReportedRoom::ReportedRoom(const PlacementOrder& order)
    : order_(&order),
      roomOfSm_(order.gpcOfSm.size()),
      roomOfGpc_(std::ranges::max(order.gpcOfSm) + 1),
      words_(divideUp<size_t>(roomOfSm_.size(), 64)),
      ranksByRoom_(words_),
      smsWithRoom_{static_cast<uint32_t>(roomOfSm_.size())} {}

void ReportedRoom::take(uint32_t sm) {
  set(sm, roomOfSm_[sm] - 1);
  nextRank_ = order_->rankOfSm[sm] + 1 == roomOfSm_.size() ? 0 : order_->rankOfSm[sm] + 1;
}

void ReportedRoom::set(uint32_t sm, uint32_t room) {
  if (room >= smsWithRoom_.size()) {
    smsWithRoom_.resize(room + 1);
    ranksByRoom_.resize(smsWithRoom_.size() * words_);
  }
  const uint32_t before = std::exchange(roomOfSm_[sm], room), rank = order_->rankOfSm[sm];
  const uint64_t bit = uint64_t{1} << rank % 64;
  ranksWith(before)[rank / 64] &= ~bit;
  ranksWith(room)[rank / 64] |= bit;
  --smsWithRoom_[before];
  ++smsWithRoom_[room];
  roomOfGpc_[order_->gpcOfSm[sm]] += room - before;
  mostRoom_ = std::max(mostRoom_, room);
  while (smsWithRoom_[mostRoom_] == 0) --mostRoom_;
}

uint32_t ReportedRoom::roomiestSm() const {
  if (mostRoom_ == 0) return order_->smOfRank[nextRank_];
  const uint64_t* ranks = &ranksByRoom_[mostRoom_ * words_];
  size_t word = nextRank_ / 64;
  uint64_t bits = ranks[word] & ~uint64_t{0} << nextRank_ % 64;
  while (bits == 0) {
    word = word + 1 == words_ ? 0 : word + 1;
    bits = ranks[word];
  }
  return order_->smOfRank[word * 64 + static_cast<size_t>(std::countr_zero(bits))];
}

uint32_t ReportedRoom::roomiestSmInGpc(uint32_t gpc) const {
  const auto roomInGpc = [&](uint32_t sm) { return order_->gpcOfSm[sm] == gpc ? roomOfSm_[sm] : 0; };
  uint32_t best = roomiestSm();
  for (const uint32_t sm : order_->smOfRank) best = roomInGpc(sm) > roomInGpc(best) ? sm : best;
  return best;
}

uint32_t ReportedRoom::roomiestGpc() const {
  return static_cast<uint32_t>(std::ranges::max_element(roomOfGpc_) - roomOfGpc_.begin());
}

}  // namespace warpsim::sim
