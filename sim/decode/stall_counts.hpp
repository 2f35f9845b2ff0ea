// The hardware does not check the results of fixed-latency instructions: the compiler's stall counts keep
// each consumer far enough behind its producer. On a GPU with other latencies, it would choose other counts.
#pragma once

#include <warpsim/sim/decode/code.hpp>

namespace warpsim::sim {

/// Stretches or shrinks the stall counts by as much as this GPU's pipes differ from those that the program
/// was compiled for. The order of the instructions stays, and equal pipes change nothing.
void retimeStallCounts(const traces::Program& program, const arch::Gpu& gpu, Code& code);

}  // namespace warpsim::sim
