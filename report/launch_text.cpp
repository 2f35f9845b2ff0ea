#include <warpsim/report/launch_text.hpp>

#include <fmt/format.h>

#include <warpsim/report/format/text.hpp>

namespace warpsim::report {

using validation::FigureUnit;

std::string shapeText(const Shape& shape) {
  std::string text =
      fmt::format("{} of {}", counted(shape.grid.count(), "block"), counted(shape.block.count(), "thread"));
  if (shape.registers > 0) text += ", " + counted(shape.registers, "register");
  if (shape.sharedBytes() > 0)
    text += fmt::format(", {} shared", bytesText(static_cast<double>(shape.sharedBytes())));
  if (shape.cluster.count() > 1) text += fmt::format(", clusters of {}", shape.cluster.count());
  return text;
}

std::string figureText(const std::optional<double>& value, FigureUnit unit) {
  if (!value) return "";
  if (unit == FigureUnit::Percent) return percentText(*value);
  if (unit == FigureUnit::Bytes) return bytesText(*value);
  if (unit == FigureUnit::Nanoseconds) return durationText(*value);
  return unit == FigureUnit::Count ? grouped(*value) : fmt::format("{:.2f}", *value);
}

}  // namespace warpsim::report
