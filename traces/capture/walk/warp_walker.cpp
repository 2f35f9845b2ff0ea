#include <warpsim/traces/capture/walk/warp_walker.hpp>

#include <algorithm>
#include <tuple>
#include <utility>

#include <warpsim/traces/capture/walk/operand_recorder.hpp>

namespace warpsim::capture {

void WarpWalker::walk(std::span<const WarpEvent> events, uint32_t lanes, uint32_t rank,
                      traces::WarpRecorder& recorder) {
  queues_.reset(events, lanes);
  recorder_ = &recorder;
  rank_ = rank;
  alive_ = lanes;
  unsettled_ = false;
  frames_.assign(1, {});
  ready_.push_back({.lanes = lanes});
  while (!ready_.empty() || !waiting_.empty()) {
    if (ready_.empty()) releaseInnermost();
    const Group group = ready_.back();
    ready_.pop_back();
    run(group);
  }
  doubts_.unsettledWarps += unsettled_;
}

void WarpWalker::run(Group group) {
  while (true) {
    const uint32_t stop = sites_[group.next].nextStop;
    recorder_->execute(group.next, stop - group.next, group.lanes);
    group.next = stop;
    if (!step(group, sites_[stop])) return;
  }
}

bool WarpWalker::step(Group& group, const Site& site) {
  const uint32_t index = group.next;
  switch (site.role) {
    case Role::None:
      recover(group);
      return false;
    case Role::Branch:
      return branch(group, site);
    case Role::IndirectBranch:
    case Role::Call:
      return jump(group, site);
    case Role::Return:
    case Role::Exit:
      return leave(group, site);
    case Role::OpenRegion:
      group.frame = openFrame({group.frame, false, site.region});
      issue(group, group.lanes);
      return true;
    case Role::CloseRegion:
      return closeRegion(group, site);
    case Role::Converge:
      issue(group, group.lanes);
      return wait({group, group.frame});
    case Role::Barrier:
      return barrier(group, site);
    case Role::Await:
    case Role::Poll:
      return await(group, site);
    default:
      const std::span<const Part> parts = queues_.take(index, group.lanes);
      doubts_.lateHooksNeeded |= site.lateHook;
      if (!parts.empty()) doubts_.lateHooksHeard |= site.lateHook;
      recordOperands(*recorder_, index, site, parts, rank_);
      issue(group, group.lanes);
      return true;
  }
}

bool WarpWalker::branch(Group& group, const Site& site) {
  const bool silent = !site.conditional && site.target > group.next;
  const uint32_t taken = silent ? group.lanes : takeLanes(group);
  issue(group, group.lanes);
  Group other = group;
  other.next = site.target;
  other.lanes = taken;
  group.lanes &= ~taken;
  if (!site.conditional) recover(std::exchange(group, {}));
  return split(group, other);
}

bool WarpWalker::jump(Group& group, const Site& site) {
  const uint32_t index = group.next++;
  const std::span<const Part> parts = queues_.take(index, group.lanes);
  const size_t firstNew = ready_.size();
  const uint32_t frame = site.role == Role::Call ? openFrame({group.frame, true, group.next}) : group.frame;
  for (const auto& [event, lanes] : parts) {
    if (event->event != Event::Jump || event->base >= sites_.size()) continue;
    const auto target = static_cast<uint32_t>(event->base);
    const auto same = std::find_if(ready_.begin() + firstNew, ready_.end(),
                                   [=](const Group& g) { return g.next == target; });
    if (same == ready_.end()) {
      ready_.push_back({target, lanes, frame});
    } else {
      same->lanes |= lanes;
    }
    group.lanes &= ~lanes;
  }
  // It issues once for each target, as the hardware counts it.
  for (size_t i = firstNew; i < ready_.size(); ++i)
    recorder_->execute(index, 1, ready_[i].lanes | (i == firstNew ? group.lanes : 0));
  if (firstNew == ready_.size()) recorder_->execute(index, 1, group.lanes);
  if (group.lanes == 0 || site.conditional) return group.lanes != 0;
  if (site.role == Role::Call) {
    doubts_.callsUnknownCode = true;
    return true;
  }
  recover(group);
  return false;
}

bool WarpWalker::leave(Group& group, const Site& site) {
  Group leaving = group;
  leaving.lanes = takeLanes(group);
  issue(group, group.lanes);
  group.lanes &= ~leaving.lanes;
  if (!site.conditional) recover(std::exchange(group, {}));
  if (site.role == Role::Exit) {
    alive_ &= ~leaving.lanes;
    return group.lanes != 0;
  }
  const uint32_t call = findFrame(leaving.frame, true, 0);
  if (call == 0) {
    recover(leaving);
    return group.lanes != 0;
  }
  leaving.next = frames_[call].number;
  leaving.frame = frames_[call].parent;
  return split(group, leaving);
}

/// BREAK raises no event, and needs none: lanes that left a region early are those that never close it.
bool WarpWalker::closeRegion(Group& group, const Site& site) {
  const uint32_t region = findFrame(group.frame, false, site.region);
  issue(group, group.lanes);
  if (region == 0) return true;
  group.frame = frames_[region].parent;
  if (group.lanes == alive_) frames_.resize(region);
  return wait({group, region, true});
}

bool WarpWalker::barrier(Group& group, const Site& site) {
  if (!group.converged && !wait({{group.next, group.lanes, group.frame, true}, group.frame})) return false;
  group.converged = false;
  const std::span<const Part> parts = queues_.take(group.next, group.lanes);
  recordOperands(*recorder_, group.next, site, parts, rank_);
  issue(group, site.conditional && site.reports && parts.empty() ? 0 : group.lanes);
  return true;
}

/// Of a wait's attempts only the successful one is kept.
bool WarpWalker::await(Group& group, const Site& site) {
  const uint32_t index = group.next;
  if (site.role == Role::Poll) {
    queues_.skipToLastPoll(index, group.lanes, [this](const WarpEvent& event) {
      return event.event == Event::Jump || sites_[event.instruction].role == Role::Poll;
    });
  }
  if (yieldToEarlier(group)) return false;
  const std::span<const Part> first = queues_.take(index, group.lanes);
  parts_.assign(first.begin(), first.end());
  if (site.retries && !site.conditional) {
    uint32_t failed = group.lanes;
    for (const Part& part : parts_) failed &= ~part.lanes;
    const uint32_t retried = queues_.skipToRetry(site.target, site.lastRetry, failed);
    for (uint32_t left = retried; left != 0;) {
      const Part next = queues_.earliest(left);
      for (const Part& part : queues_.take(next.event->instruction, next.lanes)) parts_.push_back(part);
      left &= ~next.lanes;
    }
    if (site.target != index) queues_.skipJumpTo(sites_[index + 1].nextStop + 1, retried);
  }
  recordOperands(*recorder_, index, site, parts_, rank_);
  issue(group, group.lanes);
  return true;
}

bool WarpWalker::wait(const Waiter& waiter) {
  if (waiter.group.lanes == alive_) return true;
  waiting_.push_back(waiter);
  return false;
}

/// The group that is earlier in the program goes first, so that a loop runs on while lanes leave it.
bool WarpWalker::split(Group& group, Group other) {
  if (group.lanes == 0 || (other.lanes != 0 && other.next < group.next)) std::swap(group, other);
  if (other.lanes != 0) ready_.push_back(other);
  return group.lanes != 0;
}

void WarpWalker::issue(Group& group, uint32_t lanes) { recorder_->execute(group.next++, 1, lanes); }

uint32_t WarpWalker::takeLanes(const Group& group) {
  uint32_t lanes = 0;
  for (const Part& part : queues_.take(group.next, group.lanes)) lanes |= part.lanes;
  return lanes;
}

uint32_t WarpWalker::openFrame(const Frame& frame) {
  frames_.push_back(frame);
  return frames_.size() - 1;
}

uint32_t WarpWalker::findFrame(uint32_t frame, bool isCall, uint32_t number) const {
  while (frame != 0 && (frames_[frame].isCall != isCall || (!isCall && frames_[frame].number != number))) {
    frame = frames_[frame].parent;
  }
  return frame;
}

/// Lanes may wait for a signal from others of their own warp, which must then come first.
bool WarpWalker::yieldToEarlier(const Group& group) {
  if (ready_.empty()) return false;
  uint32_t others = 0;
  for (const Group& other : ready_) others |= other.lanes;
  // Failed attempts do not count: they come before the signal, and only the success after it.
  const Part own = queues_.earliest(group.lanes, true), first = queues_.earliest(others, true);
  if (own.event == nullptr || first.event == nullptr || first.event >= own.event) return false;
  const auto earlier =
      std::ranges::find_if(ready_, [&](const Group& other) { return (other.lanes & first.lanes) != 0; });
  ready_.push_back(std::exchange(*earlier, group));
  return true;
}

/// With no group left to run, all that will reach the innermost waiting place are there.
void WarpWalker::releaseInnermost() {
  const auto order = [](const Waiter& waiter) {
    return std::tuple(waiter.frame, !waiter.closes, ~waiter.group.next);
  };
  Waiter first = *std::ranges::max_element(waiting_, {}, order);
  const size_t groups = std::erase_if(waiting_, [&](const Waiter& waiter) {
    if (order(waiter) != order(first)) return false;
    first.group.lanes |= waiter.group.lanes;
    return true;
  });
  // Lanes that met at a WARPSYNC issue it once more together.
  if (groups > 1 && !first.closes && !first.group.converged)
    recorder_->execute(first.group.next - 1, 1, first.group.lanes);
  ready_.push_back(first.group);
}

/// Lanes that lost their path go on at their next events.
void WarpWalker::recover(Group group) {
  unsettled_ |= group.lanes != 0;
  for (Part next; (next = queues_.earliest(group.lanes)).event != nullptr; group.lanes &= ~next.lanes) {
    const Site& site = sites_[next.event->instruction];
    const bool takesEvents =
        site.role != Role::OpenRegion && site.role != Role::CloseRegion && site.role != Role::Converge &&
        (site.role != Role::Branch || site.conditional || site.target <= next.event->instruction);
    if (!takesEvents) queues_.take(next.event->instruction, next.lanes);
    ready_.push_back({next.event->instruction, next.lanes, group.frame});
  }
  alive_ &= ~group.lanes;
}

}  // namespace warpsim::capture
