// Invisible characters that editors and web pages put into users' files, in UTF-8.
#pragma once

#include <string_view>

namespace warpsim {

inline constexpr std::string_view kByteOrderMark = "\uFEFF";
inline constexpr std::string_view kNoBreakSpace = "\u00A0";

}  // namespace warpsim
