// Finds the loops whose length depends on timing, which a trace must not hold.
#pragma once

#include <warpsim/traces/capture/code/kernel_code.hpp>

namespace warpsim::capture {

/// Marks retried mbarrier waits, polling loads and the stores that may feed them. Loops that cannot be
/// folded to one iteration become approximations.
void markWaitLoops(traces::Program& program, KernelCode& code);

}  // namespace warpsim::capture
