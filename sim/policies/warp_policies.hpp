#pragma once

#include <warpsim/sim/replay.hpp>

namespace warpsim::sim {

/// The schedulers for a value of sm.policy.
SchedulerFactory schedulerFor(arch::Policy policy);

}  // namespace warpsim::sim
