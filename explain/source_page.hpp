// What Nsight Compute's source page shows of a launch: its program, and how often each instruction ran.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <warpsim/explain/facts.hpp>
#include <warpsim/sim/result.hpp>
#include <warpsim/traces/program.hpp>

namespace warpsim::explain {

struct SourcePage {
  std::span<const validation::MeasuredInstruction> rows;
  std::shared_ptr<const traces::Program> program;
  /// Samples stand for stall cycles, each instruction's under its main reason.
  std::vector<sim::InstructionProfile> profiles;
  /// What decides its loop counts, and the branches that only some warps take.
  WorkDependsOn workDependsOn = WorkDependsOn::Nothing;
};

/// Throws an Error if a row is no SASS.
SourcePage readSourcePage(std::span<const validation::MeasuredInstruction> rows);

/// The row that a branch goes to, if it names one of this page.
std::optional<size_t> branchTarget(const SourcePage& page, size_t row);

}  // namespace warpsim::explain
