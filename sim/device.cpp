#include <warpsim/sim/device.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <list>
#include <numeric>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/sim/device_setup.hpp>
#include <warpsim/sim/event_log.hpp>
#include <warpsim/sim/host/thread_team.hpp>
#include <warpsim/sim/memory/memory_system.hpp>
#include <warpsim/sim/policies/cache_policies.hpp>
#include <warpsim/sim/policies/dispatch_policies.hpp>
#include <warpsim/sim/stuck_warps.hpp>
#include <warpsim/sim/tally.hpp>

namespace warpsim::sim {
namespace {

/// Owns what outlives a kernel, and takes the whole chip through time, a window at a time.
///
/// A window is shorter than a trip to L2 and than the launch of a block, and has two phases. In the first,
/// the SMs run on their own. In the second, memory answers their requests in order of time, while the work
/// distributor gives out the room that they freed. Neither can change what an SM did in the same window.
class Device {
 public:
  Device(const arch::Gpu& gpu, const std::vector<DeviceLaunch>& launches, const Options& options)
      : gpu_(gpu),
        launches_(launches),
        options_(options),
        map_(gpu),
        window_(windowOf(gpu, map_, options)),
        setup_(smSetupOf(gpu, launches, options)),
        team_(threadsFor(gpu, launches, options)),
        distributor_(gpu, options.dispatchPolicy ? options.dispatchPolicy(gpu) : makeLeftoverPolicy(gpu)),
        memory_(gpu, map_, options.l2 ? options.l2 : makeL2Contents(gpu),
                options.l2Policy ? options.l2Policy : makeLeastRecentlyUsed, window_,
                team_.size() - membersApart()),
        kernels_(launches.size()),
        results_(launches.size()),
        dependents_(launches.size()) {
    for (const std::vector<uint32_t>& sms : divideSms(gpu, team_.size(), setup_.hasClusters)) {
      groups_.push_back(std::make_unique<SmGroup>(gpu, map_, setup_, distributor_, sms));
      memory_.connect(groups_.back()->context().mailboxes);
    }
    for (uint32_t index = 0; index < launches.size(); ++index) {
      log_.watch(index, launches[index].observers);
      unmet_.push_back(launches[index].after.size());
      for (const size_t earlier : launches[index].after) dependents_[earlier].push_back(index);
    }
  }

  std::vector<Result> run() {
    for (uint32_t index = 0; index < launches_.size(); ++index) {
      if (unmet_[index] == 0) launch(index, 0);
    }
    dispatch();
    readBlocks();
    for (uint64_t windows = 1; !running_.empty(); ++windows) {
      runWindow();
      constexpr uint64_t kWindowsPerReport = 256;
      if (windows % kWindowsPerReport == 0) reportProgress();
    }
    reportProgress();
    memory_.age(end_ + gpu_.timing.dispatch.kernelOverhead);
    return std::move(results_);
  }

 private:
  /// With less to do than this in a phase, waking the other threads costs more than it saves.
  static constexpr size_t kLeastSharedSms = 8;
  static constexpr uint64_t kLeastSharedRequests = 128;

  void launch(uint32_t index, Cycle start) {
    const DeviceLaunch& launch = launches_[index];
    kernels_[index] = std::make_unique<KernelRun>(gpu_, launch.trace, index, start, options_.useControlBits,
                                                  options_.profileInstructions);
    KernelRun& run = *kernels_[index];
    auto known = std::ranges::find_if(programs_, [&](const auto& one) {
      return one.first == launch.trace.program || *one.first == *launch.trace.program;
    });
    if (known == programs_.end())
      known = programs_.emplace(known, launch.trace.program, CodeOnChip(gpu_.timing.fetch, run.code));
    run.onChip = &known->second;
    const Shape& shape = launch.trace.shape;
    distributor_.add(index,
                     {&run.needs, shape.grid.count(), static_cast<uint32_t>(shape.cluster.count()),
                      launch.priority, launch.sms},
                     start - gpu_.timing.dispatch.latency);
    for (Observer* observer : launch.observers) observer->begin(gpu_, shape, run.needs.capacity);
    running_.push_back(index);
  }

