// Numbers and units as profilers print them, in any locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpsim::validation {

inline constexpr double kLargestNumber = 1e20;

struct Quantity {
  double value = 0;
  char decimalMark = 0;   ///< '.' or ',', where the text shows which its writer uses.
  char doubtfulMark = 0;  ///< In "1,024" or "1.024". `value` takes it to part thousands.
  int decimals = 0;
  std::string_view unit;  ///< Where one follows the digits: "3.2us".
};

/// "1,234.5", "1.234,5", "1 234,5", "5e-06", "87%" or nvprof's "High (8)". Never negative.
std::optional<Quantity> parseQuantity(std::string_view text);

/// Whether the text is a profiler's way to say that it has no value.
bool meansNoValue(std::string_view text);

bool isUnitOfTime(std::string_view unit);
bool isUnitOfBytes(std::string_view unit);

/// What turns a value into bytes, ns, Hz, or bytes a second. 1 for any other unit. nvprof's "KB" is 1,024
/// bytes, and the other profilers' 1,000.
double unitScale(std::string_view unit, bool binaryKilobytes);

}  // namespace warpsim::validation
