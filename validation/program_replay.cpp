#include <warpsim/validation/program_replay.hpp>

#include <algorithm>

#include <warpsim/base/error.hpp>
#include <warpsim/base/parallel.hpp>
#include <warpsim/sim/device.hpp>

namespace warpsim::validation {
namespace {

std::vector<uint32_t> smsOf(const traces::OrderedLaunch& launch, const arch::Gpu& gpu) {
  std::vector<bool> allowed(gpu.chip.sms);
  for (const auto& [first, last] : launch.sms) {
    if (last >= gpu.chip.sms)
      fail("{}: there is no SM {}; those of {} are 0 to {}", launch.smsPlace, last, gpu.name,
           gpu.chip.sms - 1);
    std::fill(allowed.begin() + first, allowed.begin() + last + 1, true);
  }
  std::vector<uint32_t> sms;
  for (uint32_t sm = 0; sm < allowed.size(); ++sm) {
    if (allowed[sm]) sms.push_back(sm);
  }
  return sms;
}

/// One result for each entry of input.order.
std::vector<sim::Result> replayInOrder(const Input& input, const Scenario& scenario,
                                       const ReplayOptions& options) {
  const arch::Gpu& gpu = scenario.gpu;
  const bool twice = options.l2 == L2Start::Warm;
  std::vector<sim::DeviceLaunch> launches;
  double instructions = 0, done = 0;
  for (const traces::OrderedLaunch& entry : input.order) {
    traces::Trace trace = input.launches.at(entry.launch).open();
    trace.shape = scenario.launch.applyTo(trace.shape);
    instructions += static_cast<double>(trace.warpInstructions) * (twice ? 2 : 1);
    launches.push_back({.trace = std::move(trace),
                        .after = entry.after,
                        .priority = entry.priority,
                        .sms = smsOf(entry, gpu)});
  }
  sim::Options replay{.scheduler = options.scheduler, .useControlBits = options.useControlBits};
  replay.jobs = options.jobs > 0 ? options.jobs : availableCores();
  if (options.progress)
    replay.progress = [&](uint64_t more) {
      options.progress((done += static_cast<double>(more)) / instructions);
    };
  if (twice) {
    replay.l2 = sim::makeL2Contents(gpu);
    sim::replayTogether(gpu, launches, replay);
  }
  return sim::replayTogether(gpu, launches, replay);
}

}  // namespace

double ProgramReplay::spanNs() const {
  double end = 0;
  for (const LaunchSpan& launch : launches) end = std::max(end, launch.startNs + launch.durationNs);
  return end;
}

double ProgramReplay::busyNs() const {
  std::vector<LaunchSpan> byStart = launches;
  std::ranges::sort(byStart, {}, &LaunchSpan::startNs);
  double busy = 0, counted = 0;  // All time before `counted` is in `busy`, or was idle.
  for (const LaunchSpan& launch : byStart) {
    const double end = std::max(counted, launch.startNs + launch.durationNs);
    busy += end - std::max(counted, launch.startNs);
    counted = end;
  }
  return busy;
}

double ProgramReplay::kernelNs() const {
  double sum = 0;
  for (const LaunchSpan& launch : launches) sum += launch.durationNs;
  return sum;
}

ProgramReplay replayProgram(const Input& input, const Scenario& scenario, const ReplayOptions& options) try {
  const std::vector<sim::Result> results = replayInOrder(input, scenario, options);
  ProgramReplay program{std::vector<LaunchSpan>(results.size())};
  const double nsPerCycle = 1000 / scenario.gpu.timing.clocks.smMhz;
  for (size_t i = 0; i < results.size(); ++i)
    program.launches[input.order[i].launch] = {static_cast<double>(results[i].startCycle) * nsPerCycle,
                                               results[i].durationNs};
  return program;
} catch (const Error& error) {
  return {.failure = error.what()};
}

}  // namespace warpsim::validation