  void runWindow() {
    Cycle next = assignments_.empty() ? distributor_.nextEvent() : end_;
    for (const auto& group : groups_) {
      for (const Cycle event : group->nextEvents()) next = std::min(next, event);
    }
    if (next == kNever) return letStuckWarpsGo(blockedWarps(), kernels_, end_);
    begin_ = std::max(end_, window_ < kStepCycles ? next : endOfStep(next) - kStepCycles);
    end_ = begin_ + window_;

    size_t busySms = assignments_.size();
    for (const auto& group : groups_)
      busySms += static_cast<size_t>(
          std::ranges::count_if(group->nextEvents(), [&](Cycle event) { return event < end_; }));
    team_.run(busySms >= kLeastSharedSms, [this](unsigned member) {
      groups_[member]->advance(begin_, end_, assignments_, kernels_, portWork_);
    });

    uint64_t requests = 0;
    for (const auto& group : groups_) requests += group->context().postedRequests;
    portWork_ = requests == 0 ? std::span<const PortWork>() : memory_.portWork();
    if (requests == 0) {
      dispatch();
    } else {
      team_.run(requests >= kLeastSharedRequests, [this](unsigned member) { serveAndDispatch(member); });
    }
    readBlocks();
    finishKernels();
  }

  /// In a small team, the member that dispatches takes its share of memory too; in a large one it has enough
  /// to do.
  unsigned membersApart() const { return team_.size() >= 4 ? 1 : 0; }

  void serveAndDispatch(unsigned member) {
    if (member == 0) dispatch();
    if (member >= membersApart()) memory_.serve(begin_, member - membersApart());
  }

  /// Takes what the SMs have for each other, for the distributor and for the observers.
  void dispatch() {
    signals_.clear();
    for (const auto& group : groups_) {
      SmContext& context = group->context();
      for (const RoomNotice& notice : context.notices) distributor_.hear(notice);
      context.notices.clear();
      for (const auto& [program, piece, cycle] : context.codeMisses)
        program->askedAt[piece] = std::min(program->askedAt[piece], cycle);
      context.codeMisses.clear();
      signals_.insert(signals_.end(), context.globalSignals.begin(), context.globalSignals.end());
      context.globalSignals.clear();
      for (const auto& [warp, address, count] : context.globalWaits)
        kernels_[warp->kernel->run.index]->globalSignals.addWaiter(address, count, *warp);
      context.globalWaits.clear();
      log_.take(context.events);
    }
    std::ranges::stable_sort(signals_, {}, &GlobalSignal::seen);
    for (const GlobalSignal& signal : signals_)
      kernels_[signal.kernel]->globalSignals.signal(signal.address, 1, signal.seen, end_);
    assignments_.clear();
    distributor_.dispatchBefore(end_, assignments_);
    log_.add(assignments_);
    log_.publish();
  }

  void readBlocks() {
    for (const uint32_t index : running_) {
      const auto first = std::ranges::find(assignments_, index, &BlockAssignment::kernel);
      if (first == assignments_.end()) continue;
      const auto last =
          std::ranges::find(assignments_.rbegin(), assignments_.rend(), index, &BlockAssignment::kernel);
      kernels_[index]->readBlocks(first->block, last->block, team_);
    }
  }

  template <class Visit>
  void forEachPart(uint32_t kernel, Visit visit) const {
    for (const auto& group : groups_) {
      if (const KernelPart* part = group->partOf(kernel)) visit(*part);
    }
  }

  /// A kernel is over when its last block's end has been served, and L2 has done all that its warps left
  /// behind.
  void finishKernels() {
    std::vector<uint32_t> over;
    for (const uint32_t index : running_) {
      if (distributor_.endOf(index) == kNever) continue;
      uint64_t unanswered = 0;
      forEachPart(index, [&](const KernelPart& part) { unanswered += part.unansweredRequests; });
      if (unanswered == 0) over.push_back(index);
    }
    if (!over.empty()) reportProgress();
    for (const uint32_t index : over) {
      results_[index] = resultOf(*kernels_[index]);
      reported_ -= options_.progress ? results_[index].warpInstructions : 0;
      log_.end(index);
      for (const auto& group : groups_) group->forget(index);
      kernels_[index].reset();
      std::erase(running_, index);
      for (const uint32_t dependent : dependents_[index]) {
        if (--unmet_[dependent] == 0) launch(dependent, startAfter(launches_[dependent].after));
      }
    }
  }

  /// A launch's elapsed cycles include the fixed cost of a launch, which thus lies between it and the next.
  Cycle startAfter(const std::vector<size_t>& earlier) const {
    Cycle start = end_ + gpu_.timing.dispatch.latency;
    for (const size_t index : earlier)
      start = std::max(start, static_cast<Cycle>(results_[index].startCycle + results_[index].elapsedCycles));
    return start;
  }

