// Small kernels written in SASS, for tests of the model.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <warpsim/sim/replay.hpp>
#include <warpsim/traces/format/warp_recorder.hpp>

/// One instruction with its control bits.
struct Line {
  std::string sass;
  warpsim::traces::ControlBits control;
  warpsim::traces::SpinRole spin = warpsim::traces::SpinRole::None;
};

/// Records one warp.
class Script {
 public:
  Script(warpsim::traces::WarpRecorder& recorder, uint64_t itsBlock, uint32_t itsWarp)
      : block(itsBlock), warp(itsWarp), recorder_(recorder) {}

  Script& run(uint32_t instruction, uint32_t times = 1);
  // These give the latest instruction its operands. Lanes are 4 bytes wide.
  Script& global(uint64_t base, int64_t laneStride = 4, uint32_t mask = ~0U);
  Script& shared(uint64_t base, int64_t laneStride = 4, uint32_t mask = ~0U);
  Script& signalling(uint64_t mbarrier);
  Script& value(uint64_t number);

  const uint64_t block;
  const uint32_t warp;

 private:
  warpsim::traces::WarpRecorder& recorder_;
  uint32_t latest_ = 0;
};

warpsim::traces::Trace kernelOf(const warpsim::Shape& shape, const std::vector<Line>& lines,
                                const std::function<void(Script&)>& script);

/// The first launch of a kernel description.
warpsim::traces::Trace described(const std::string& yaml);

/// The same trace, as if its code had been compiled for Hopper.
warpsim::traces::Trace compiledForHopper(warpsim::traces::Trace trace);

/// `settings` are KEY=VALUE.
warpsim::arch::Gpu gpuWith(const std::vector<std::string>& settings = {}, const std::string& name = "h100");

/// Without the kernel's fixed overhead.
int64_t cyclesOf(const warpsim::arch::Gpu& gpu, const warpsim::traces::Trace& trace,
                 const warpsim::sim::Options& options = {});

uint64_t stallsOf(const warpsim::sim::Result& result, warpsim::sim::Stall reason);
