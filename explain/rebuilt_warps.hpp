// Makes up a trace whose warps would give the instruction counts on Nsight Compute's source page.
#pragma once

#include <optional>

#include <warpsim/explain/miniature.hpp>
#include <warpsim/explain/source_page.hpp>
#include <warpsim/traces/trace.hpp>

namespace warpsim::explain {

/// The trace has the miniature's shape. Counts do not say which warp ran a loop how often, so all get the
/// mean; long loops are cut short. Nothing if even that would take too long to replay.
std::optional<traces::Trace> rebuildWarps(const Facts& facts, const SourcePage& page, const Miniature& model);

}  // namespace warpsim::explain
