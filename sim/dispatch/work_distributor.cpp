#include <warpsim/sim/dispatch/work_distributor.hpp>

#include <algorithm>
#include <utility>

#include <warpsim/base/error.hpp>

namespace warpsim::sim {

WorkDistributor::WorkDistributor(const arch::Gpu& gpu, std::unique_ptr<DispatchPolicy> policy)
    : gpu_(gpu),
      policy_(std::move(policy)),
      order_(gpu),
      rooms_(gpu.chip.sms, SmRoom(gpu)),
      freedWarps_(gpu.chip.sms),
      endQueues_(std::ranges::max(order_.gpcOfSm) + 1),
      waitingEnds_(gpu.chip.sms),
      endInterval_(static_cast<double>(endQueues_.size()) / gpu.timing.dispatch.blocksPerCycle) {}

void WorkDistributor::add(uint32_t kernel, Grid grid, Cycle cycle) {
  kernels_.resize(std::max<size_t>(kernels_.size(), kernel + 1));
  kernels_[kernel].grid = std::move(grid);
  const Grid& added = kernels_[kernel].grid;
  const WaitingKernel waiting = waitingKernelOf(kernel);
  std::vector<uint32_t> roomOfGpc(endQueues_.size());
  const uint32_t onEmptySm = SmRoom(gpu_).blocksThatFit(*added.needs);
  for (uint32_t sm = 0; sm < gpu_.chip.sms; ++sm)
    roomOfGpc[order_.gpcOfSm[sm]] += waiting.mayUse[sm] ? onEmptySm : 0;
  if (std::ranges::max(roomOfGpc) < added.clusterBlocks) {
    fail("a cluster of {} blocks fits in no GPC of {}, at {} blocks per SM", added.clusterBlocks, gpu_.name,
         added.needs->capacity.blocksPerSm);
  }
  agenda_.push({cycle, 0, Task::AddKernel, kernel});
}

WaitingKernel WorkDistributor::waitingKernelOf(uint32_t kernel) const {
  const Grid& grid = kernels_[kernel].grid;
  WaitingKernel waiting{kernel,
                        grid.priority,
                        grid.clusterBlocks,
                        0,
                        grid.blocks,
                        std::vector<bool>(gpu_.chip.sms, grid.sms.empty()),
                        ReportedRoom(order_)};
  for (const uint32_t sm : grid.sms) waiting.mayUse[sm] = true;
  return waiting;
}

void WorkDistributor::hear(const RoomNotice& notice) {
  agenda_.push(
      {notice.cycle, notice.sm, notice.blockEnded ? Task::QueueEnd : Task::ReportRoom, notice.kernel});
}

void WorkDistributor::dispatchBefore(Cycle end, std::vector<BlockAssignment>& assignments) {
  while (nextEvent() < end) {
    const Entry entry = agenda_.top();
    agenda_.pop();
    if (entry.task == Task::QueueEnd) {
      queueEnd(entry);
      continue;
    }
    if (entry.task == Task::AddKernel) {
      startWaiting(entry.kernel, entry.cycle);
      // Kernels that come at the same time are served by priority.
      if (nextEvent() == entry.cycle && agenda_.top().task == Task::AddKernel) continue;
    } else {
      const End told = entry.task == Task::ServeEnd
                           ? serveEnd(endQueues_[order_.gpcOfSm[entry.sm]], entry.cycle)
                           : End{entry.cycle, entry.sm, entry.kernel};
      reportRoom(told.sm, told.cycle);
    }
    assignBlocks(entry.cycle, assignments);
  }
}

void WorkDistributor::startWaiting(uint32_t kernel, Cycle cycle) {
  WaitingKernel waiting = waitingKernelOf(kernel);
  for (uint32_t sm = 0; sm < gpu_.chip.sms; ++sm) {
    freeWarps(sm, cycle);
    if (waiting.mayUse[sm]) waiting.room.set(sm, rooms_[sm].blocksThatFit(*kernels_[kernel].grid.needs));
  }
  waiting_.insert(std::ranges::upper_bound(waiting_, waiting.priority, {}, &WaitingKernel::priority),
                  std::move(waiting));
}

void WorkDistributor::queueEnd(const Entry& entry) {
  EndQueue& queue = endQueues_[order_.gpcOfSm[entry.sm]];
  if (queue.sms.empty())
    agenda_.push({std::max(entry.cycle, static_cast<Cycle>(queue.freeAt)), entry.sm, Task::ServeEnd, 0});
  if (waitingEnds_[entry.sm].empty()) queue.sms.push() = entry.sm;
  waitingEnds_[entry.sm].push() = {entry.cycle, entry.sm, entry.kernel};
}

WorkDistributor::End WorkDistributor::serveEnd(EndQueue& queue, Cycle cycle) {
  const uint32_t sm = queue.sms.front();
  queue.sms.pop();
  const End end = waitingEnds_[sm].front();
  Kernel& kernel = kernels_[end.kernel];
  waitingEnds_[sm].pop();
  if (!waitingEnds_[sm].empty()) queue.sms.push() = sm;
  queue.freeAt = std::max(queue.freeAt, static_cast<double>(cycle)) + endInterval_;
  if (!queue.sms.empty()) agenda_.push({static_cast<Cycle>(queue.freeAt), sm, Task::ServeEnd, 0});

  freeWarps(sm, end.cycle);
  rooms_[sm].releaseBlock(*kernel.grid.needs);
  if (++kernel.endedBlocks == kernel.grid.blocks) kernel.end = cycle;
  return end;
}

void WorkDistributor::freeWarps(uint32_t sm, Cycle through) {
  for (FreedWarps& freed = freedWarps_[sm]; !freed.empty() && freed.front().cycle <= through; freed.pop())
    rooms_[sm].releaseWarp(*kernels_[freed.front().kernel].grid.needs, freed.front().scheduler);
}

void WorkDistributor::reportRoom(uint32_t sm, Cycle cycle) {
  if (waiting_.empty()) return;
  const uint32_t together = gpu_.timing.dispatch.refill == arch::Refill::Tpc ? gpu_.chip.smsPerTpc : 1;
  const uint32_t first = sm - sm % together;
  for (uint32_t member = first; member < std::min(first + together, gpu_.chip.sms); ++member) {
    freeWarps(member, cycle);
    for (WaitingKernel& kernel : waiting_) {
      if (kernel.mayUse[member])
        kernel.room.set(member, rooms_[member].blocksThatFit(*kernels_[kernel.index].grid.needs));
    }
  }
}

void WorkDistributor::assignBlocks(Cycle cycle, std::vector<BlockAssignment>& assignments) {
  while (!waiting_.empty()) {
    const auto choice = policy_->choose(waiting_, cycle);
    if (!choice) return;
    const auto [place, sm] = *choice;
    if (place >= waiting_.size() || sm >= gpu_.chip.sms || waiting_[place].room.of(sm) == 0 ||
        waiting_[place].room.inGpcOf(sm) < waiting_[place].clusterBlocks)
      fail("the dispatch policy chose SM {} for waiting kernel {}, where there is no room", sm, place);
    const WaitingKernel& kernel = waiting_[place];
    assign(place, sm, cycle, assignments);
    for (uint32_t rank = 1; rank < kernel.clusterBlocks; ++rank)
      assign(place, kernel.room.roomiestSmInGpc(order_.gpcOfSm[sm]), cycle, assignments);
    if (kernel.nextBlock == kernel.blocks) waiting_.erase(waiting_.begin() + static_cast<ptrdiff_t>(place));
  }
}

void WorkDistributor::assign(size_t place, uint32_t sm, Cycle cycle,
                             std::vector<BlockAssignment>& assignments) {
  WaitingKernel& kernel = waiting_[place];
  assignments.push_back(
      {cycle, kernel.nextBlock++, kernel.index, sm, rooms_[sm].addBlock(*kernels_[kernel.index].grid.needs)});
  kernel.room.take(sm);
  for (WaitingKernel& other : waiting_) {
    if (&other == &kernel || other.room.of(sm) == 0) continue;
    other.room.set(sm,
                   std::min(other.room.of(sm), rooms_[sm].blocksThatFit(*kernels_[other.index].grid.needs)));
  }
}

}  // namespace warpsim::sim
