// Users' text, made fit for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <warpsim/base/quantities.hpp>

namespace warpsim::report {

/// The width of text that goes to a file or a pipe.
inline constexpr size_t kUsualColumns = 110;

/// Valid UTF-8 on one line: control characters and stray bytes become \xNN.
std::string printable(std::string_view text);
/// The same, keeping line ends.
std::string printableLines(std::string_view text);

/// A kernel's name in at most `columns` printable characters. Its parameters go first, then the inside of its
/// template arguments, its namespaces and its end.
std::string shortName(std::string_view name, size_t columns = 60);

/// Characters in valid UTF-8.
size_t columnsOf(std::string_view text);

/// Breaks text at spaces, and ends it with a line end. The first line starts with `lead`, the others with as
/// many spaces.
std::string wrapped(std::string_view text, size_t columns, std::string_view lead = "");

/// "shared memory" for "shared_memory".
std::string inWords(std::string_view id);

}  // namespace warpsim::report
