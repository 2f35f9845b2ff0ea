// A sweep before it runs: the inputs, and what each point does to their GPU and launches.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <warpsim/validation/input.hpp>
#include <warpsim/validation/replayed.hpp>
#include <warpsim/validation/sweep/axes.hpp>

namespace warpsim::validation {

inline constexpr uint64_t kMaxSweepReplays = 1'000'000;  ///< Points x launches.

struct SweepRequest {
  std::vector<Input> inputs;
  std::optional<std::string> gpu;  ///< Unset: each input's own.
  std::vector<Setting> settings;   ///< For the baseline and every point, before their own.
  PointSettings baseline;
  std::vector<PointSettings> points;
  ReplayOptions replay;  ///< Its jobs and progress are the whole sweep's.
  uint64_t build = 0;    ///< Identifies the simulator and any policy of the caller's, for saved results.
};

class SweepPlan {
 public:
  /// Refuses an unknown GPU, key or value. A combination that makes no sense is left to be a point's result.
  explicit SweepPlan(SweepRequest request);

  const SweepRequest& request() const { return request_; }
  const std::vector<Input>& inputs() const { return request_.inputs; }

  /// The baseline is numbered after the points.
  size_t baseline() const { return request_.points.size(); }
  const PointSettings& settingsAt(size_t point) const;

  /// Not yet checked by arch::checkGpu.
  Scenario scenarioAt(size_t point, size_t input) const;
  /// Equal for two replays of one launch exactly if they must give the same result.
  uint64_t scenarioHash(size_t point, size_t input) const {
    return scenarioHashes_[point * inputs().size() + input];
  }
  /// Of all that the results depend on.
  uint64_t hash() const { return hash_; }

 private:
  std::optional<std::string> gpuAt(size_t point) const;
  Scenario startingScenario(const Input& input, const std::optional<std::string>& gpu) const;
  uint64_t hashOf(const Scenario& scenario) const;

  SweepRequest request_;
  std::map<std::pair<std::optional<std::string>, size_t>, Scenario> unchanged_;  ///< By GPU and input.
  std::vector<uint64_t> scenarioHashes_;
  uint64_t hash_ = 0;
};

}  // namespace warpsim::validation
