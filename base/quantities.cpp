#include <warpsim/base/quantities.hpp>

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace warpsim {

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(static_cast<double>(count)), noun, count == 1 ? "" : "s");
}

std::string grouped(double count) {
  std::string digits = fmt::format("{:.0f}", std::abs(count));
  for (size_t at = digits.size(); at > 3;) digits.insert(at -= 3, 1, ',');
  return count < 0 && digits != "0" ? '-' + digits : digits;
}

std::string percentText(double percent) { return fmt::format("{:.1f}%", percent); }

std::string durationText(double ns) {
  constexpr std::array<std::string_view, 4> kUnits = {"ns", "us", "ms", "s"};
  size_t unit = 0;
  for (; unit + 1 < kUnits.size() && std::abs(ns) >= 999.5; ++unit) ns /= 1000;
  const int decimals = unit == 0 || std::abs(ns) >= 99.95 ? 0 : std::abs(ns) >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", ns, decimals, kUnits[unit]);
}

std::string bytesText(double bytes) {
  constexpr std::array<std::string_view, 5> kUnits = {"B", "KiB", "MiB", "GiB", "TiB"};
  size_t unit = 0;
  for (; unit + 1 < kUnits.size() && bytes >= 1024; ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, kUnits[unit]);
}

}  // namespace warpsim
