#pragma once

#include <span>
#include <vector>

#include <warpsim/traces/chunk.hpp>

namespace warpsim::traces {

/// Appends `steps`, which hold no loop ends, with immediate repetitions folded into nested loops.
void foldLoops(std::span<const Step> steps, std::vector<Step>& folded);

}  // namespace warpsim::traces
