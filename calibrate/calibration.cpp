#include <warpsim/calibrate/calibration.hpp>

#include <algorithm>

#include <warpsim/arch/file_library.hpp>
#include <warpsim/base/yaml.hpp>
#include <warpsim/calibrate/analyses.hpp>

namespace warpsim::calibrate {
namespace {

constexpr size_t kColumns = 110;

std::string documentedGpu(const Measurement& device) {
  const std::optional<std::string> product = arch::findGpuName(device.text("name"));
  if (!product) return fmt::format("sm_{}", device["architecture"]);
  // A product that was itself calibrated keeps its documented figures in a file apart.
  const std::string specification = *product + "_spec";
  return arch::findShipped(arch::shippedGpuFiles(), specification) ? specification : *product;
}

/// Breaks a long list after its commas.
std::string folded(std::string line) {
  std::string text;
  while (line.size() > kColumns) {
    const size_t comma = line.rfind(", ", kColumns - 1);
    if (comma == std::string::npos) break;
    text += line.substr(0, comma + 1) + '\n';
    line.replace(0, comma + 1, "     ");
  }
  return text + line + '\n';
}

std::string measuredGroups(const std::vector<ProbedValue>& findings) {
  std::vector<std::pair<std::string_view, std::string>> groups;
  for (const ProbedValue& finding : findings) {
    if (finding.value.empty()) continue;
    auto group = std::ranges::find_if(groups, [&](const auto& known) { return known.first == finding.note; });
    if (group == groups.end()) group = groups.emplace(group, finding.note, "");
    group->second += folded(fmt::format("    {}: {}", finding.key, finding.value));
  }
  std::string text = groups.empty() ? "" : "measured:\n";
  for (const auto& [source, lines] : groups)
    text += fmt::format("  - source: {}\n{}", yamlScalar(std::string(source)), lines);
  return text;
}

}  // namespace

Calibration calibrationOf(const Measurements& measurements, const std::optional<std::string>& inherits) {
  const std::string base = inherits ? *inherits : documentedGpu(measurements.device());
  Calibration calibration{measurements.device().text("name"), base, ProbedValues(arch::loadGpu(base))};
  for (const auto analyse :
       {analyseDispatch, analyseSm, analyseDevice, analyseL1, analyseLatencies, analyseBandwidths})
    analyse(measurements, calibration.findings);
  arch::checkGpu(calibration.findings.gpu());
  return calibration;
}

std::string calibrationFileText(const Calibration& calibration) {
  const std::vector<ProbedValue>& findings = calibration.findings.all();
  const auto answered =
      std::ranges::count_if(findings, [](const ProbedValue& f) { return !f.value.empty(); });
  std::string text = fmt::format("# Written by warpsim calibrate.\ntitle: {}\ninherits: {}\n",
                                 yamlScalar(calibration.device), yamlScalar(calibration.inherits));
  text += fmt::format("checked: {} parameters measured by probes\n", answered);
  text += measuredGroups(findings);
  for (const ProbedValue& finding : findings)
    if (finding.value.empty())
      text += fmt::format("# {} is inherited, as there was no clear answer: {}\n", finding.key, finding.note);
  return text;
}

}  // namespace warpsim::calibrate
