#include <warpsim/sim/decode/pipes.hpp>

#include <algorithm>

#include <warpsim/sim/decode/tensor_core.hpp>

namespace warpsim::sim {
namespace {

using arch::Pipe;
using traces::hasModifier;
using traces::Work;

std::optional<Pipe> pipeOf(Work work, std::string_view opcode) {
  switch (work) {
    case Work::Fp32:
      return Pipe::Fp32;
    case Work::Fp16:
      return hasModifier(opcode, "MMA") ? Pipe::Tensor : Pipe::Fp16;
    case Work::Fp64:
      return Pipe::Fp64;
    case Work::Integer:
    case Work::Unknown:
      return Pipe::Integer;
    case Work::IntegerMultiply:
      return Pipe::IntegerMultiply;
    case Work::Special:
      return Pipe::Special;
    case Work::Conversion:
      return Pipe::Conversion;
    case Work::Uniform:
      return Pipe::Uniform;
    case Work::Tensor:
      return Pipe::Tensor;
    case Work::Branch:
      return Pipe::Branch;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<PipeUse> pipeUseOf(Work work, std::string_view opcode, const arch::Timing& timing) {
  const std::optional<Pipe> pipe = pipeOf(work, opcode);
  if (!pipe) return std::nullopt;
  const arch::Pipes& pipes = timing.pipes;
  const auto [interval, latency] = work == Work::Tensor ? mmaTiming(matrixProductOf(opcode), timing)
                                                        : pipes[work == Work::Fp16 ? Pipe::Fp16 : *pipe];
  // Conversions and transcendental functions share one unit.
  PipeUse use{static_cast<Unit>(pipe == Pipe::Conversion ? Pipe::Special : *pipe),
              static_cast<uint16_t>(interval), static_cast<uint16_t>(latency)};
  if (pipe == Pipe::IntegerMultiply && (hasModifier(opcode, "WIDE") || hasModifier(opcode, "HI"))) {
    // Its second turn through the pipe stops the scheduler.
    use.freeze = static_cast<uint8_t>(std::min(interval, 255U));
    use.interval += use.freeze;
    use.latency += use.freeze;
  }
  if (pipe == Pipe::Fp32 && pipes.fp32SharesMultiplier) {
    use.sharesMultiplier = interval < pipes[Pipe::IntegerMultiply].interval;
    if (!use.sharesMultiplier) use.unit = static_cast<Unit>(Pipe::IntegerMultiply);
  }
  if (opcode.starts_with("ULDC")) {
    use.unit = kNoUnit;
    use.interval = 1;
  }
  return use;
}

}  // namespace warpsim::sim