  Result resultOf(KernelRun& run) {
    KernelPart whole(run);
    forEachPart(run.index, [&](const KernelPart& part) { whole.add(part); });
    const Cycle end = std::max(distributor_.endOf(run.index), whole.lastWrite);
    const auto cycles = static_cast<double>(std::max<Cycle>(1, end - run.start));
    Result result = resultOfSpan(gpu_, run.needs.capacity, run.start, end);
    double loadStoreCycles = 0;
    for (const auto& group : groups_) {
      group->forEachSm([&](uint32_t number, Sm& sm) {
        result.sms[number] = sm.slots().takeResidency(run.index);
        loadStoreCycles += sm.loadStoreBusyCycles();
      });
    }
    tallyInstructions(whole, cycles, result);
    result.traffic = whole.traffic;
    const arch::Timing& timing = gpu_.timing;
    const double dramPeak = timing.memory.dramBytesPerCycle * timing.clocks.dramMhz / timing.clocks.smMhz;
    result.utilisation.dram =
        std::min(1.0, static_cast<double>(whole.traffic.dramReadBytes + whole.traffic.dramWriteBytes) /
                          dramPeak / cycles);
    result.utilisation.loadStore =
        loadStoreCycles / static_cast<double>(std::max<Cycle>(1, end)) / gpu_.chip.sms;
    memory_.addUtilisation(end, result.utilisation);
    for (const auto& group : groups_) {
      for (const GpcPorts& ports : group->gpcPorts())
        result.utilisation.l2 = std::clamp(ports.busyCycles() / static_cast<double>(std::max<Cycle>(1, end)),
                                           result.utilisation.l2, 1.0);
    }

    result.notes = std::move(run.code.notes);
    std::ranges::move(approximationsOf(whole, map_, result, cycles), std::back_inserter(result.notes));
    if (run.waitsLetGo != 0) {
      result.notes.push_back(
          fmt::format("{} waits were let go, as what they awaited could not come first in this replay; its "
                      "times are approximate.",
                      run.waitsLetGo));
    }
    return result;
  }

  void reportProgress() {
    if (!options_.progress) return;
    uint64_t executed = 0;
    for (const uint32_t index : running_) {
      forEachPart(index, [&](const KernelPart& part) {
        for (const Op& op : part.ops) executed += op.executed;
      });
    }
    options_.progress(executed - std::exchange(reported_, executed));
  }

  std::vector<Warp*> blockedWarps() {
    std::vector<Warp*> blocked;
    for (const auto& group : groups_) {
      group->forEachSm([&](uint32_t, Sm& sm) {
        for (Warp& warp : sm.warps()) {
          if (warp.blocked) blocked.push_back(&warp);
        }
      });
    }
    return blocked;
  }

  const arch::Gpu& gpu_;
  const std::vector<DeviceLaunch>& launches_;
  const Options& options_;
  MemoryMap map_;
  Cycle window_;
  SmGroup::Setup setup_;
  ThreadTeam team_;
  WorkDistributor distributor_;
  MemorySystem memory_;
  std::list<std::pair<std::shared_ptr<const traces::Program>, CodeOnChip>> programs_;
  std::vector<std::unique_ptr<KernelRun>> kernels_;  ///< By launch; null unless it is running.
  std::vector<std::unique_ptr<SmGroup>> groups_;     ///< By member of the team.
  EventLog log_;

  std::vector<Result> results_;
  std::vector<std::vector<uint32_t>> dependents_;
  std::vector<size_t> unmet_;  ///< By launch, the dependences that have not ended.
  std::vector<uint32_t> running_;

  Cycle begin_ = 0;
  Cycle end_ = 0;
  std::vector<BlockAssignment> assignments_;  ///< For the next window.
  std::span<const PortWork> portWork_;        ///< Likewise.
  std::vector<GlobalSignal> signals_;
  uint64_t reported_ = 0;  ///< Of the running kernels' instructions.
};

}  // namespace

std::vector<Result> replayTogether(const arch::Gpu& gpu, const std::vector<DeviceLaunch>& launches,
                                   const Options& options) {
  if (!options.observers.empty()) fail("each launch of a set has observers of its own");
  checkLaunches(gpu, launches);
  return Device(gpu, launches, options).run();
}

}  // namespace warpsim::sim
