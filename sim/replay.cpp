#include <warpsim/sim/replay.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include <warpsim/base/error.hpp>
#include <warpsim/sim/policies.hpp>
#include <warpsim/sim/scheduler.hpp>
#include <warpsim/sim/tally.hpp>

namespace warpsim::sim {
namespace {

using traces::Work;

bool needsCluster(const Op& op) {
  constexpr std::array kWorks = {Work::ClusterArrive, Work::ClusterWait, Work::BarrierSignal,
                                 Work::BarrierAwait,  Work::BulkLoad,    Work::SetRegisters};
  return std::ranges::count(kWorks, op.work) != 0;
}

/// Runs a trace's warps on the SMs.
class TraceExecution final : public Execution {
 public:
  TraceExecution(LaunchState& launch, const Options& options)
      : launch_(launch),
        options_(options),
        makeScheduler_(options.scheduler ? options.scheduler : schedulerFor(launch.gpu.timing.issue.policy)),
        usesClusters_(launch.trace.shape.cluster.count() > 1 ||
                      std::ranges::any_of(launch.code.ops, needsCluster)),
        gpcOfSm_(launch.gpu.chip.gpcOfEachSm()),
        sms_(launch.gpu.chip.sms),
        nextIssues_(sms_.size(), kNever) {}

  void start(const Placement& placement) override {
    const Shape& shape = launch_.trace.shape;
    if (!chunk_ || placement.block == chunk_->firstBlock + chunk_->blocks) readNextChunk();
    if (usesClusters_ && placement.block % shape.cluster.count() == 0) {
      cluster_ = std::make_shared<Cluster>();
      cluster_->liveWarps = static_cast<uint32_t>(shape.cluster.count()) * shape.warpsPerBlock();
    }
    Running& running = sms_[placement.sm];
    if (!running.sm) {
      running = {
          std::make_unique<Sm>(launch_, placement.sm, gpcOfSm_[placement.sm], nextIssues_[placement.sm]),
          makeScheduler_(launch_.gpu)};
    }
    running.sm->start(placement, chunk_, cluster_);
  }

  void advance(Cycle begin, Cycle end) override {
    launch_.floor = begin;
    launch_.l2.beginWindow(begin);
    // Whoever goes first finds the shortest queues, so the direction alternates.
    const bool backwards = ++windows_ % 2 == 0;
    for (size_t turn = 0; turn < sms_.size(); ++turn) {
      const size_t sm = backwards ? sms_.size() - 1 - turn : turn;
      if (nextIssues_[sm] >= end) continue;
      launch_.l2.beginTurn(turn, sms_.size(), end);
      sms_[sm].scheduler->advance(*sms_[sm].sm, begin, end);
    }
    constexpr uint64_t kWindowsPerReport = 256;
    if (windows_ % kWindowsPerReport == 0) reportProgress();
  }

  Cycle nextIssue() const override { return std::ranges::min(nextIssues_); }

  /// Clusters that are stuck go on together: one at a time, they would take as many times as long.
  void unblock(Cycle cycle) override {
    const std::vector<Warp*> blocked = blockedWarps();
    const uint64_t before = waitsLetGo_;
    const Cluster* freed = nullptr;
    for (Warp* warp : blocked) {
      Cluster* cluster = warp->block->cluster.get();
      if (cluster == nullptr || cluster == freed || !cluster->signals.letGo(*warp, cycle)) continue;
      freed = cluster;
      ++waitsLetGo_;
    }
    if (waitsLetGo_ != before) return;
    if (std::ranges::none_of(blocked, [&](Warp* warp) { return launch_.globalSignals.letGo(*warp, cycle); }))
      fail("the replay cannot advance at cycle {}:{}", cycle, describe(blocked));
    ++waitsLetGo_;
  }

