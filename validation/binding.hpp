// What binds a launch: the one rule behind `bound_by` in run, explain and sweep. It reads a single replay,
// and names what doubling would help most. docs/sweep.md has the ids, and how often doubling bears them out.
#pragma once

#include <optional>
#include <string>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/sim/result.hpp>

namespace warpsim::validation {

struct Binding {
  /// A unit: "dram", "l2", "load_store", "tensor", "arithmetic", "issue" or "launch_rate".
  /// A limit on the warps that hide latency: "warps_limit", "blocks_limit", "registers_limit",
  /// "shared_memory_limit", "barriers_limit", or where several bind together, "occupancy_limits".
  /// Else "turnover", "launch_overhead", "small_grid", "tail", "warp_imbalance" or "latency".
  std::string id;
  std::string text;  ///< Reads on from "bound by": "DRAM's bandwidth".
  /// For a unit, the share of the time in which it is busy, of that in which blocks run.
  std::optional<double> busyPct;

  /// Whether more resident warps would shorten the launch.
  bool isOccupancyLimit() const { return id.find("_limit") != std::string::npos; }
};

Binding bindingOf(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result);

}  // namespace warpsim::validation
