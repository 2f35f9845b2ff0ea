// One replay under several counter definitions, beside the true residency.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <warpsim/arch/counter_reading.hpp>
#include <warpsim/arch/gpu.hpp>
#include <warpsim/report/format/json.hpp>
#include <warpsim/sim/result.hpp>

namespace warpsim::report {

struct Readings {
  struct Row {
    std::string definition;
    double theoreticalPct = 0;  ///< As that profiler prints it.
    arch::CounterReading chip;
    std::vector<arch::CounterReading> sms;  ///< Empty unless asked for.
  };
  /// Mean warps on an SM, over the cycles in which it holds any.
  struct Warps {
    double resident = 0;
    double launching = 0;
    double active = 0;  ///< Running: neither launching nor exited.
    double eligible = 0;
    double issuing = 0;
    double draining = 0;
  };

  std::vector<Row> rows;           ///< The true residency, the GPU's own definition, then the others.
  std::vector<uint64_t> smBlocks;  ///< Blocks that each SM ran; empty unless asked for.
  Warps warps;
};

Readings readingsOf(const arch::Gpu& gpu, const Shape& shape, const sim::Result& result,
                    std::span<const arch::CounterDefinition> definitions, uint64_t seed, bool perSm);

/// The readings as tables, each indented by two spaces and after an empty line.
std::string readingsText(const Readings& readings);

/// Sets "definitions" and "warps_per_sm".
void setReadings(Json& kernel, const Readings& readings);

}  // namespace warpsim::report
