#include <utility>

#include <warpsim/report/kernel_json.hpp>
#include <warpsim/report/run_report.hpp>

namespace warpsim::report {
namespace {

Json totalsJson(const RunReport& report) {
  uint64_t launches = 0;
  for (const validation::InputLaunch& launch : report.input.launches) launches += launch.weight;
  Json totals = Json{}.set("launches", launches);
  if (const auto total = simulatedTotal(report.input, report.replayed))
    totals.set("simulated", figuresJson(*total));
  if (const auto total = measuredTotal(report.input)) totals.set("measured", figuresJson(*total));
  return totals;
}

Json programJson(const validation::ProgramReplay& program) {
  if (!program.failure.empty()) return Json{}.set("error", program.failure);
  const Json simulated = Json{}
                             .set("span_ns", program.spanNs())
                             .set("busy_ns", program.busyNs())
                             .set("kernel_ns", program.kernelNs());
  return Json{}.set("simulated", simulated).set("notes", Json::array().push(validation::kConcurrencyCaveat));
}

Json spanJson(const validation::LaunchSpan& span) {
  return Json{}.set("start_ns", span.startNs).set("duration_ns", span.durationNs);
}

}  // namespace

std::string runJson(const RunReport& report) {
  const arch::Gpu& gpu = report.scenario.gpu;
  Json kernels = Json::array();
  for (size_t i = 0; i < report.replayed.size(); ++i) {
    Json kernel = kernelJson(gpu, report.input.launches[i], report.replayed[i]);
    if (report.replayed[i].simulated) kernel.set("bound_by", report.bindings[i].id);
    if (!report.caveats[i].empty()) kernel.set("caveats", report.caveats[i]);
    if (report.readings[i]) setReadings(kernel, *report.readings[i]);
    if (report.program && report.program->failure.empty())
      kernel.set("in_program", Json{}.set("simulated", spanJson(report.program->launches[i])));
    kernels.push(std::move(kernel));
  }
  Json settings;
  for (const auto& [key, value] : report.settings) settings.set(key, value);
  const arch::Clocks& clocks = gpu.timing.clocks;
  Json document = jsonDocument();
  document.set("gpu", gpu.name)
      .set("sms", gpu.chip.sms)
      .set("clocks_mhz", Json{}.set("sm", clocks.smMhz).set("l2", clocks.l2Mhz).set("dram", clocks.dramMhz))
      .set("definition", gpu.counter.name)
      .set("set", std::move(settings));
  setReplayOptions(document, report.options);
  if (!report.notes.empty()) document.set("notes", report.notes);
  document.set("inputs", Json::array().push(inputJson(report.input))).set("kernels", std::move(kernels));
  if (report.program) document.set("program", programJson(*report.program));
  return (report.interrupted ? document.set("interrupted", true) : document.set("totals", totalsJson(report)))
      .text();
}

}  // namespace warpsim::report
