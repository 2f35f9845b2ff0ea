// How a GPU stood while its counters were read.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <warpsim/arch/gpu.hpp>
#include <warpsim/validation/profiles/measured.hpp>

namespace warpsim::validation {

struct Conditions {
  std::optional<uint32_t> sms;
  std::optional<double> smMhz;
  std::optional<double> l2Mhz;
  std::optional<double> dramMhz;
};

std::optional<uint32_t> smsOf(const MeasuredLaunch& launch);

/// Each clock is the mean over the launches' time, since a short launch's is imprecise.
Conditions conditionsOf(std::span<const MeasuredLaunch* const> launches);

void applyConditions(const Conditions& conditions, arch::Gpu& gpu);

}  // namespace warpsim::validation
