#include "sim/kernel.hpp"

#include <warpsim/traces/description/description.hpp>
#include <warpsim/traces/format/trace_writer.hpp>
#include <warpsim/traces/sass/sass.hpp>

using namespace warpsim;
using traces::Operand;
using traces::Space;

Script& Script::run(uint32_t instruction, uint32_t times) {
  for (; times > 0; --times) recorder_.execute(latest_ = instruction, 1, ~0U);
  return *this;
}

Script& Script::global(uint64_t base, int64_t laneStride, uint32_t mask) {
  recorder_.stridedAccess(latest_, Operand::Address, Space::Global, mask, 4, base, laneStride);
  return *this;
}

Script& Script::shared(uint64_t base, int64_t laneStride, uint32_t mask) {
  recorder_.stridedAccess(latest_, Operand::Address, Space::Shared, mask, 4, base, laneStride);
  return *this;
}

Script& Script::signalling(uint64_t mbarrier) {
  recorder_.stridedAccess(latest_, Operand::Shared, Space::Shared, 1, 8, mbarrier, 0);
  return *this;
}

Script& Script::value(uint64_t number) {
  recorder_.value(latest_, number);
  return *this;
}

traces::Trace kernelOf(const Shape& shape, const std::vector<Line>& lines,
                       const std::function<void(Script&)>& script) {
  auto program = std::make_shared<traces::Program>();
  for (const Line& line : lines) {
    traces::Instruction instruction = traces::parseSass(line.sass);
    instruction.pc = static_cast<uint32_t>(16 * program->instructions.size());
    instruction.control = line.control;
    instruction.spin = line.spin;
    program->instructions.push_back(instruction);
  }
  traces::TraceWriter writer;
  std::vector<traces::WarpRecorder> warps(shape.warpsPerBlock());
  for (uint64_t block = 0; block < shape.grid.count(); ++block) {
    for (uint32_t warp = 0; warp < warps.size(); ++warp) {
      Script one(warps[warp], block, warp);
      script(one);
    }
    writer.addBlock(warps);
  }
  return writer.finish({.shape = shape}, program).open();
}

traces::Trace described(const std::string& yaml) {
  return traces::parseDescription(yaml, "kernel.yaml").launches.front().open();
}

traces::Trace compiledForHopper(traces::Trace trace) {
  auto program = std::make_shared<traces::Program>(*trace.program);
  program->architecture = 90;
  trace.program = program;
  return trace;
}

arch::Gpu gpuWith(const std::vector<std::string>& settings, const std::string& name) {
  arch::Gpu gpu = arch::loadGpu(name);
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    arch::setParameter(gpu, setting.substr(0, equals), setting.substr(equals + 1));
  }
  arch::checkGpu(gpu);
  return gpu;
}

int64_t cyclesOf(const arch::Gpu& gpu, const traces::Trace& trace, const sim::Options& options) {
  return static_cast<int64_t>(sim::replay(gpu, trace, options).elapsedCycles) -
         gpu.timing.dispatch.kernelOverhead;
}

uint64_t stallsOf(const sim::Result& result, sim::Stall reason) {
  return result.stalls[static_cast<size_t>(reason)];
}
