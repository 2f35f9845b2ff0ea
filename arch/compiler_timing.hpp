// The pipes' timing as the compiler knew it, which its stall counts are built on.
#pragma once

#include <cstdint>
#include <optional>

#include <warpsim/arch/gpu.hpp>

namespace warpsim::arch {

/// Of the generation that code for `architecture` was compiled for. Unset if that generation is unknown, or
/// if its pipes are those of `gpu`.
std::optional<Timing> timingCompiledFor(uint32_t architecture, const Gpu& gpu);

}  // namespace warpsim::arch
