// What the calculator says of a kernel.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/base/shape.hpp>
#include <warpsim/cli/views/format/json.hpp>

namespace warpsim::cli {

struct AskedKernel {
  std::string name;
  Shape shape;
  bool hasGrid = false;
  std::vector<std::string> notes;
};

/// The limits, the waste, the smallest gains and the staircases.
std::string occupancyText(const arch::Gpu& gpu, const AskedKernel& kernel);
/// A line for each.
std::string occupancyTable(const arch::Gpu& gpu, std::span<const AskedKernel> kernels);
Json occupancyJson(const arch::Gpu& gpu, const AskedKernel& kernel);

}  // namespace warpsim::cli
