#pragma once

#include <warpsim/sim/decode/code.hpp>

namespace warpsim::sim {

/// Sets the stall count and the marks of each decoded instruction: from the control bits where the program
/// has them and they are wanted, or else from the registers.
void addDependences(const traces::Program& program, const arch::Gpu& gpu, bool useControlBits, Code& code);

}  // namespace warpsim::sim
