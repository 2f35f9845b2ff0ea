// The body of a kernel's file: blocks, their warps, and the warps' instruction lines.
#pragma once

#include <memory>

#include <warpsim/traces/accelsim/header.hpp>
#include <warpsim/traces/format/trace_writer.hpp>

namespace warpsim::traces::accelsim {

/// What only the body tells.
struct Body {
  std::shared_ptr<const Program> program;
  Dim3 cluster;
};

/// Adds every block of the grid to `writer`, in the file's order.
Body readBlocks(const Header& header, LineReader& lines, TraceWriter& writer);

}  // namespace warpsim::traces::accelsim
