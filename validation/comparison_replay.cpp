// The second step of a comparison: each launch's replay and its baselines.
#include <algorithm>
#include <atomic>
#include <numeric>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/base/error.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/traces/sass/opcodes.hpp>
#include <warpsim/validation/comparison.hpp>

namespace warpsim::validation {
namespace {

constexpr double kMemoryBoundShare = 0.5;

bool usesWgmma(const traces::Launch& launch) {
  try {
    return std::ranges::any_of(
        launch.open().program->instructions, [](const traces::Instruction& instruction) {
          return traces::describeOpcode(instruction.opcode).work == traces::Work::GroupMma;
        });
  } catch (const Error&) {
    return false;  // Its replay fails too, and says why.
  }
}

void setBaselines(ComparedLaunch& launch, const arch::Gpu& gpu) {
  const arch::Occupancy occupancy = arch::calculateOccupancy(gpu, launch.replayed.shape);
  if (!occupancy.refusal.empty()) return;
  launch.theoreticalPct = occupancy.theoreticalPct;
  launch.waveModelPct = waveModelPct(gpu, launch.replayed.shape, occupancy.capacity.blocksPerSm);
}

ReplayedLaunch replayOne(const InputLaunch& launch, const Scenario& scenario, ReplayOptions options) {
  options.jobs = 1;
  options.progress = nullptr;
  options.finished = nullptr;
  return replayAll(Input{.launches = {launch}}, scenario, options).front();
}

void replayLaunch(const ComparedCapture& capture, ComparedLaunch& launch, ReplayOptions options) {
  const InputLaunch& input = capture.input.launches[launch.position];
  launch.wgmma = usesWgmma(input);
  launch.replayed = replayOne(input, capture.scenario, options);
  setBaselines(launch, capture.scenario.gpu);
  if (!launch.origin) return;
  options.inspect = [&](size_t, const traces::Trace&, const sim::Result& result) {
    launch.origin->memoryBound = result.utilisation.dram >= kMemoryBoundShare;
  };
  launch.origin->simulated = replayOne(input, *capture.origin, options).simulated;
}

/// A guess at its replay's cost.
double workOf(const ComparedLaunch& launch) {
  return 1 + (launch.measured ? launch.measured->warpInstructions.value_or(0) : 0);
}

/// So that no core is left alone with a long replay at the end.
std::vector<size_t> largestFirst(const std::vector<ComparedLaunch>& launches) {
  std::vector<size_t> order(launches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](size_t index) { return workOf(launches[index]); });
  return order;
}

}  // namespace

void replayComparison(Comparison& comparison, const ReplayOptions& options) {
  const std::vector<size_t> order = largestFirst(comparison.launches);
  double work = 0;
  for (const ComparedLaunch& launch : comparison.launches) work += workOf(launch);
  std::atomic<double> done = 0;
  parallelFor(order.size(), options.jobs, [&](size_t turn) {
    ComparedLaunch& launch = comparison.launches[order[turn]];
    replayLaunch(comparison.captures[launch.capture], launch, options);
    if (options.finished) options.finished(order[turn], launch.replayed);
    if (options.progress) options.progress(done += workOf(launch) / work);
  });
}

double waveModelPct(const arch::Gpu& gpu, const Shape& shape, uint32_t blocksPerSm) {
  const uint64_t blocks = shape.grid.count();
  const uint64_t busySms = std::min<uint64_t>(blocks, gpu.chip.sms);
  const uint64_t waves = divideUp(blocks, uint64_t{blocksPerSm} * gpu.chip.sms);
  return 100.0 * double(blocks) / double(busySms * waves) * shape.warpsPerBlock() / gpu.sm.maxWarps;
}

}  // namespace warpsim::validation
