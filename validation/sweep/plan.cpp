#include <warpsim/validation/sweep/plan.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <warpsim/base/error.hpp>
#include <warpsim/base/hash.hpp>
#include <warpsim/base/remedies.hpp>

namespace warpsim::validation {

SweepPlan::SweepPlan(SweepRequest request) : request_(std::move(request)) {
  uint64_t launches = 0;
  for (const Input& input : inputs()) {
    launches += input.launches.size();
    for (const InputLaunch& launch : input.launches) hash_ = scramble(hash_ ^ launch.hash);
  }
  if (launches * baseline() > kMaxSweepReplays) {
    fail("{} points of {} launches are over the {} replays that a sweep can have: {}, or {}", baseline(),
         launches, kMaxSweepReplays, remedy::kSelectLaunches, remedy::kCaptureUnique);
  }
  for (size_t point = 0; point <= baseline(); ++point) {
    for (size_t input = 0; input < inputs().size(); ++input) {
      const std::pair key(gpuAt(point), input);
      if (!unchanged_.contains(key)) unchanged_.emplace(key, startingScenario(inputs()[input], key.first));
      hash_ = scramble(hash_ ^ scenarioHashes_.emplace_back(hashOf(scenarioAt(point, input))));
    }
  }
}

const PointSettings& SweepPlan::settingsAt(size_t point) const {
  return point == baseline() ? request_.baseline : request_.points[point];
}

std::optional<std::string> SweepPlan::gpuAt(size_t point) const {
  const auto named = std::ranges::find(settingsAt(point), kGpuKey, &Setting::key);
  return named == settingsAt(point).end() ? request_.gpu : named->value;
}

/// A description's `set` is meant for its own GPU. Where that is compared with others, they all get it.
Scenario SweepPlan::startingScenario(const Input& input, const std::optional<std::string>& gpu) const {
  const auto isOwn = [&](const std::optional<std::string>& other) {
    return !other || isOwnGpu(input, *other);
  };
  Scenario scenario = scenarioFor(input, gpu);
  if (input.settings.empty() || isOwn(gpu)) return scenario;
  std::set<std::optional<std::string>> compared;
  for (size_t point = 0; point <= baseline(); ++point) compared.insert(gpuAt(point));
  if (std::ranges::any_of(compared, isOwn)) applyDescribedSettings(input, scenario);
  return scenario;
}

Scenario SweepPlan::scenarioAt(size_t point, size_t input) const {
  Scenario scenario = unchanged_.at({gpuAt(point), input});
  for (const Setting& setting : request_.settings) scenario.set(setting);
  for (const Setting& setting : settingsAt(point)) {
    if (setting.key != kGpuKey) scenario.set(setting);
  }
  return scenario;
}

uint64_t SweepPlan::hashOf(const Scenario& scenario) const {
  const ReplayOptions& replay = request_.replay;
  std::string text = fmt::format("{} {} {}", static_cast<int>(replay.l2), replay.useControlBits, replay.seed);
  for (const auto& change : {scenario.launch.registers, scenario.launch.shared, scenario.launch.carveout}) {
    text += change ? fmt::format(" {}", *change) : " -";
  }
  for (const auto& [parameter, value] : arch::parametersOf(scenario.gpu)) text += ' ' + value;
  return hashBytes(text, request_.build);
}

}  // namespace warpsim::validation
