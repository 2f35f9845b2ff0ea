// The kinds of contended resource that the memory system is made of.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <warpsim/sim/cycle.hpp>
#include <warpsim/sim/host/prefetch.hpp>
#include <warpsim/sim/host/ring.hpp>

namespace warpsim::sim {

/// Fractions of a cycle, as a chip serves many lines in one.
using Ticks = int64_t;
inline constexpr int kTickBits = 16;

constexpr Ticks ticksOf(double cycles) { return static_cast<Ticks>(cycles * (1 << kTickBits)); }

/// Something with a bandwidth, which serves first what comes first.
class Server {
 public:
  /// Work joins the queue at `cycle`, which must not fall from call to call. Returns when it begins.
  Cycle serve(Cycle cycle, Ticks work) {
    const Ticks begin = std::max(freeAt_, cycle << kTickBits);
    freeAt_ = begin + work;
    busy_ += work;
    return begin >> kTickBits;
  }

  Cycle freeAt() const { return freeAt_ >> kTickBits; }
  double busyCycles() const { return static_cast<double>(busy_) / (1 << kTickBits); }
  /// Without the work that is still queued then.
  double busyCyclesBefore(Cycle cycle) const {
    return static_cast<double>(busy_ - std::max<Ticks>(0, freeAt_ - (cycle << kTickBits))) / (1 << kTickBits);
  }

 private:
  Ticks freeAt_ = 0;
  Ticks busy_ = 0;
};

/// A queue of a fixed number of places, left in order.
class Queue {
 public:
  explicit Queue(uint32_t places) : leaving_(places) {}

  /// When the next to come finds a place, behind `undecided` others whose time to leave is not known yet.
  /// kNever if one of those has to leave first.
  Cycle roomAt(size_t undecided = 0) const {
    if (undecided >= leaving_.size()) return kNever;
    const size_t place = oldest_ + undecided;
    return leaving_[place < leaving_.size() ? place : place - leaving_.size()];
  }
  void prefetch() const { prefetchForHost(&leaving_[oldest_]); }
  void occupyUntil(Cycle cycle) {
    leaving_[oldest_] = cycle;
    oldest_ = oldest_ + 1 == leaving_.size() ? 0 : oldest_ + 1;
  }

 private:
  std::vector<Cycle> leaving_;
  size_t oldest_ = 0;
};

/// Something with a capacity, which its holders give back in order. A holder's time may be told later.
class Buffer {
 public:
  explicit Buffer(uint32_t capacity) : capacity_(capacity) {}

  void resize(uint32_t capacity) { capacity_ = capacity; }

  /// False if room for `amount` depends on a holder whose time is not known yet.
  bool canAdmit(uint32_t amount) const {
    uint32_t used = used_;
    for (uint32_t holder = holders_.begin(); used + amount > capacity_ && holder != holders_.end();
         ++holder) {
      if (holders_[holder].until == kNever) return false;
      used -= holders_[holder].amount;
    }
    return true;
  }

  /// Returns when there is room for `amount`, or for as much as fits at all. canAdmit must hold.
  Cycle admit(Cycle arrival, uint32_t amount) {
    for (; !holders_.empty(); holders_.pop()) {
      const Holder& holder = holders_.front();
      if (holder.until > arrival && used_ + amount <= capacity_) break;
      arrival = std::max(arrival, holder.until);
      used_ -= holder.amount;
    }
    return arrival;
  }

  /// Returns the holder's number. With kNever, `release` must tell its time.
  uint32_t hold(Cycle until, uint32_t amount) {
    used_ += amount;
    holders_.push() = {until, amount};
    return holders_.end() - 1;
  }
  void prefetch() const {
    if (holders_.empty()) return;
    prefetchForHost(&holders_[holders_.begin()]);
    prefetchForHost(&holders_[holders_.end()]);
  }
  void release(uint32_t holder, Cycle until) { holders_[holder].until = until; }

 private:
  struct Holder {
    Cycle until;
    uint32_t amount;
  };

  uint32_t capacity_;
  uint32_t used_ = 0;
  Ring<Holder> holders_;
};

}  // namespace warpsim::sim
