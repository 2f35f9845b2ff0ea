#include <warpsim/report/scorecard/scorecard.hpp>

#include <utility>

#include <warpsim/report/kernel_json.hpp>

namespace warpsim::report {
namespace {

using namespace validation;

/// Sets NAME_mae_points or NAME_mape_pct, and the percentile, worst case and bias beside it.
void setSpread(Json& json, const std::string& name, const std::string& unit,
               const std::optional<Spread>& spread) {
  if (!spread) return;
  json.set(name + (unit == "points" ? "_mae_" : "_mape_") + unit, spread->mean)
      .set(name + "_p90_" + unit, spread->percentile90)
      .set(name + "_worst_" + unit, spread->worst)
      .set(name + "_bias_" + unit, spread->bias);
}

Json withAccuracy(Json json, const Accuracy& accuracy) {
  setSpread(json, "occupancy", "points", accuracy.occupancyPoints);
  setSpread(json, "active_cycles", "pct", accuracy.activeCyclesPct);
  setSpread(json, "elapsed_cycles", "pct", accuracy.elapsedCyclesPct);
  setSpread(json, "warp_instructions", "pct", accuracy.instructionsPct);
  return json;
}

Json scoreJson(Json json, const Score& score) {
  json.set("launches", score.launches)
      .set("kernels", score.kernels)
      .set("failures", score.failures)
      .set("unmeasured", score.unmeasured);
  json = withAccuracy(std::move(json), score.simulator);
  Json baselines = Json{}
                       .set("theoretical", withAccuracy({}, score.theoretical))
                       .set("wave_model", withAccuracy({}, score.waveModel));
  if (score.copied.occupancyPoints) {
    Json copied = withAccuracy({}, score.copied);
    setSpread(copied, "change", "points", score.copiedChangePoints);
    baselines.set("copied", std::move(copied));
    setSpread(json.set("memory_bound_launches", score.memoryBound), "change", "points", score.changePoints);
  }
  return json.set("baselines", std::move(baselines));
}

Json launchJson(const Comparison& comparison, const ComparedLaunch& launch) {
  const ComparedCapture& capture = comparison.captures[launch.capture];
  const Errors errors = errorsOf(launch);
  Json json = kernelJson(capture.scenario.gpu, comparison.inputOf(launch), launch.replayed);
  json.set("capture", capture.name)
      .set("function", launch.function)
      .set("part", partName(launch.part))
      .set("library", launch.library)
      .set("wgmma", launch.wgmma)
      .set("wave_model_occupancy_pct", launch.waveModelPct);
  if (!launch.measured) return json;
  json.set("measured", figuresJson(*launch.measured))
      .set("errors", Json{}
                         .set("occupancy_points", errors.occupancyPoints)
                         .set("active_cycles_pct", errors.activeCyclesPct)
                         .set("elapsed_cycles_pct", errors.elapsedCyclesPct)
                         .set("warp_instructions_pct", errors.instructionsPct));
  if (!launch.origin) return json;
  const Change change = changeOf(launch);
  return json.set("change", Json{}
                                .set("memory_bound", launch.origin->memoryBound)
                                .set("simulated_pct", change.simulatedPct)
                                .set("measured_pct", change.measuredPct));
}

Json summaryJson(const Scorecard& card) {
  Json groups = Json::array();
  for (const Score& group : card.groups) groups.push(scoreJson(Json{}.set("name", group.name), group));
  Json intermediate;
  for (const IntermediateError& error : card.intermediate) {
    intermediate.set(error.key, Json{}
                                    .set("launches", error.launches)
                                    .set("unit", error.inPoints ? "points" : "pct")
                                    .set("mean", error.mean)
                                    .set("bias", error.bias));
  }
  return scoreJson({}, card.all)
      .set("groups", std::move(groups))
      .set("intermediate", std::move(intermediate))
      .set("worst", card.worst);
}

}  // namespace

Json comparisonJson(const Comparison& comparison) {
  Json inputs = Json::array();
  Json kernels = Json::array();
  for (const ComparedCapture& capture : comparison.captures) inputs.push(inputJson(capture.input));
  for (const ComparedLaunch& launch : comparison.launches) kernels.push(launchJson(comparison, launch));
  return jsonDocument()
      .set("gpu", comparison.captures.front().scenario.gpu.name)
      .set("inputs", std::move(inputs))
      .set("kernels", std::move(kernels));
}

Json scorecardJson(const Comparison& comparison, const Scorecard& card) {
  return std::move(comparisonJson(comparison).set("summary", summaryJson(card)));
}

}  // namespace warpsim::report
