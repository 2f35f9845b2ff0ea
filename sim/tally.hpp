#pragma once

#include <warpsim/sim/kernel_run.hpp>

namespace warpsim::sim {

/// Sets the stalls, the instructions and the pipes' utilisation of a launch whose blocks ran for `cycles`.
/// `whole` has the counts of all threads, and gives up its profiles.
void tallyInstructions(KernelPart& whole, double cycles, Result& result);

}  // namespace warpsim::sim