  void finish(Result& result) {
    // The kernel is over only when L2 has done the atomic operations that its warps left behind.
    extendTo(launch_.l2.lastTaken(), launch_.gpu, result);
    const auto cycles = static_cast<double>(
        std::max<uint64_t>(1, result.elapsedCycles - launch_.gpu.timing.dispatch.kernelOverhead));
    reportProgress();
    tallyInstructions(launch_, cycles, result);
    result.traffic = launch_.traffic;
    launch_.l2.report(cycles, result);
    for (const Running& running : sms_) {
      if (running.sm)
        result.utilisation.loadStore +=
            running.sm->loadStoreBusyCycles() / cycles / static_cast<double>(sms_.size());
    }
    if (options_.profileInstructions) result.instructions = std::move(launch_.profiles);
    result.notes = std::move(launch_.code.notes);
    std::ranges::move(approximationsOf(launch_, result, cycles), std::back_inserter(result.notes));
    if (waitsLetGo_ != 0) {
      result.notes.push_back(
          fmt::format("{} waits were let go, as what they awaited could not come first in this replay; its "
                      "times are approximate.",
                      waitsLetGo_));
    }
  }

 private:
  struct Running {
    std::unique_ptr<Sm> sm;
    std::unique_ptr<Scheduler> scheduler;
  };

  void readNextChunk() {
    const Shape& shape = launch_.trace.shape;
    if (nextChunk_ < launch_.trace.chunkCount) {
      chunk_ = launch_.trace.readChunk(nextChunk_++);
      if (chunk_->warps.size() == uint64_t{chunk_->blocks} * shape.warpsPerBlock()) return;
    }
    fail("the trace does not hold {} blocks of {} warps", shape.grid.count(), shape.warpsPerBlock());
  }

  void reportProgress() {
    if (!options_.progress) return;
    uint64_t executed = 0;
    for (const Op& op : launch_.code.ops) executed += op.executed;
    options_.progress(executed - std::exchange(reported_, executed));
  }

  /// Oldest block first.
  std::vector<Warp*> blockedWarps() const {
    std::vector<Warp*> blocked;
    for (const Running& running : sms_) {
      if (!running.sm) continue;
      for (Warp& warp : running.sm->warps()) {
        if (warp.blocked) blocked.push_back(&warp);
      }
    }
    std::ranges::sort(blocked, {},
                      [](const Warp* warp) { return std::pair(warp->block->number, warp->index); });
    return blocked;
  }

  std::string describe(const std::vector<Warp*>& blocked) const {
    constexpr size_t kMostListed = 8;
    std::string text;
    for (const Warp* warp : std::span(blocked).first(std::min(blocked.size(), kMostListed))) {
      const traces::Instruction& instruction = launch_.trace.program->instructions[warp->blockedAt->index];
      text += fmt::format("\n  block {}, warp {} waits for other warps at 0x{:x}: {} {}", warp->block->number,
                          warp->index, instruction.pc, instruction.opcode, instruction.operands);
    }
    if (blocked.size() > kMostListed) text += fmt::format("\n  and {} more", blocked.size() - kMostListed);
    return text;
  }

  LaunchState& launch_;
  const Options& options_;
  SchedulerFactory makeScheduler_;
  bool usesClusters_;
  std::vector<uint32_t> gpcOfSm_;
  std::vector<Running> sms_;  ///< Each is made when it gets its first block.
  std::vector<Cycle> nextIssues_;

  std::shared_ptr<const traces::Chunk> chunk_;
  std::shared_ptr<Cluster> cluster_;
  size_t nextChunk_ = 0;
  uint64_t windows_ = 0;
  uint64_t reported_ = 0;
  uint64_t waitsLetGo_ = 0;
};

}  // namespace

std::shared_ptr<L2Contents> makeL2Contents(const arch::Gpu& gpu) {
  return std::make_shared<L2Contents>(gpu.timing.memory);
}

Result replay(const arch::Gpu& gpu, const traces::Trace& trace, const Options& options) {
  Chip chip(gpu, trace.shape, options.observers);
  const std::shared_ptr<L2Contents> contents = options.l2 ? options.l2 : makeL2Contents(gpu);
  LaunchState launch(gpu, trace, chip, *contents, options.useControlBits);
  TraceExecution execution(launch, options);
  Result result = chip.run(execution);
  execution.finish(result);
  contents->lines.restartClock(static_cast<Cycle>(result.elapsedCycles));
  return result;
}

}  // namespace warpsim::sim
