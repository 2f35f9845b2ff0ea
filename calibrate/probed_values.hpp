// Collects the value that the measurements give for each parameter, or the reason why they give none.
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

class ProbedValues {
 public:
  explicit ProbedValues(arch::Gpu known) : gpu_(std::move(known)) {}

  /// Each of these records what `measure` returns for the parameter `key`, with `how` as its note. If
  /// `measure` throws Unclear or its value is out of range, the reason is recorded in place of a value.
  void text(std::string key, std::string_view how, const std::function<std::string()>& measure);
  void count(std::string key, std::string_view how, const std::function<double()>& measure);
  void real(std::string key, std::string_view how, const std::function<double()>& measure);
  void list(std::string key, std::string_view how, const std::function<std::vector<double>()>& measure);

  const std::vector<ProbedValue>& all() const { return values_; }
  /// What was known beforehand, with the values found so far.
  const arch::Gpu& gpu() const { return gpu_; }

 private:
  arch::Gpu gpu_;
  std::vector<ProbedValue> values_;
};

}  // namespace warpsim::calibrate
