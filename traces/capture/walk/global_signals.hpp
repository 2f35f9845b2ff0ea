#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>

#include <warpsim/traces/capture/walk/warp_event.hpp>

namespace warpsim::capture {

/// Follows a launch's stores and polls of flags in global memory, in the order of their records.
class GlobalSignals {
 public:
  void signal(const WarpEvent& event, bool isAtomic) {
    forEachBit(event.mask, [&](uint32_t lane) {
      Flag& flag = flags_[event.valueOf(lane)];
      ++flag.signals;
      flag.isCounter |= isAtomic;
    });
  }

  /// The signals that a poll by `warp` needs, if it is the one that succeeds.
  uint64_t poll(uint64_t warp, uint64_t address) {
    const auto found = flags_.find(address);
    const Flag flag = found == flags_.end() ? Flag{} : found->second;
    LastPoll& last = lastPolls_[warp];
    const uint64_t tooFew = last.address == address ? last.signals : 0;
    last = {address, flag.signals};
    // A flag that was stored twice by now may have been enough after once, as in a look-back scan.
    return flag.isCounter ? flag.signals : std::min(flag.signals, tooFew + 1);
  }

 private:
  struct Flag {
    uint64_t signals = 0;
    bool isCounter = false;
  };
  struct LastPoll {
    uint64_t address = 0;
    uint64_t signals = 0;
  };

  std::unordered_map<uint64_t, Flag> flags_;
  std::unordered_map<uint64_t, LastPoll> lastPolls_;
};

}  // namespace warpsim::capture
