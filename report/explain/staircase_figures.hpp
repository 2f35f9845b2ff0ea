#pragma once

#include <string>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/shape.hpp>

namespace warpsim::report {

/// Theoretical occupancy over block size, registers and shared memory, as three htmlFigures.
std::string staircaseFigures(const arch::Gpu& gpu, const Shape& shape);

}  // namespace warpsim::report
