#pragma once

#include <span>

#include <warpsim/traces/capture/code/kernel_code.hpp>
#include <warpsim/traces/capture/walk/lane_queues.hpp>
#include <warpsim/traces/format/warp_recorder.hpp>

namespace warpsim::capture {

/// Turns the events of one execution into the operands that docs/formats.md lists for the instruction.
/// `rank` is that of the warp's block in its cluster.
void recordOperands(traces::WarpRecorder& recorder, uint32_t instruction, const Site& site,
                    std::span<const Part> parts, uint32_t rank);

}  // namespace warpsim::capture
