// A launch's shape and figures, in words.
#pragma once

#include <optional>
#include <string>

#include <warpsim/base/shape.hpp>
#include <warpsim/validation/figures.hpp>

namespace warpsim::report {

/// "4,096 blocks of 256 threads, 32 registers, 16.0 KiB shared"
std::string shapeText(const Shape& shape);

/// Empty for an unset value.
std::string figureText(const std::optional<double>& value, validation::FigureUnit unit);

}  // namespace warpsim::report
