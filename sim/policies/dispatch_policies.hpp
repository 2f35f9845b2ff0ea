#pragma once

#include <memory>

#include <warpsim/sim/dispatch/dispatch_policy.hpp>

namespace warpsim::sim {

/// The first waiting kernel's block goes to the SM with the most room. A later kernel gets only what is left
/// over: the SMs that no kernel before it may use, until those have started all their blocks.
std::unique_ptr<DispatchPolicy> makeLeftoverPolicy(const arch::Gpu& gpu);

}  // namespace warpsim::sim
