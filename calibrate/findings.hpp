// What the measurements say about each parameter.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/calibrate/measurements.hpp>

namespace warpsim::calibrate {

struct ProbedValue {
  std::string key;
  std::string value;  ///< As a GPU file has it. Empty if the probe gave no clear answer.
  std::string note;   ///< How it was measured, or why there is no answer.
};

class Findings {
 public:
  explicit Findings(arch::Gpu known) : gpu_(std::move(known)) {}

  /// `measure` may throw Unclear, which becomes the note of a finding without a value.
  /// So does a value outside the parameter's range.
  void text(std::string key, std::string_view how, const std::function<std::string()>& measure);
  void count(std::string key, std::string_view how, const std::function<double()>& measure);
  void real(std::string key, std::string_view how, const std::function<double()>& measure);
  void list(std::string key, std::string_view how, const std::function<std::vector<double>()>& measure);

  const std::vector<ProbedValue>& all() const { return findings_; }
  /// What was known beforehand, with the values found so far.
  const arch::Gpu& gpu() const { return gpu_; }

 private:
  arch::Gpu gpu_;
  std::vector<ProbedValue> findings_;
};

}  // namespace warpsim::calibrate
