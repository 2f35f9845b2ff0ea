#pragma once

#include <warpsim/sim/decode/code.hpp>

namespace warpsim::sim {

/// Sets how many registers each instruction reads from each bank, with and without the reuse cache.
void addRegisterReads(const traces::Program& program, uint32_t banks, Code& code);

}  // namespace warpsim::sim
