#include <warpsim/sim/launch_state.hpp>

namespace warpsim::sim {

LaunchState::LaunchState(const arch::Gpu& gpuToUse, const traces::Trace& traceToRun, Chip& itsChip,
                         L2Contents& contents, bool useControlBits)
    : gpu(gpuToUse),
      trace(traceToRun),
      chip(itsChip),
      code(decode(*trace.program, gpu, useControlBits)),
      l2(gpu, contents),
      codeOnChip(gpu.timing.fetch, code, l2.roundTrip() + l2.dramLatency()),
      footprints(gpu.timing.lsu),
      profiles(code.ops.size()) {}

}  // namespace warpsim::sim
