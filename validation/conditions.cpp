#include <warpsim/validation/conditions.hpp>

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>

#include <warpsim/validation/profiles/metrics.hpp>

namespace warpsim::validation {
namespace {

std::optional<double> meanMhz(std::span<const MeasuredLaunch* const> launches,
                              std::initializer_list<std::string_view> units) {
  for (const std::string_view unit : units) {
    const std::string key = fmt::format("{}__cycles_elapsed.avg.per_second", unit);
    double weightedHz = 0;
    double weights = 0;
    for (const MeasuredLaunch* launch : launches) {
      const double hz = launch->metric(key).value_or(0);
      if (hz <= 0) continue;
      const double weight = launch->metric(metric::kDuration).value_or(1);
      weightedHz += hz * weight;
      weights += weight;
    }
    if (weights > 0) return std::round(weightedHz / weights / 1e6);
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint32_t> smsOf(const MeasuredLaunch& launch) {
  const double listed = launch.metric(metric::kSms).value_or(launch.metric(metric::kDeviceSms).value_or(0));
  return listed >= 1 && listed <= 1e6 ? std::optional(static_cast<uint32_t>(listed)) : std::nullopt;
}

Conditions conditionsOf(std::span<const MeasuredLaunch* const> launches) {
  if (launches.empty()) return {};
  return {smsOf(*launches.front()), meanMhz(launches, {"sm", "gpc"}), meanMhz(launches, {"lts"}),
          meanMhz(launches, {"dram"})};
}

void applyConditions(const Conditions& conditions, arch::Gpu& gpu) {
  const auto set = [&](std::string_view key, const auto& value) {
    if (value) arch::setParameter(gpu, key, fmt::to_string(*value));
  };
  if (conditions.sms != gpu.chip.sms) set("chip.sms", conditions.sms);
  set("clock.sm_mhz", conditions.smMhz);
  set("clock.l2_mhz", conditions.l2Mhz);
  set("clock.dram_mhz", conditions.dramMhz);
}

}  // namespace warpsim::validation
