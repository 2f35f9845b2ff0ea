// The JSON that run, explain, validate and sweep share.
#pragma once

#include <warpsim/report/format/json.hpp>
#include <warpsim/validation/replayed.hpp>

namespace warpsim::report {

/// The value of "simulated" or "measured".
Json figuresJson(const validation::Figures& figures);

/// Sets "grid", "block", "registers" and the rest of a launch's shape.
void setShape(Json& kernel, const Shape& shape);

/// Sets "blocks_per_sm", "theoretical_occupancy_pct" and "limits", unless the launch is impossible.
void setCeiling(Json& kernel, const arch::Gpu& gpu, const Shape& shape);

/// An element of "kernels": name, launch, weight, hash, shape, ceiling, "simulated" or "error", "measured",
/// notes.
Json kernelJson(const arch::Gpu& gpu, const validation::InputLaunch& launch,
                const validation::ReplayedLaunch& replayed);

/// An element of "inputs": its path and hashes.
Json inputJson(const validation::Input& input);

/// The options that change results.
void setReplayOptions(Json& document, const validation::ReplayOptions& options);

}  // namespace warpsim::report
