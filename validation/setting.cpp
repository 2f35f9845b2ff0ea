#include <warpsim/validation/setting.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <string>
#include <vector>

#include <warpsim/base/text.hpp>

namespace warpsim::validation {
namespace {

class Scaler final : public arch::ParameterVisitor {
 public:
  Scaler(std::string_view key, double factor) : key_(key), factor_(factor) {}

  const std::optional<std::string>& scaled() const { return scaled_; }

  void count(const arch::Parameter& parameter, uint32_t& value) override {
    if (parameter.key == key_) scaled_ = whole(value);
  }
  void real(const arch::Parameter& parameter, double& value) override {
    if (parameter.key == key_) scaled_ = fmt::to_string(value * factor_);
  }
  void list(const arch::Parameter& parameter, std::vector<uint32_t>& values) override {
    if (parameter.key != key_) return;
    std::vector<std::string> items;
    for (const uint32_t value : values) items.push_back(whole(value));
    scaled_ = fmt::format("[{}]", fmt::join(items, ", "));
  }
  void flag(const arch::Parameter&, bool&) override {}
  void named(const arch::Parameter&, size_t&, Names) override {}

 private:
  std::string whole(uint32_t value) const {
    constexpr double kRoundingError = 1e-6;                                               // 1.1 x 10 is 11.
    return fmt::format("{:.0f}", std::abs(std::ceil(value * factor_ - kRoundingError)));  // 0 has no sign.
  }

  std::string_view key_;
  double factor_;
  std::optional<std::string> scaled_;
};

}  // namespace

std::optional<double> multipleOf(std::string_view value) {
  if (!value.ends_with('x')) return std::nullopt;
  const auto factor = parseNumber(value.substr(0, value.size() - 1));
  return factor >= 0 ? factor : std::nullopt;
}

void applySetting(const Setting& setting, arch::Gpu& gpu) {
  const auto factor = multipleOf(setting.value);
  if (!factor) return arch::setParameter(gpu, setting.key, setting.value);
  arch::Gpu visited = gpu;
  Scaler scaler(setting.key, *factor);
  visited.visit(scaler);
  // A key that cannot be scaled is refused here, with the nearest key or the values that it takes.
  arch::setParameter(gpu, setting.key, scaler.scaled().value_or(setting.value));
}

}  // namespace warpsim::validation
