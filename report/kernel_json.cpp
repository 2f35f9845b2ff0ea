#include <warpsim/report/kernel_json.hpp>

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include <warpsim/arch/allocation.hpp>
#include <warpsim/base/hash.hpp>

namespace warpsim::report {
namespace {

using validation::FigureUnit;

Json dimensionsJson(const Dim3& size) { return std::vector{size.x, size.y, size.z}; }

}  // namespace

Json figuresJson(const validation::Figures& figures) {
  Json json;
  for (const validation::FigureName& name : validation::kFigureNames) {
    const std::optional<double>& value = figures.*name.member;
    if (!value) continue;
    const bool whole = name.unit == FigureUnit::Count || name.unit == FigureUnit::Bytes;
    json.set(name.key, whole ? Json(std::llround(*value)) : Json(*value));
  }
  std::optional<Json> stalls;
  for (size_t i = 0; i < figures.stallPct.size(); ++i) {
    if (figures.stallPct[i])
      (stalls ? *stalls : stalls.emplace()).set(sim::kStallNames[i], *figures.stallPct[i]);
  }
  json.set("stalls_pct", stalls);
  return json;
}

void setShape(Json& kernel, const Shape& shape) {
  kernel.set("grid", dimensionsJson(shape.grid)).set("block", dimensionsJson(shape.block));
  if (shape.cluster.count() > 1) kernel.set("cluster", dimensionsJson(shape.cluster));
  kernel.set("registers", shape.registers)
      .set("shared_bytes", shape.sharedBytes())
      .set("carveout_bytes", shape.carveout);
}

void setCeiling(Json& kernel, const arch::Gpu& gpu, const Shape& shape) {
  const arch::Occupancy occupancy = arch::calculateOccupancy(gpu, shape);
  if (!occupancy.refusal.empty()) return;
  Json limits;
  for (size_t i = 0; i < occupancy.limits.size(); ++i) limits.set(arch::kLimitNames[i], occupancy.limits[i]);
  Json binding = Json::array();
  for (const arch::Limit limit : occupancy.binding)
    binding.push(arch::kLimitNames[static_cast<size_t>(limit)]);
  kernel.set("blocks_per_sm", occupancy.capacity.blocksPerSm)
      .set("theoretical_occupancy_pct", occupancy.theoreticalPct)
      .set("limits", std::move(limits))
      .set("limited_by", std::move(binding));
}

Json kernelJson(const arch::Gpu& gpu, const validation::InputLaunch& launch,
                const validation::ReplayedLaunch& replayed) {
  Json kernel;
  kernel.set("name", launch.info.name)
      .set("launch", launch.index)
      .set("weight", launch.weight)
      .set("hash", hashText(launch.hash));
  setShape(kernel, replayed.shape);
  if (replayed.simulated) {
    setCeiling(kernel, gpu, replayed.shape);
    kernel.set("simulated", figuresJson(*replayed.simulated));
  } else {
    kernel.set("error", replayed.failure);
  }
  if (launch.measured) kernel.set("measured", figuresJson(validation::measuredFigures(*launch.measured)));
  if (!replayed.notes.empty()) kernel.set("approximate", true).set("notes", replayed.notes);
  return kernel;
}

void setReplayOptions(Json& document, const validation::ReplayOptions& options) {
  constexpr std::array kL2Names = {"cold", "warm", "carried"};
  document.set("l2", kL2Names[static_cast<size_t>(options.l2)])
      .set("control_bits", options.useControlBits)
      .set("seed", options.seed);
}

Json inputJson(const validation::Input& input) {
  Json json;
  json.set("path", input.path.string()).set("hash", hashText(input.hash));
  if (!input.countersSource.empty())
    json.set("counters", input.countersSource).set("counters_hash", hashText(input.countersHash));
  if (!input.notes.empty()) json.set("notes", input.notes);
  return json;
}

}  // namespace warpsim::report
