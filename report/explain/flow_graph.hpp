#pragma once

#include <span>

#include <warpsim/report/format/dot.hpp>
#include <warpsim/sim/result.hpp>
#include <warpsim/traces/program.hpp>

namespace warpsim::report {

/// The basic blocks that ran, the redder the more warp-cycles they took. In a large program, runs of light
/// blocks are drawn as one. In a sampled profile "wait" also stands for no reason at all, and is left out.
void addFlowGraph(DotGraph& graph, const traces::Program& program,
                  std::span<const sim::InstructionProfile> profile, bool isSampled);

}  // namespace warpsim::report
