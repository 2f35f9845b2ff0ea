#include <warpsim/report/capture_report.hpp>

#include <fmt/format.h>

#include <warpsim/report/format/table.hpp>
#include <warpsim/report/format/text.hpp>

namespace warpsim::report {
namespace {

std::string sizeText(const Dim3& size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }
Json sizeJson(const Dim3& size) { return std::vector{size.x, size.y, size.z}; }

Json launchJson(const capture::TracedLaunch& launch) {
  Json json = Json{}
                  .set("name", launch.info.name)
                  .set("launch", launch.number)
                  .set("weight", launch.weight)
                  .set("grid", sizeJson(launch.info.shape.grid))
                  .set("block", sizeJson(launch.info.shape.block));
  if (!launch.error.empty()) return json.set("error", launch.error);
  return json.set("warp_instructions", launch.warpInstructions)
      .set("approximations", launch.info.approximations);
}

}  // namespace

std::string kernelListText(const capture::CaptureSummary& summary) {
  Table table{{"launches", "grid", "block", "<kernel"}};
  for (const capture::SeenKernel& kernel : summary.selected) {
    table.add({grouped(static_cast<double>(kernel.launches)), sizeText(kernel.grid), sizeText(kernel.block),
               shortName(kernel.name, 120)});
  }
  return table.text();
}

std::string captureTotalsText(const capture::CaptureSummary& summary) {
  uint64_t traced = 0, kept = 0, approximate = 0, instructions = 0, selected = 0;
  for (const capture::TracedLaunch& launch : summary.launches) {
    if (!launch.error.empty()) continue;
    ++kept;
    traced += launch.weight;
    approximate += launch.info.approximations.empty() ? 0 : launch.weight;
    instructions += launch.warpInstructions * launch.weight;
  }
  for (const capture::SeenKernel& kernel : summary.selected) selected += kernel.launches;
  std::string text = fmt::format("traced {}", grouped(static_cast<double>(traced)));
  if (selected != traced) text += fmt::format(" of {}", grouped(static_cast<double>(selected)));
  text += fmt::format(" {} with {}", selected == 1 ? "launch" : "launches",
                      counted(instructions, "warp instruction"));
  if (approximate != 0) text += fmt::format(" ({} approximate)", approximate);
  if (kept != traced)
    text += fmt::format(", and kept {} whose work differs", grouped(static_cast<double>(kept)));
  return text;
}

Json captureJson(const capture::CaptureSummary& summary) {
  Json selected = Json::array(), kernels = Json::array();
  for (const capture::SeenKernel& kernel : summary.selected) {
    selected.push(Json{}
                      .set("name", kernel.name)
                      .set("grid", sizeJson(kernel.grid))
                      .set("block", sizeJson(kernel.block))
                      .set("launches", kernel.launches));
  }
  for (const capture::TracedLaunch& launch : summary.launches) kernels.push(launchJson(launch));
  return jsonDocument().set("selected", std::move(selected)).set("kernels", std::move(kernels));
}

}  // namespace warpsim::report
