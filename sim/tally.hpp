#pragma once

#include <warpsim/sim/launch_state.hpp>

namespace warpsim::sim {

/// Adds to `result` what the instructions counted: their number, their stalls and the load on the schedulers
/// and pipes. `cycles` is the time in which blocks ran.
void tallyInstructions(LaunchState& launch, double cycles, Result& result);

}  // namespace warpsim::sim
