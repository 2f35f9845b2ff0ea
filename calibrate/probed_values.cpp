#include <warpsim/calibrate/probed_values.hpp>

#include <fmt/ranges.h>

#include <cmath>

namespace warpsim::calibrate {
namespace {

double plausible(double value) {
  requireClear(std::isfinite(value) && value > -0.5, "the measurements give {:.4g}", value);
  return value > 0 ? value : 0;
}

}  // namespace

void ProbedValues::text(std::string key, std::string_view how, const std::function<std::string()>& measure) {
  try {
    std::string value = measure();
    arch::setParameter(gpu_, key, value);
    values_.push_back({std::move(key), std::move(value), std::string(how)});
  } catch (const Error& unclear) {
    values_.push_back({std::move(key), "", unclear.what()});
  }
}

void ProbedValues::count(std::string key, std::string_view how, const std::function<double()>& measure) {
  text(std::move(key), how, [&] { return fmt::format("{:.0f}", std::round(plausible(measure()))); });
}

void ProbedValues::real(std::string key, std::string_view how, const std::function<double()>& measure) {
  text(std::move(key), how, [&] { return fmt::format("{:.4g}", plausible(measure())); });
}

void ProbedValues::list(std::string key, std::string_view how,
                        const std::function<std::vector<double>()>& measure) {
  text(std::move(key), how, [&] { return fmt::format("[{}]", fmt::join(measure(), ", ")); });
}

}  // namespace warpsim::calibrate
