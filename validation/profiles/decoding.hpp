// From a file as it was saved or pasted to the text that the profiler wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpsim::validation {

inline constexpr uint64_t kLargestProfile = uint64_t{2} << 30;

// Those that give a text give nothing where the text needs no change, so that a large one is not copied.

/// Undoes gzip and UTF-16.
std::optional<std::string> decodedText(std::string_view bytes, const std::string& source);

/// Throws an Error that says what the bytes are, if they are no text. A program's output may have a few
/// control characters.
void checkItIsText(std::string_view bytes, const std::string& source);

/// A terminal adds colour codes to a paste, and a web page no-break spaces.
std::optional<std::string> withoutPasteMarks(std::string_view text);

}  // namespace warpsim::validation
