#include <warpsim/sim/dispatcher.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include <warpsim/base/shape.hpp>

namespace warpsim::sim {
namespace {

/// The listed SMs that exist, then any others, one from each GPC in turn.
std::vector<uint32_t> placementOrder(const std::vector<uint32_t>& listed,
                                     const std::vector<uint32_t>& gpcOfSm) {
  std::vector<uint64_t> keys(gpcOfSm.size());
  std::vector<uint64_t> seenInGpc(std::ranges::max(gpcOfSm) + 1);
  for (size_t sm = 0; sm < keys.size(); ++sm) keys[sm] = ++seenInGpc[gpcOfSm[sm]] << 32 | gpcOfSm[sm];
  for (size_t place = listed.size(); place-- > 0;) {
    if (listed[place] < keys.size()) keys[listed[place]] = place;
  }
  std::vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t sm) { return keys[sm]; });
  return order;
}

}  // namespace

Dispatcher::Dispatcher(const arch::Gpu& gpu, uint32_t clusterSize)
    : clusterSize_(clusterSize),
      rankOfSm_(gpu.chip.sms),
      roomOfRank_(gpu.chip.sms),
      words_(divideUp<size_t>(gpu.chip.sms, 64)),
      ranksByRoom_(words_),
      smsWithRoom_{gpu.chip.sms} {
  const std::vector<uint32_t> gpcOfSm = gpu.chip.gpcOfEachSm();
  smOfRank_ = placementOrder(gpu.timing.dispatch.order, gpcOfSm);
  roomOfGpc_.resize(std::ranges::max(gpcOfSm) + 1);
  for (uint32_t rank = 0; rank < gpu.chip.sms; ++rank) {
    rankOfSm_[smOfRank_[rank]] = rank;
    gpcOfRank_.push_back(gpcOfSm[smOfRank_[rank]]);
  }
}

bool Dispatcher::hasRoom() const {
  return mostRoom_ != 0 && (clusterSize_ == 1 || roomOfGpc_[roomiestGpc()] >= clusterSize_);
}

std::span<const uint32_t> Dispatcher::assign() {
  chosen_.clear();
  const uint32_t gpc = clusterSize_ > 1 ? roomiestGpc() : 0;
  while (chosen_.size() < clusterSize_) {
    uint32_t rank = roomiestSm();
    if (clusterSize_ > 1) {
      const auto roomInGpc = [&](uint32_t other) {
        return gpcOfRank_[other] == gpc ? roomOfRank_[other] : 0;
      };
      for (uint32_t other = 0; other < roomOfRank_.size(); ++other) {
        if (roomInGpc(other) > roomInGpc(rank)) rank = other;
      }
    }
    setRoom(rank, roomOfRank_[rank] - 1);
    nextRank_ = rank + 1 == smOfRank_.size() ? 0 : rank + 1;
    chosen_.push_back(smOfRank_[rank]);
  }
  return chosen_;
}

void Dispatcher::setRoom(uint32_t rank, uint32_t room) {
  if (room >= smsWithRoom_.size()) {
    smsWithRoom_.resize(room + 1);
    ranksByRoom_.resize(smsWithRoom_.size() * words_);
  }
  const uint32_t before = std::exchange(roomOfRank_[rank], room);
  const uint64_t bit = uint64_t{1} << rank % 64;
  setWith(before)[rank / 64] &= ~bit;
  setWith(room)[rank / 64] |= bit;
  --smsWithRoom_[before];
  ++smsWithRoom_[room];
  roomOfGpc_[gpcOfRank_[rank]] += room - before;
  mostRoom_ = std::max(mostRoom_, room);
  while (smsWithRoom_[mostRoom_] == 0) --mostRoom_;
}

/// Among equals, the next in the placement order after the last one chosen.
uint32_t Dispatcher::roomiestSm() const {
  const uint64_t* set = &ranksByRoom_[mostRoom_ * words_];
  size_t word = nextRank_ / 64;
  uint64_t bits = set[word] & ~uint64_t{0} << nextRank_ % 64;
  while (bits == 0) {
    word = word + 1 == words_ ? 0 : word + 1;
    bits = set[word];
  }
  return static_cast<uint32_t>(word * 64) + static_cast<uint32_t>(std::countr_zero(bits));
}

/// The GPC of the roomiest SM if a cluster fits there, so that a small GPC gets its share.
uint32_t Dispatcher::roomiestGpc() const {
  const uint32_t preferred = gpcOfRank_[roomiestSm()];
  if (roomOfGpc_[preferred] >= clusterSize_) return preferred;
  return static_cast<uint32_t>(std::ranges::max_element(roomOfGpc_) - roomOfGpc_.begin());
}

}  // namespace warpsim::sim
